import createAec3 from '@ennuicastr/webrtcaec3.js';
import createRnnoise from '@jitsi/rnnoise-wasm/dist/rnnoise-sync.js';

/** RNNoise takes this rate alone, in frames of 10 ms and on the scale of 16-bit samples. */
export const RNNOISE_RATE = 48_000;
const FULL_SCALE = 32_768;

const { AEC3 } = await createAec3();
const rnnoise = createRnnoise();

/** WebRTC's AEC3 on one microphone, in frames of 10 ms. */
export function cancelWithAec3(heard: Float32Array, played: Float32Array, sampleRate: number): Float32Array {
  const canceller = new AEC3(sampleRate, 1, 1);
  const output = new Float32Array(heard.length);
  const length = sampleRate / 100;
  for (let start = 0; start + length <= heard.length; start += length) {
    const frameOf = (samples: Float32Array) => [samples.subarray(start, start + length)];
    canceller.analyze(frameOf(played));
    canceller.process(frameOf(output), frameOf(heard));
  }
  canceller.free();
  return output;
}

export function denoiseWithRnnoise(samples: Float32Array): Float32Array {
  const length = RNNOISE_RATE / 100;
  const state = rnnoise._rnnoise_create(0);
  const pointer = rnnoise._malloc(4 * length);
  const frame = rnnoise.HEAPF32.subarray(pointer / 4, pointer / 4 + length);
  const output = new Float32Array(samples.length);
  for (let start = 0; start + length <= samples.length; start += length) {
    for (let n = 0; n < length; n++) frame[n] = FULL_SCALE * samples[start + n];
    rnnoise._rnnoise_process_frame(state, pointer, pointer);
    for (let n = 0; n < length; n++) output[start + n] = frame[n] / FULL_SCALE;
  }
  return output;
}
