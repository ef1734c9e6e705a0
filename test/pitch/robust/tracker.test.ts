import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { syntheticVoice } from '../../../sim/voice/voice.ts';
import { Random } from '../../../src/dsp/random.ts';
import { sink } from '../../../src/dsp/stage.ts';
import { Stft } from '../../../src/dsp/stft.ts';
import { pitchErrors, poolPitchErrors } from '../../../src/metrics/pitch.ts';
import { stretchFor } from '../../../src/pitch/robust/grid.ts';
import { RobustTracker } from '../../../src/pitch/robust/tracker.ts';
import { pitchFrameCount, TrackBuilder } from '../../../src/pitch/track.ts';
import { speechLayout } from '../../../src/speech/grid.ts';
import { SpeechModel } from '../../../src/speech/model.ts';
import { describeContract } from '../../support/contract.ts';

const RATE = 8000;
const USUAL = { fmin: 60, fmax: 1100 };

function chain({ live = false, isModelLive = live, ...options }, next) {
  const range = { ...USUAL, ...options };
  const layout = speechLayout(RATE, stretchFor(range));
  const tracker = new RobustTracker({ ...range, layout, live }, next);
  const model = new SpeechModel({ layout, live: isModelLive, pitchOnly: true }, tracker);
  return Object.assign(new Stft(layout, 1, 'covering', model), { tracker });
}

function track(samples, options = {}) {
  const builder = new TrackBuilder();
  const stage = chain(options, sink(builder.add));
  stage.push([samples]);
  stage.flush();
  return builder.build();
}

const noise = (seconds, rms, seed = 1) => new Random(seed).noise(seconds * RATE, rms);
const add = (a, b) => a.map((value, index) => value + b[index]);
const join = (...parts) => Float32Array.from(parts.flatMap((part) => Array.from(part)));
const rms = (samples) => Math.sqrt(samples.reduce((sum, value) => sum + value ** 2, 0) / samples.length);
const voicedShare = (f0) => f0.filter((hz) => hz > 0).length / f0.length;
const voice = (seed, seconds = 5) => syntheticVoice({ sampleRate: RATE, seconds, seed });

/** Harmonics that fall as 1/n, over a little noise. */
function vowel(hzAt, seconds, { first = 1, last = 30, height = 0.1 } = {}) {
  let phase = 0;
  return noise(seconds, height / 100).map((value, index) => {
    let sum = 0;
    for (let n = first; n <= last && n * hzAt(index / RATE) < 3800; n++) sum += Math.sin(n * phase) / n;
    phase += (2 * Math.PI * hzAt((index + 0.5) / RATE)) / RATE;
    return value + height * sum;
  });
}

/** The largest error in cents, away from the ends. An unvoiced frame is infinitely wrong. */
function worstCents({ time, f0 }, hzAt) {
  return Math.max(...Array.from(f0, (hz, frame) => Math.abs(1200 * Math.log2(hz / hzAt(time[frame])))).slice(15, -15));
}

for (const live of [false, true]) {
  describeContract(`RobustTracker, live: ${live}`, {
    build: (next) => chain({ live, isModelLive: true }, next),
    channels: [add(voice(1, 8.2).samples, noise(8.2, 0.01))],
    latency: ({ tracker }) => tracker.latencySamples,
    position: (frame) => 80 * frame,
  });
}

