import { describe, expect, it } from 'vitest';
import { simulate, syntheticVoice } from '../../sim/index.ts';
import { ENHANCER_PRESETS, Enhancer, enhance, estoi, pitchErrors, resample } from '../../src/index.ts';
import { BEAMFORMERS } from '../../src/pipeline/front-end.ts';
import { PITCH_METHODS } from '../../src/pipeline/pitch-chain.ts';
import { TrackBuilder } from '../../src/pitch/track.ts';
import { describeContract, feed } from '../support/contract.ts';
import {
  add,
  audioOf,
  between,
  heldPitch,
  levelDb,
  noise,
  RATE,
  rms,
  scaled,
  snrDb,
  vowel,
} from '../support/signals.ts';

const hiss = (snrDb) => ({ field: 'sensor', snrDb });
const voice = syntheticVoice({ sampleRate: RATE, seconds: 3 });
const around = (samples, noises = []) =>
  simulate({ array: 'ring:4x0.032', talkers: [{ speech: audioOf([samples]), azimuthDeg: 70 }], noises });
const noisy = simulate({ array: 'ring:4x0.05', seconds: 4, talkers: [{ azimuthDeg: 70 }], noises: [hiss(0)] });
const inDiffuseNoise = simulate({ array: 'ami', seconds: 3, seed: 2, noises: [{ snrDb: 0 }] });
const clean = noisy.dry.channels[0];

function asStage(options, next) {
  const enhancer = new Enhancer(options);
  const pass = (samples) => next.push([samples]);
  return {
    enhancer,
    push: (block) => enhancer.push(block, pass),
    flush: () => enhancer.flush(pass),
    reset: () => enhancer.reset(),
  };
}

for (const options of [
  { channelCount: 1, live: false },
  { channelCount: 2, live: false },
  { channelCount: 2, live: false, method: 'mm-cmap' },
  { channelCount: 1 },
  { channelCount: 2 },
  { channelCount: 2, method: 'mm-cmap' },
  { channelCount: 2, pitch: noisy.pitch },
  { channelCount: 2, sampleRate: 44_100 },
]) {
  const { sampleRate = RATE, channelCount, live = true } = options;
  const channels = noisy.mixture.channels.slice(0, channelCount).map((samples) => between(samples, 0, 0.8));
  describeContract(`Enhancer, ${JSON.stringify({ ...options, pitch: options.pitch && 'given' })}`, {
    build: (next) => asStage({ sampleRate, ...options }, next),
    channels: resample(audioOf(channels), sampleRate).channels,
    latency: live ? ({ enhancer }) => enhancer.latencySamples : undefined,
    position: (index) => index,
  });
}

describe('Enhancer', () => {
  it.each([8000, 16_000, 22_050, 44_100, 48_000, 192_000])('has one live latency at %i Hz, of 32 ms', (sampleRate) => {
    const latencies = [1, 2, 8, 16].map((channelCount) => new Enhancer({ sampleRate, channelCount }).latencySamples);
    expect(new Set(latencies).size).toBe(1);
    expect(latencies[0] / sampleRate).toBeCloseTo(0.032, 3);
    expect(latencies[0]).toBeLessThan(0.032 * sampleRate + 1);
  });

  it.each([
    { channelCount: 1 },
    { channelCount: 2 },
    { channelCount: 2, method: 'mm-cmap' },
    { channelCount: 1, dereverberation: 'on' },
  ])('waits offline no longer than it states, and past that gives one result however it is cut: %j', (options) => {
    const create = () => new Enhancer({ sampleRate: 8000, live: false, ...options });
    const enhancer = create();
    const { samples } = syntheticVoice({ sampleRate: 8000, seconds: Math.ceil(enhancer.latencySamples / 8000) + 3 });
    const channels = [1, 2]
      .slice(0, options.channelCount)
      .map((seed) => add(samples, noise(samples.length, 0.02, seed)));
    const streamed = new Float32Array(samples.length);
    let [read, written, longest] = [0, 0, 0];
    const collect = (part) => {
      streamed.set(part, written);
      written += part.length;
    };
    const push = (block) => {
      enhancer.push(block, collect);
      read += block[0].length;
      longest = Math.max(longest, read - written);
    };
    feed({ push }, channels, [53]);
    enhancer.flush(collect);
    expect(longest).toBeLessThanOrEqual(enhancer.latencySamples);
    expect(snrDb(enhance(audioOf(channels, 8000), { ...options, channelCount: undefined }).channels[0], streamed)).toBe(
      Number.POSITIVE_INFINITY,
    );
  });

  it("warns that an array does not fit, though the last stream's inverted channel had excused it", () => {
    const { array, mixture } = simulate({ array: 'ring:6x0.05', seconds: 4, noises: [hiss(20)] });
    const microphones = [0, 3, 1, 4, 2, 5].map((channel) => array.microphones[channel]);
    const warnings = [];
    const onWarning = (message) => warnings.push(message);
    const enhancer = new Enhancer({ sampleRate: RATE, channelCount: 6, array: { microphones }, onWarning });
    for (const channels of [mixture.channels.with(2, scaled(mixture.channels[2], -1)), mixture.channels]) {
      enhancer.reset();
      enhancer.push(channels, () => {});
      enhancer.flush(() => {});
    }
    expect(warnings).toEqual([expect.stringMatching(/inverted/), expect.stringMatching(/do not fit/)]);
  });

  it.each([false, true])('gives the pitch frames too, live: %s', (live) => {
    const enhancer = new Enhancer({ sampleRate: RATE, channelCount: 4, live });
    const track = new TrackBuilder();
    enhancer.push(noisy.mixture.channels, () => {}, track.add);
    enhancer.flush(() => {}, track.add);
    const { time } = track.build();
    const hopSeconds = 0.01;
    expect(time).toHaveLength(Math.ceil(clean.length / RATE / hopSeconds));
    expect(time[25]).toBeCloseTo(25 * hopSeconds, 9);
    const truth = Array.from(time, (seconds) => noisy.pitch.f0[Math.round(100 * seconds)] ?? 0);
    expect(pitchErrors(track.build(), { time, f0: truth }).grossErrorRate).toBeLessThan(0.1);
  });
});

