import { describe, expect, it } from 'vitest';
import { simulate, syntheticVoice } from '../../sim/index.ts';
import { PitchTracker, pitchErrors, presetArray, trackPitch } from '../../src/index.ts';
import { PITCH_METHODS } from '../../src/pipeline/pitch-chain.ts';
import { describeContract } from '../support/contract.ts';
import { add, audioOf, between, heldPitch, noise, RATE, rms, scaled, vowel } from '../support/signals.ts';

const array = 'ring:4x0.032';
const hiss = (snrDb) => ({ field: 'sensor', snrDb });
const voice = syntheticVoice({ sampleRate: RATE, seconds: 4 });
const grossErrors = (track, reference = voice.pitch) => pitchErrors(track, reference).grossErrorRate;
const voicedShare = ({ f0 }) => f0.filter((hz) => hz > 0).length / f0.length;

function asStage(options, next) {
  const tracker = new PitchTracker(options);
  return {
    tracker,
    push: (block) => tracker.push(block, next.push),
    flush: () => tracker.flush(next.push),
    reset: () => tracker.reset(),
  };
}

const pair = simulate({ array: 'line:2x0.1', seconds: 1, noises: [hiss(10)] }).mixture.channels;
for (const method of PITCH_METHODS) {
  for (const live of [false, true]) {
    describeContract(`PitchTracker, ${method}, live: ${live}`, {
      build: (next) => asStage({ sampleRate: RATE, channelCount: 2, method, live }, next),
      channels: pair,
    });
  }
}

describe.each([8000, 11_025, 16_000, 22_050, 44_100, 48_000])('live at %i Hz', (sampleRate) => {
  const channels = [1, 2].map((seed) => noise(0.3 * sampleRate, 0.1, seed));

  it.each(PITCH_METHODS)('%s waits as long as it states, and at most 80 ms', (method) => {
    const tracker = new PitchTracker({ sampleRate, channelCount: 2, method });
    let longest = 0;
    for (let index = 0; index < channels[0].length; index++) {
      tracker.push(
        channels.map((samples) => samples.subarray(index, index + 1)),
        ({ time }) => (longest = Math.max(longest, index - time * sampleRate)),
      );
    }
    expect(Math.ceil(longest - 1e-6)).toBe(tracker.latencySamples);
    expect(tracker.latencySamples).toBeLessThanOrEqual(0.08 * sampleRate);
  });
});

it('waits offline no longer than it states', () => {
  const tracker = new PitchTracker({ sampleRate: 8000, channelCount: 2, live: false });
  const blockCount = Math.ceil(tracker.latencySamples / 80) + 200;
  let frameCount = 0;
  for (let block = 1; block <= blockCount; block++) {
    tracker.push([noise(80, 0.1, block), noise(80, 0.1, blockCount + block)], () => frameCount++);
    expect(frameCount).toBeGreaterThan((80 * block - 1 - tracker.latencySamples) / 80 - 1e-9);
  }
});

describe.each([false, true])('trackPitch, live: %s', (live) => {
  const track = (channels, options = {}) => trackPitch(audioOf(channels), { live, ...options });
  const usual = grossErrors(track([voice.samples]));

  it('tracks a clean voice', () => {
    expect(usual).toBeLessThan(0.03);
  });

  it('makes far fewer errors with an array than with one of its microphones', () => {
    const noises = [{ kind: 'pink', azimuthDeg: 200, snrDb: -10 }, hiss(10)];
    const { mixture, pitch } = simulate({ array: 'ring:6x0.05', seconds: 6, talkers: [{ azimuthDeg: 40 }], noises });
    const alone = grossErrors(track(mixture.channels, { channels: [0] }), pitch);
    expect(grossErrors(track(mixture.channels), pitch)).toBeLessThan(alone / 2);
  });

  it('holds a vowel within 5 cents through the beam', () => {
    const talkers = [{ speech: audioOf([vowel(heldPitch, 4)]), azimuthDeg: 30 }];
    const { time, f0 } = track(simulate({ array, talkers, noises: [hiss(20)] }).mixture.channels);
    const isClose = f0.map((hz, frame) => Math.abs(1200 * Math.log2(hz / heldPitch(time[frame]))) < 5);
    expect(voicedShare({ f0: isClose.subarray(20, -20) })).toBeGreaterThan(0.97);
  });

  it('calls noise and silence on several channels unvoiced', () => {
    expect(voicedShare(track([1, 2, 3, 4].map((seed) => noise(3 * RATE, 0.1, seed))))).toBeLessThan(0.02);
    const silent = track([1, 2, 3, 4].map(() => new Float32Array(RATE)));
    expect([...silent.f0, ...silent.guess]).toEqual(Array(200).fill(0));
  });

  it.each([
    ['opposite', [voice.samples, scaled(voice.samples, -1)]],
    ['copied', [voice.samples, voice.samples]],
    [
      'noise-free',
      simulate({ array, talkers: [{ speech: audioOf([voice.samples]), azimuthDeg: 70 }] }).mixture.channels,
    ],
  ])('tracks %s channels as well as one', (_, channels) => {
    expect(grossErrors(track(channels))).toBeLessThan(usual + 0.015);
  });

  it('tracks past a first channel that starts to hiss, and names it', () => {
    const { mixture, pitch } = simulate({ array, seconds: 6, seed: 2, noises: [hiss(10)] });
    const broken = mixture.channels[0].slice();
    broken.set(noise(4 * RATE, 10 * rms(broken)), 2 * RATE);
    const warnings = [];
    const found = track(mixture.channels.with(0, broken), { onWarning: (message) => warnings.push(message) });
    expect(grossErrors(found, pitch)).toBeLessThan(grossErrors(track(mixture.channels), pitch) + 0.03);
    expect(warnings).toEqual([expect.stringMatching(/Channel 0 .*noise.* 2\.0 s/)]);
  });

  it.each(PITCH_METHODS)('gives a frame every 10 ms of any length with %s', (method) => {
    for (const sampleRate of [RATE, 22_050]) {
      for (const length of [0, 1, 159, 160, 161, 441, 442, 480]) {
        const { time } = trackPitch(audioOf([noise(length, 0.1), noise(length, 0.1, 2)], sampleRate), { live, method });
        expect(time.length, `${length} samples at ${sampleRate} Hz`).toBe(Math.ceil((100 * length) / sampleRate));
      }
    }
  });
});