describe.each([false, true])('live: %s', (live) => {
  it.each([62, 75, 105, 131, 220, 440, 590, 1047])(
    'holds a vowel at %i Hz from its first sample, within 5 cents',
    (hz) => {
      expect(
        worstCents(
          track(
            vowel(() => hz, 5),
            { live },
          ),
          () => hz,
        ),
      ).toBeLessThan(5);
    },
  );

  it('holds a vowel for 20 s that follows speech and has a click in it', () => {
    const held = vowel(() => 147, 20);
    held.fill(1, 8 * RATE, 8 * RATE + 4);
    const { f0 } = track(join(voice(2).samples, held), { live });
    expect(f0.slice(520).filter((hz) => Math.abs(hz - 147) < 1).length).toBeGreaterThan(1970);
  });

  it.each([
    ['a sine', 440, { last: 1 }, {}],
    ['a low sine', 110, { last: 1 }, {}],
    ['a missing fundamental', 105, { first: 3 }, {}],
    ['a soprano', 880, {}, { fmax: 1200 }],
    ['a whistle', 1900, { last: 1 }, { fmax: 2000 }],
    ['a high note in the widest range', 1990, {}, { fmin: 30, fmax: 2000 }],
    ['a growl', 36, { last: 60 }, { fmin: 30, fmax: 2000 }],
    ['a vowel in a narrow range', 200, {}, { fmin: 199, fmax: 201 }],
  ])('finds %s', (_, hz, shape, range) => {
    expect(
      worstCents(
        track(
          vowel(() => hz, 2, shape),
          { live, ...range },
        ),
        () => hz,
      ),
    ).toBeLessThan(5);
  });

  it.each([
    [650, { fmax: 500 }],
    [1047, { fmax: 500 }],
    [80, { fmin: 120 }],
  ])('calls a note of %i Hz unvoiced outside the range %j', (hz, range) => {
    const { f0, confidence } = track(
      vowel(() => hz, 2),
      { live, ...range },
    );
    expect(voicedShare(f0)).toBeLessThan(0.05);
    expect(confidence.filter((said) => said > 0.3).length).toBeLessThan(10);
  });

  it('hears a quiet talker who follows a loud one, and speech around a bang', () => {
    const { samples, pitch } = voice(7);
    const errorsAfter = (before) => {
      const { time, f0 } = track(add(join(before, samples), noise(10, 0.001)), { live });
      return pitchErrors({ time: time.slice(0, 500), f0: f0.slice(500, 1000) }, pitch).frameErrorRate;
    };
    const usual = errorsAfter(samples);
    expect(errorsAfter(voice(8).samples.map((value) => 10 * value))).toBeLessThan(usual + 0.1);
    expect(errorsAfter(join(new Float32Array(4.9 * RATE), noise(0.1, 5)))).toBeLessThan(usual + 0.1);
  });

  it('follows a glide of three octaves and a wide vibrato on time', () => {
    const glide = (time) => 70 * 2 ** time;
    expect(worstCents(track(vowel(glide, 3), { live }), glide)).toBeLessThan(10);
    const vibrato = (time) => 300 * 2 ** (Math.sin(2 * Math.PI * 6 * time) / 12);
    expect(worstCents(track(vowel(vibrato, 2), { live }), vibrato)).toBeLessThan(15);
  });

  it('calls noise, hum below the range and an offset unvoiced', () => {
    const offset = noise(4, 0.001).map((value) => value + 0.3);
    for (const samples of [
      ...[1, 2, 3, 4].map((seed) => noise(4, 0.1, seed)),
      vowel(() => 50, 4, { last: 1 }),
      offset,
    ]) {
      expect(voicedShare(track(samples, { live }).f0)).toBeLessThan(0.02);
    }
  });

  it.each([100, 120, 310])('does not take a hum of %i Hz under speech for the voice, even in a long pause', (hz) => {
    const { samples, pitch } = voice(3, 8);
    const hum = vowel(() => hz, 16, { last: 5, height: 0.25 * rms(samples) });
    const result = track(add(join(samples, new Float32Array(8 * RATE)), hum), { live });
    expect(voicedShare(result.f0.slice(820))).toBeLessThan(0.02);
    expect(pitchErrors(result, { time: pitch.time.slice(300), f0: pitch.f0.slice(300) }).grossErrorRate).toBeLessThan(
      0.06,
    );
  });

  it('has no guess in digital silence, and tracks as well after it', () => {
    const { samples, pitch } = voice(4);
    const noisy = add(samples, noise(5, 0.3 * rms(samples)));
    const { time, f0, guess } = track(join(noisy, new Float32Array(5 * RATE), noisy), { live });
    expect(guess.slice(505, 995).every((hz) => hz === 0)).toBe(true);
    const [before, after] = [0, 1000].map((start) =>
      pitchErrors({ time: time.slice(0, 500), f0: f0.slice(start, start + 500) }, pitch),
    );
    expect(after.frameErrorRate).toBeLessThan(before.frameErrorRate + 0.02);
  });

  it('tracks voices that it was not trained on in white noise at 0 dB', () => {
    const errors = [1, 2, 3, 4, 5, 6].map((seed) => {
      const { samples, pitch } = voice(seed);
      return pitchErrors(track(add(samples, noise(5, rms(samples), seed)), { live }), pitch);
    });
    expect(poolPitchErrors(errors).grossErrorRate).toBeLessThan(0.05);
    expect(poolPitchErrors(errors).frameErrorRate).toBeLessThan(0.1);
  });

  it('gives one track at every level', () => {
    const samples = add(voice(5).samples, noise(5, 0.02));
    const usual = track(samples, { live });
    for (const factor of [1e-4, 32768]) {
      const scaled = track(
        samples.map((value) => value * factor),
        { live },
      );
      expect(pitchErrors(scaled, usual, { tolerance: 0.001 }).counts).toMatchObject({
        grossErrors: 0,
        voicingErrors: 0,
      });
    }
  });

  it('gives frames up to the end, inside the range, with strengths that sum to at most 1', async () => {
    const samples = add(voice(6).samples, noise(5, 0.05));
    const cases = fc.tuple(fc.integer({ min: 30, max: 1000 }), fc.integer({ min: 1, max: 1000 }), fc.nat(30_000));
    const check = ([fmin, width, length]) => {
      const { guess, candidates, strengths } = track(samples.subarray(0, length), { live, fmin, fmax: fmin + width });
      expect(guess.length).toBeGreaterThanOrEqual(pitchFrameCount(length, RATE));
      expect(guess.slice(0, pitchFrameCount(length, RATE) - 1).every((hz) => hz >= fmin)).toBe(true);
      expect(candidates.every((hz) => hz === 0 || (hz >= fmin && hz <= fmin + width))).toBe(true);
      const sums = guess.map((_, frame) => strengths.slice(4 * frame, 4 * frame + 4).reduce((a, b) => a + b));
      expect(sums.every((sum) => sum >= 0 && sum < 1.0001)).toBe(true);
    };
    await fc.assert(fc.property(cases, check), { seed: 1, numRuns: 20, examples: [[[60, 540, 0]], [[60, 540, 1]]] });
  });
});