describe.each([false, true])('enhance, live: %s', (live) => {
  const enhanced = (channels, options = {}, sampleRate = RATE) =>
    enhance(audioOf(channels, sampleRate), { live, ...options }).channels[0];
  const ofNoisy = (options?) => enhanced(noisy.mixture.channels, options);
  const gainDb = (samples) =>
    snrDb(between(clean, 1), between(samples, 1)) - snrDb(between(clean, 1), between(noisy.mixture.channels[0], 1));

  it.each(BEAMFORMERS)('gains with the %s beam, and more with the post-filter', (beamformer) => {
    const scene = inDiffuseNoise;
    const snrOf = (samples) => snrDb(between(scene.dry.channels[0], 1.5), between(samples, 1.5));
    const options = { array: scene.array, beamformer, dereverberation: 'off' };
    const beamSnr = snrOf(enhanced(scene.mixture.channels, { ...options, beamOnly: true }));
    expect(beamSnr).toBeGreaterThan(snrOf(scene.mixture.channels[0]) + 5);
    expect(snrOf(enhanced(scene.mixture.channels, options))).toBeGreaterThan(beamSnr + 2);
  });

  it.each(PITCH_METHODS)('can be driven by %s', (method) => {
    expect(gainDb(ofNoisy({ method }))).toBeGreaterThan(9);
  });

  it('does better with the true track than with an unvoiced one', () => {
    const unvoiced = { time: noisy.pitch.time, f0: scaled(noisy.pitch.f0, 0) };
    const [driven, undriven] = [noisy.pitch, unvoiced].map((pitch) => estoi(clean, ofNoisy({ pitch }), RATE));
    expect(driven).toBeGreaterThan(undriven);
  });

  it('returns the beam when it may take nothing off', () => {
    expect(snrDb(ofNoisy({ beamOnly: true }), ofNoisy({ maxAttenuationDb: 0 }))).toBeGreaterThan(100);
  });

  it('takes no more off noise than it may', () => {
    const samples = noise(3 * RATE, 0.05);
    expect(levelDb(between(enhanced([samples], { maxAttenuationDb: 6 }), 1), between(samples, 1))).toBeCloseTo(-6, 0);
  });

  it.each([90, 147])('keeps a vowel that is held at %i Hz', (hz) => {
    const held = vowel((time) => (hz / heldPitch(0)) * heldPitch(time), 3);
    const { mixture, dry } = around(held, [hiss(25)]);
    for (const channels of [[0], [0, 1, 2, 3]]) {
      const kept = enhanced(mixture.channels, { channels });
      expect(snrDb(between(dry.channels[0], 1), between(kept, 1)), `on channels ${channels}`).toBeGreaterThan(15);
    }
  });

  it.each([8000, 22_050, 48_000, 192_000])('leaves clean speech alone and in time at %i Hz', (sampleRate) => {
    const { samples } = syntheticVoice({ sampleRate, seconds: 2 });
    expect(snrDb(samples, enhanced([samples], {}, sampleRate))).toBeGreaterThan(20);
  });

  it.each([1e-4, 32_768])('gives the same result at %f times the level', (factor) => {
    const louder = enhanced(noisy.mixture.channels.map((samples) => scaled(samples, factor)));
    expect(snrDb(ofNoisy(), scaled(louder, 1 / factor))).toBeGreaterThan(35);
  });

  it.each([1, 2])('keeps speech above 10 kHz on %i channels', (count) => {
    const low = syntheticVoice({ sampleRate: 48_000, seconds: 3 }).samples;
    // Changing the sign of every other sample mirrors the spectrum.
    const mirrored = (samples) => samples.map((value, index) => (index % 2 ? value : -value));
    const topOf = (samples) => resample(audioOf([mirrored(samples)], 48_000), 28_000).channels[0];
    const samples = add(low, scaled(mirrored(low), 0.2));
    const channels = [1, 2].slice(0, count).map((seed) => add(samples, noise(samples.length, 1e-4, seed)));
    expect(Math.abs(levelDb(topOf(enhanced(channels, {}, 48_000)), topOf(samples)))).toBeLessThan(2);
  });

  it.each([0, 1, 159, 480, 8193])('gives back all of %i samples', (length) => {
    const enhancer = new Enhancer({ sampleRate: RATE, channelCount: 2, live });
    const output = [];
    const collect = (samples) => output.push(...samples);
    enhancer.push([noise(length, 0.1), noise(length, 0.1, 2)], collect);
    enhancer.flush(collect);
    expect(output.filter(Number.isFinite)).toHaveLength(length);
  });

  it.each([1, 4])('keeps speech that starts with the first sample on %i channels', (count) => {
    const { f0 } = voice.pitch;
    const onset = f0.findIndex((_, frame) => f0.subarray(frame, frame + 15).every((hz) => hz > 0));
    const { mixture, dry } = around(between(voice.samples, onset / 100), [hiss(35)]);
    const kept = enhanced(mixture.channels.slice(0, count));
    expect(Math.abs(levelDb(between(kept, 0, 0.15), between(dry.channels[0], 0, 0.15)))).toBeLessThan(2);
  });

  it('keeps digital silence, and takes noise off as soon as it returns', () => {
    const channels = [1, 2].map((seed) =>
      noise(8 * RATE, 0.05, seed)
        .fill(0, 0, RATE)
        .fill(0, 4 * RATE, 7 * RATE),
    );
    const samples = enhanced(channels);
    expect(rms(between(samples, 4.5, 6.5))).toBe(0);
    expect(levelDb(between(samples, 7.1, 7.6), between(channels[0], 7.1, 7.6))).toBeLessThan(-12);
  });

  it.each([
    ['opposite', [voice.samples, scaled(voice.samples, -1)]],
    ['copied', [voice.samples, voice.samples]],
    ['noise-free', around(voice.samples).mixture.channels],
  ])('does not cancel the talker on %s channels', (_, channels) => {
    expect(snrDb(channels[0], enhanced(channels))).toBeGreaterThan(15);
  });

  it('is in time with the second microphone when the first is dead', () => {
    const samples = enhanced(noisy.mixture.channels.with(0, new Float32Array(clean.length)));
    expect(snrDb(between(noisy.speech.channels[1], 1), between(samples, 1))).toBeGreaterThan(8);
  });

  it('keeps a first channel that starts to hiss out of the beam', () => {
    const { mixture, speech } = simulate({ array: 'ring:4x0.032', seconds: 6, seed: 2, noises: [hiss(10)] });
    const broken = mixture.channels[0].slice();
    broken.set(noise(3 * RATE, 10 * rms(broken)), 3 * RATE);
    const samples = enhanced(mixture.channels.with(0, broken));
    const snrOf = (heard, microphone, from, to?) =>
      snrDb(between(speech.channels[microphone], from, to), between(heard, from, to));
    // Offline, the failure is seen coming, and the first good microphone is the second from the start.
    const first = live ? 0 : 1;
    expect(snrOf(samples, first, 0.5, 2.9)).toBeGreaterThan(snrOf(mixture.channels[first], first, 0.5, 2.9) + 3);
    expect(snrOf(samples, 1, 3.3)).toBeGreaterThan(snrOf(mixture.channels[1], 1, 3.3) + 3);
  });

  it('settles within 5 dB of the 21 dB that 128 channels can gain', () => {
    const { samples } = syntheticVoice({ sampleRate: 8000, seconds: 4 });
    const channels = Array.from({ length: 128 }, (_, seed) => add(samples, noise(samples.length, 0.03, seed + 1)));
    const snrOf = (heard) => snrDb(samples.subarray(-8000), heard.subarray(-8000));
    const beam = enhanced(channels, { beamOnly: true, dereverberation: 'off' }, 8000);
    expect(snrOf(beam) - snrOf(channels[0])).toBeGreaterThan(16);
  });

  it.each(ENHANCER_PRESETS)('improves on the beam with the preset %s', (preset) => {
    const gainWith = (options) => gainDb(ofNoisy({ preset, channels: [0, 1], dereverberation: 'off', ...options }));
    expect(gainWith({})).toBeGreaterThan(gainWith({ beamOnly: true }) + 2);
  });
});

it('takes a stage and an observer from the user', () => {
  const pitches = [];
  const postFilter = {
    gainSmoothing: { estimate: ({ gains }) => gains.map(() => 0.5) },
    observe: ({ f0 }) => pitches.push(f0),
  };
  const pitch = { time: voice.pitch.time, f0: voice.pitch.f0.map(() => 123) };
  const [halved] = enhance(audioOf([voice.samples]), { postFilter, pitch }).channels;
  expect(snrDb(scaled(voice.samples, 0.5), halved)).toBeGreaterThan(80);
  expect(new Set(pitches.slice(2, -2))).toEqual(new Set([123]));
});
