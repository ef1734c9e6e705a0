import { statSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { syntheticVoice } from '../../sim/index.ts';
import { adapt, sink } from '../../src/dsp/stage.ts';
import { Stft } from '../../src/dsp/stft.ts';
import { enhance, resample, trackPitch } from '../../src/index.ts';
import { speechLayout } from '../../src/speech/grid.ts';
import { SpeechModel } from '../../src/speech/model.ts';
import shipped from '../../src/speech/weights.json' with { type: 'json' };
import { describeContract } from '../support/contract.ts';
import { add, audioOf, noise, RATE } from '../support/signals.ts';
import reference from './reference.json' with { type: 'json' };

const bytesOf = (base64) => Uint8Array.fromBase64(base64).buffer;
const testSound = Float32Array.from(new Int16Array(bytesOf(reference.samples)));

function chain(options, next, sampleRate = RATE) {
  const layout = speechLayout(sampleRate);
  const model = new SpeechModel({ layout, ...options }, next);
  return Object.assign(new Stft(layout, 1, 'covering', model), { model });
}

function framesOf(samples, options, sampleRate = RATE) {
  const frames = [];
  const stage = chain(
    options,
    sink((frame) => frames.push(structuredClone(frame))),
    sampleRate,
  );
  stage.push([samples]);
  // Flushing the model alone adds no frame past the sound's end.
  stage.model.flush();
  return frames;
}

it.each([
  ['live', { live: true }],
  ['offline', { live: false }],
  ['light', { live: false, pitchOnly: true, settings: { noisyShare: 1, leastBassShare: 0 } }],
])('gives the %s outputs that PyTorch gave with the same weights', (use, options) => {
  const frame = framesOf(testSound, options)[reference.frame];
  const highest = Math.max(...frame.pitchLogits);
  frame.pitchLogits = frame.pitchLogits.map((logit) => logit - highest);
  for (const [name, stored] of Object.entries(reference[use])) {
    const errors = Array.from(new Float16Array(bytesOf(stored)), (wanted, at) => Math.abs(frame[name][at] - wanted));
    expect(Math.max(...errors), name).toBeLessThan(0.03);
  }
});

it.each([22_050, 44_100, 192_000])('finds the same mask at %i Hz', (sampleRate) => {
  const [resampled] = resample(audioOf([testSound]), sampleRate).channels;
  const [usual, other] = [framesOf(testSound, { live: true }), framesOf(resampled, { live: true }, sampleRate)].map(
    (frames) => frames[reference.frame].maskLogits.map((logit) => 1 / (1 + Math.exp(-logit))),
  );
  expect(usual.reduce((sum, share, band) => sum + Math.abs(share - other[band]), 0) / usual.length).toBeLessThan(0.05);
});

for (const live of [false, true]) {
  const { samples } = syntheticVoice({ sampleRate: RATE, seconds: 1.5 });
  const settings = { stretchFrames: 20, lookAheadFrames: 5 };
  describeContract(`SpeechModel, live: ${live}`, {
    build: (next) =>
      chain(
        { live, settings },
        adapt(next, ({ maskLogits, isSilent }) => maskLogits.map((logit) => (isSilent ? 0 : logit))),
      ),
    channels: [add(samples, noise(samples.length, 0.02))],
  });
}

describe('weights', () => {
  const audio = audioOf([testSound]);
  const withTensor = (name, change) => ({
    ...shipped,
    tensors: { ...shipped.tensors, [name]: change(shipped.tensors[name]) },
  });

  it('ship in under 500 kB', () => {
    expect(statSync(new URL('../../src/speech/weights.json', import.meta.url)).size).toBeLessThan(500_000);
  });

  it('of your own take the place of the shipped ones', () => {
    const deaf = new Uint8Array(new Float16Array(5).fill(-200).buffer).toBase64();
    const model = withTensor('head.verdict.bias', (tensor) => ({ ...tensor, values: deaf }));
    expect(trackPitch(audio, { live: true }).f0.some(Boolean)).toBe(true);
    expect(trackPitch(audio, { live: true, model }).f0.some(Boolean)).toBe(false);
  });

  it.each([
    [{ ...shipped, version: 2 }, /rahmonic-speech-model 1, but got rahmonic-speech-model 2/],
    [withTensor('encoder.weight', () => undefined), /encoder.weight to be 32 × 20, but got none/],
    [withTensor('encoder.bias', (tensor) => ({ ...tensor, shape: [31] })), /encoder.bias to be 32, but got 31/],
    [withTensor('places', (tensor) => ({ ...tensor, values: 'AAA=' })), /places .* damaged/],
  ])('that do not fit are refused by name: %#', (model, message) => {
    expect(() => enhance(audio, { model })).toThrow(message);
  });
});