it('is right about as often as its confidence says', () => {
  const bins = [0, 1, 2].map(() => ({ said: 0, right: 0, frames: 0 }));
  for (let seed = 1; seed <= 12; seed++) {
    const { samples, pitch } = voice(seed);
    const { confidence, guess } = track(add(samples, noise(5, (seed / 4) * rms(samples), seed)));
    confidence.forEach((said, frame) => {
      const bin = bins[Math.min(2, Math.floor(3 * said))];
      bin.said += said;
      bin.right += Number(Math.abs(guess[frame] - pitch.f0[frame]) < 0.1 * pitch.f0[frame]);
      bin.frames++;
    });
  }
  for (const { said, right, frames } of bins) expect(Math.abs(said - right) / frames).toBeLessThan(0.2);
});

it.each([30, 40, 50, 60])('answers live within 79 ms when fmin is %i Hz', (fmin) => {
  const { tracker } = chain(
    { live: true, fmin },
    sink(() => {}),
  );
  expect(tracker.latencySamples).toBeLessThanOrEqual(0.079 * RATE);
});

it('has a provisional pitch before it has decided a frame', () => {
  const frames = [];
  const stage = chain(
    { live: true },
    sink((frame) => frames.push(frame)),
  );
  stage.push([vowel(() => 200, 0.063)]);
  expect(frames).toEqual([]);
  expect(Math.abs(stage.tracker.provisional().candidates[0] - 200)).toBeLessThan(3);
  stage.push([noise(0.2, 0.001)]);
  expect(stage.tracker.provisional().voicing).toBeLessThan(0.2);
});

it('gives the same first candidate without runners-up, and otherwise runners-up that lie apart from it', () => {
  const samples = add(voice(6).samples, noise(5, 0.1));
  const [full, bare] = [true, false].map((runnersUp) => track(samples, { runnersUp }));
  expect([bare.guess, bare.confidence]).toEqual([full.guess, full.confidence]);
  expect(bare.candidates.every((hz, index) => index % 4 === 0 || hz === 0)).toBe(true);
  const seconds = Array.from(full.guess, (hz, frame) => full.candidates[4 * frame + 1] / hz).filter(Boolean);
  expect(seconds.length).toBeGreaterThan(100);
  expect(seconds.filter((ratio) => Math.abs(ratio - 1) < 0.05).length).toBeLessThan(0.05 * seconds.length);
});
