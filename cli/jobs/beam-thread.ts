import { on } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { Block } from '../../src/dsp/audio.ts';
import type { AudioStream, Warn } from '../../src/formats/audio-stream.ts';
import type { EnhanceOptions } from '../../src/pipeline/enhance.ts';
import type { BeamReply } from './beam-worker.ts';

/** Both threads work in bursts, so the beam's may be this far ahead. It bounds the memory that waiting blocks take. */
const LEAD = { seconds: 30, samples: 2 ** 23 };

/** A recording's beam, made on another thread while this one filters it. */
export function beamOnThread(audio: AudioStream, options: EnhanceOptions, onWarning: Warn): AudioStream {
  const { sampleRate, channelCount } = audio;
  const lead = Math.min(LEAD.seconds * sampleRate, LEAD.samples / channelCount);

  async function* blocks(): AsyncGenerator<Block> {
    const workerData = { ...options, sampleRate, channelCount, beamOnly: true, pitch: 'own' };
    await using worker = new Worker(new URL(import.meta.resolve('./beam-worker.js')), { workerData });
    const replies = on(worker, 'message');
    /** The lengths of the blocks that have not been answered. */
    const waiting: number[] = [];
    const answer = async (): Promise<Block> => {
      const [{ samples, warnings }] = (await replies.next()).value as BeamReply[];
      waiting.shift();
      for (const warning of warnings) onWarning(warning);
      return [samples];
    };

    for await (const block of audio.blocks) {
      const copy = block.map((samples) => samples.slice());
      waiting.push(block[0].length);
      worker.postMessage(
        copy,
        copy.map(({ buffer }) => buffer),
      );
      while (waiting.reduce((sum, length) => sum + length, 0) > lead) yield await answer();
    }
    worker.postMessage(null);
    waiting.push(0);
    while (waiting.length > 0) yield await answer();
  }

  return { ...audio, channelCount: 1, blocks: blocks() };
}
