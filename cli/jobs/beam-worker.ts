// The thread behind `beamOnThread`. It answers each block, and then the `null` that ends them.
import { parentPort, workerData } from 'node:worker_threads';
import type { Block } from '../../src/dsp/audio.ts';
import { SampleQueue } from '../../src/dsp/sample-queue.ts';
import { Enhancer } from '../../src/pipeline/enhance.ts';

export interface BeamReply {
  samples: Float32Array;
  warnings: string[];
}

const warnings: string[] = [];
const enhancer = new Enhancer({ ...workerData, onWarning: (text) => warnings.push(text) });
const ready = new SampleQueue(1, workerData.sampleRate);
const onSamples = (samples: Float32Array) => ready.add([samples]);

parentPort?.on('message', (block: Block | null) => {
  if (block) enhancer.push(block, onSamples);
  else enhancer.flush(onSamples);
  parentPort?.postMessage({
    samples: ready.view(0, 0, ready.end).slice(),
    warnings: warnings.splice(0),
  } satisfies BeamReply);
  ready.reset();
});