describe('trackPitch', () => {
  const usual = grossErrors(trackPitch(audioOf([voice.samples])));

  it.each([8000, 22_050, 44_100, 48_000, 192_000])('gives as good a track at %i Hz', (sampleRate) => {
    const { samples } = syntheticVoice({ sampleRate, seconds: 4 });
    expect(grossErrors(trackPitch(audioOf([samples], sampleRate)))).toBeLessThan(usual + 0.01);
  });

  it.each([1e-4, 32_768])('gives the same track from an array at %f times the level', (factor) => {
    const { channels } = simulate({ array, seconds: 3, noises: [hiss(10)] }).mixture;
    const found = trackPitch(audioOf(channels.map((samples) => scaled(samples, factor))));
    expect(pitchErrors(found, trackPitch(audioOf(channels))).frameErrorRate).toBeLessThan(0.01);
  });

  it('does not drift at a rate whose hop is not a whole number of samples', () => {
    const sampleRate = 22_050;
    const samples = noise(120 * sampleRate, 0.001);
    samples.set(
      vowel((time) => (time < 1 ? 150 : 200), 2, sampleRate),
      118 * sampleRate,
    );
    const { time, f0 } = trackPitch(audioOf([samples], sampleRate));
    expect(Math.abs(time[f0.findIndex((hz) => hz > 175)] - 119)).toBeLessThan(0.021);
  });

  it("takes a device's raw channels, and not its processed one", () => {
    const { mixture, pitch } = simulate({ array: 'respeaker-usb', seconds: 3, noises: [hiss(20)] });
    const processed = scaled(
      vowel(() => 333, 3),
      5,
    );
    const options = { array: presetArray('respeaker-usb') };
    const track = trackPitch(audioOf([processed, ...mixture.channels, new Float32Array(3 * RATE)]), options);
    expect(track).toEqual(trackPitch(mixture, options));
    expect(grossErrors(track, pitch)).toBeLessThan(0.05);
  });

  it('tracks the quieter of two talkers when given its azimuth', () => {
    const noises = [{ kind: 'talker', azimuthDeg: 200, snrDb: -5 }, hiss(30)];
    const scene = simulate({ array: 'ami', seconds: 5, talkers: [{ azimuthDeg: 70 }], noises });
    const errorsTowards = (azimuthDeg) =>
      grossErrors(trackPitch(scene.mixture, { array: scene.array, azimuthDeg }), scene.pitch);
    expect(errorsTowards(70)).toBeLessThan(0.1);
    expect(errorsTowards(200)).toBeGreaterThan(0.4);
  });

  it.each(PITCH_METHODS)('tracks 128 channels with %s', (method) => {
    const { samples, pitch } = syntheticVoice({ sampleRate: 8000, seconds: 1.5 });
    const channels = Array.from({ length: 128 }, (_, seed) => add(samples, noise(samples.length, 0.01, seed + 1)));
    const alone = grossErrors(trackPitch(audioOf([channels[0]], 8000), { method }), pitch);
    expect(grossErrors(trackPitch(audioOf(channels, 8000), { method }), pitch)).toBeLessThan(alone + 0.03);
  });

  it.each([
    { fmin: 30, fmax: 100, hz: 40 },
    { fmin: 500, fmax: 2000, hz: 1500 },
  ])('tracks $hz Hz on two channels when asked for $fmin to $fmax Hz', ({ hz, ...range }) => {
    const samples = vowel(() => hz, 2, 96_000);
    const channels = [1, 2].map((seed) => add(samples, noise(samples.length, 0.002, seed)));
    const { f0 } = trackPitch(audioOf(channels, 96_000), range);
    for (const found of f0.subarray(20, -20)) expect(found / hz).toBeCloseTo(1, 2);
  });

  it('gives the live frames whatever follows 80 ms after them', () => {
    const { channels } = simulate({ array, seconds: 3, noises: [hiss(10)] }).mixture;
    const [whole, part] = [3, 2].map((end) => {
      const audio = audioOf(channels.map((samples) => between(samples, 0, end)));
      return trackPitch(audio, { live: true }).guess.subarray(0, 192);
    });
    expect(part).toEqual(whole);
  });
});
