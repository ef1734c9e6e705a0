// RNNoise's WebAssembly build on 16-bit samples at 48 kHz: rnnoise INPUT.raw OUTPUT.raw
// Of the package's two models this is the one that it offers for suppressing noise.
import { readFileSync, writeFileSync } from 'node:fs';
import createModule from '@jitsi/rnnoise-wasm/dist/rnnoise-sync.js';

const FRAME = 480;

const [input, output] = process.argv.slice(2);
const samples = new Int16Array(readFileSync(input).buffer);
const rnnoise = createModule();
const state = rnnoise._rnnoise_create(0);
const pointer = rnnoise._malloc(4 * FRAME);
const frame = rnnoise.HEAPF32.subarray(pointer / 4, pointer / 4 + FRAME);
for (let start = 0; start + FRAME <= samples.length; start += FRAME) {
  frame.set(samples.subarray(start, start + FRAME));
  rnnoise._rnnoise_process_frame(state, pointer, pointer);
  samples.set(frame, start);
}
writeFileSync(output, samples);
