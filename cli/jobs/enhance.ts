import type { Block } from '../../src/dsp/audio.ts';
import type { AudioStream } from '../../src/formats/audio-stream.ts';
import type { SampleFormat } from '../../src/formats/pcm.ts';
import type { Target } from '../../src/node/output.ts';
import { type Container, writeAudioStream } from '../../src/node/write-audio.ts';
import { type EnhanceOptions, Enhancer } from '../../src/pipeline/enhance.ts';
import type { PitchContour } from '../../src/pitch/track.ts';
import { warnOfDropped } from '../messages.ts';
import type { Job, JobContext, JobKind } from './job.ts';
import { Reuse } from './reuse.ts';

export interface EnhanceJob extends Job {
  options: EnhanceOptions;
  container?: Container;
  sampleFormat?: SampleFormat;
}

export const kind: JobKind<EnhanceJob> = {
  run: writeEnhanced,
  check: ({ options }, format) => void new Enhancer({ ...options, ...format }),
  extensionFor: ({ container }, input) => `.${container ?? (/\.flac$/i.test(input) ? 'flac' : 'wav')}`,
};

const TRACK_MISMATCH_SECONDS = 1;
const enhancers = new Reuse<Enhancer>();

/** Enhances a recording into one channel, and writes the samples as soon as they are known. */
async function writeEnhanced(job: EnhanceJob, audio: AudioStream, target: Target, context: JobContext) {
  const { onWarning, report } = context;
  const { sampleRate, channelCount } = audio;
  const enhancer = enhancers.streamFor(
    audio,
    onWarning,
    (warn) => new Enhancer({ ...job.options, sampleRate, channelCount, onWarning: warn }),
  );
  const ready = new SampleQueue();
  let sampleCount = 0;
  const onSamples = (samples: Float32Array) => {
    ready.add(samples);
    report?.addOutput(samples);
    sampleCount += samples.length;
  };

  async function* blocks(): AsyncGenerator<Block> {
    for await (const block of audio.blocks) {
      enhancer.push(block, onSamples, report?.addFrame);
      yield [ready.take()];
    }
    enhancer.flush(onSamples, report?.addFrame);
    yield [ready.take()];
  }

  const { container, sampleFormat } = job;
  await writeAudioStream(
    target,
    { ...audio, channelCount: 1, blocks: blocks() },
    { container, sampleFormat, onWarning },
  );
  warnOfDropped(enhancer, onWarning);
  if (typeof job.options.pitch === 'object') compareLengths(job.options.pitch, sampleCount / sampleRate, context);
}

function compareLengths({ time }: PitchContour, duration: number, { onWarning }: JobContext): void {
  const end = time[time.length - 1] ?? 0;
  if (Math.abs(end - duration) <= TRACK_MISMATCH_SECONDS) return;
  onWarning(`The track ends at ${end} s and the audio at ${duration.toFixed(2)} s; check that they belong together.`);
}

/** Gathers the enhancer's short pieces, so that they are written together. */
class SampleQueue {
  private samples = new Float32Array(0);
  private length = 0;

  add(piece: Float32Array): void {
    if (this.length + piece.length > this.samples.length) {
      const larger = new Float32Array(2 * (this.length + piece.length));
      larger.set(this.samples);
      this.samples = larger;
    }
    this.samples.set(piece, this.length);
    this.length += piece.length;
  }

  take(): Float32Array {
    const taken = this.samples.subarray(0, this.length);
    this.length = 0;
    return taken;
  }
}
