import { describe, expect, it } from 'vitest';
import { syntheticVoice } from '../../sim/voice/voice.ts';
import { Random } from '../../src/dsp/random.ts';
import { Stft } from '../../src/dsp/stft.ts';
import { CepstralPresence } from '../../src/enhance/cepstral-presence.ts';
import { PostFilter } from '../../src/enhance/post-filter.ts';
import { ENHANCER_PRESETS, enhancerPreset } from '../../src/enhance/presets.ts';
import { ReplacedNoise } from '../../src/enhance/replacement.ts';
import { vectors } from '../../src/kernels/vectors.ts';
import { applyGains, musicalNoise, periodograms, segmentalSnr } from '../../src/metrics/index.ts';
import { MinimumStatistics } from '../../src/noise/minimum-statistics.ts';
import { describeContract } from '../support/contract.ts';
import { decibels, layoutOf, mean, measuredShape, whiteFrames } from '../support/periodograms.ts';

/** Half a second of white noise, then a voice in it at 0 dB. */
function scene(sampleRate, seconds = 3) {
  const voice = syntheticVoice({ sampleRate, seconds, seed: 3 });
  const speech = new Float32Array(voice.samples.length + sampleRate / 2);
  speech.set(voice.samples, sampleRate / 2);
  const rms = Math.sqrt(mean(speech.map((sample) => sample * sample)));
  const noise = new Random(1).noise(speech.length, rms);
  const pitchAt = (time) => voice.pitch.f0[Math.round((time - 0.5) * 100)] ?? 0;
  return { speech, noise, noisy: speech.map((sample, index) => sample + noise[index]), pitchAt };
}

function gainsOf(samples, layout, settings, pitchAt) {
  const filter = new PostFilter(layout, settings);
  return periodograms(samples, layout).map((power, frame) =>
    filter.gains(power, pitchAt?.(frame * layout.hopSeconds)).slice(),
  );
}

function improvement({ speech, noisy }, layout, settings, pitchAt) {
  const enhanced = applyGains(noisy, layout, gainsOf(noisy, layout, settings, pitchAt));
  return segmentalSnr(speech, enhanced, layout.sampleRate) - segmentalSnr(speech, noisy, layout.sampleRate);
}

const narrow = scene(16000);
const wide = scene(44100);
const flat = (value) => new Float32Array(257).fill(value);
const constant = (value) => ({ estimate: () => flat(value) });

describe.each(ENHANCER_PRESETS)('the preset %s', (name) => {
  const { stft, settings } = enhancerPreset(name);
  const layout = layoutOf(stft);

  it('raises the segmental SNR at 16 and 44.1 kHz', () => {
    expect(improvement(narrow, layout, settings)).toBeGreaterThan(5);
    expect(improvement(wide, layoutOf({ ...stft, sampleRate: 44100 }), settings)).toBeGreaterThan(5);
  });

  it('gives the same gains at every level', () => {
    const at = (level) =>
      gainsOf(
        narrow.noisy.subarray(0, 24000).map((sample) => sample * level),
        layout,
        settings,
      );
    const plain = at(1);
    for (const level of [1e-4, 32768]) {
      const differences = at(level).map((gains, frame) =>
        mean(gains.map((gain, bin) => Math.abs(gain - plain[frame][bin]))),
      );
      expect(mean(differences)).toBeLessThan(1e-3);
    }
  });

  it('keeps its gains in range for an offset, a tone and a click', () => {
    const parts = [
      () => 32768,
      (index) => 1e-4 * Math.sin((Math.PI * index) / 8),
      (index) => Number(index % 4000 === 0),
    ];
    const samples = Float32Array.from({ length: 24000 }, (_, index) => parts[Math.floor(index / 8000)](index));
    const floor = 0.999 * 10 ** (settings.floorDb / 20);
    expect(gainsOf(samples, layout, settings).every((gains) => gains.every((gain) => gain >= floor && gain <= 1))).toBe(
      true,
    );
  });

  describeContract(name, {
    channels: [narrow.noisy.subarray(4000, 16000)],
    build(next) {
      const filter = new PostFilter(layout, settings);
      const power = new Float32Array(layout.binCount);
      return new Stft(layout, 1, 'covering', {
        push(spectrum) {
          const v = vectors();
          v.store(power, v.power(v.load(spectrum), layout.fftSize));
          next.push(filter.gains(power));
        },
        flush() {},
        reset: () => filter.reset(),
      });
    },
  });
});

describe('the post-filter', () => {
  const layout = layoutOf();

  it('does better with the true pitch than with none or a wrong one', () => {
    const gained = (pitchAt) => improvement(narrow, layout, {}, pitchAt);
    const right = gained(narrow.pitchAt);
    expect(right).toBeGreaterThan(gained(() => 0) + 0.5);
    expect(right).toBeGreaterThan(gained((time) => 1.4 * narrow.pitchAt(time)) + 0.5);
  });

  it('leaves fewer outliers with any cepstral method than the decision-directed SNR at 0.94 does', () => {
    const noise = new Random(5).noise(64000);
    const outliers = (settings) =>
      musicalNoise(noise, applyGains(noise, layout, gainsOf(noise, layout, settings)), 16000);
    const plain = outliers({ ...enhancerPreset('tcs-gain').settings, gainSmoothing: 'none' });
    for (const name of ['tcs-gain', 'tcs-snr', 'replacement', 'tcs-snr-spp']) {
      expect(outliers(enhancerPreset(name).settings)).toBeLessThan(plain / 3);
    }
  });

  it("takes a user's stages as objects or factories, and shows each step", () => {
    const seen = [];
    const filter = new PostFilter(layout, {
      noise: ({ binCount }) => ({ track: () => new Float32Array(binCount).fill(2), reset() {} }),
      priorSnr: { estimate: (frame) => frame.posteriorSnr.map((snr) => snr - 1) },
      presence: constant(0.5),
      observe: (frame) =>
        seen.push(
          ['noise', 'posteriorSnr', 'priorSnr', 'presence', 'speechGains', 'gains'].map((step) => frame[step][7]),
        ),
    });
    expect(filter.gains(flat(8))[7]).toBe(0.375);
    expect(seen).toEqual([[2, 4, 3, 0.5, 0.75, 0.375]]);
  });

  it("gives the same gains when a user's stages and observer call the library in mid-frame", () => {
    const { settings } = enhancerPreset('decision-directed');
    const busy = () => periodograms(narrow.noise.subarray(0, 600), layout);
    const wrapped = (stage) => ({ estimate: (frame) => busy() && stage.estimate(frame) });
    const own = { priorSnr: wrapped(settings.priorSnr(layout)), presence: wrapped(new CepstralPresence(layout)) };
    const samples = narrow.noisy.subarray(0, 16000);
    expect(gainsOf(samples, layout, { ...settings, ...own, observe: busy })).toEqual(
      gainsOf(samples, layout, { ...settings, presence: 'tcs' }),
    );
  });

  it('asks a stage that extends a built-in one for its own estimate', () => {
    class Sure extends CepstralPresence {
      estimate() {
        return flat(1);
      }
    }
    expect(new PostFilter(layout, { presence: new Sure(layout), gainRule: 'none' }).gains(flat(1))).toEqual(flat(1));
  });

  it('shows the cepstra', () => {
    const frames = [];
    new PostFilter(layout, { observe: (frame) => frames.push(frame) }).gains(flat(Math.E));
    const [{ cepstra }] = frames;
    expect(cepstra.priorSnr.before[0]).toBeCloseTo(1 + Math.log(0.001), 4);
    expect(cepstra.presence).toMatchObject({ rate: 16000, after: { length: 257 } });
    expect(cepstra.gains).toBeUndefined();
  });

  it.each([
    ['factor', 0.5, 0.4],
    ['factor', 0.01, 0.1],
    ['exponent', 0.5, Math.sqrt(0.08)],
    ['exponent', 0, 0.1],
  ])('uses as a %s a presence of %d', (presenceAs, presence, gain) => {
    const settings = { presenceAs, presence: constant(presence), gainRule: constant(0.8), floorDb: -20 };
    expect(new PostFilter(layout, settings).gains(flat(1))[0]).toBeCloseTo(gain, 5);
  });

  it('changes nothing with a floor of 0 dB', () => {
    expect(gainsOf(narrow.noisy, layout, { floorDb: 0 }).every((gains) => gains.every((gain) => gain === 1))).toBe(
      true,
    );
  });

  it('goes on after a mute as before it', () => {
    const noise = new Random(4).noise(80000).fill(0, 32100, 60050);
    const after = gainsOf(noise, layout, {}).slice(237, -3);
    for (const gains of after) expect(decibels(mean(gains) ** 2)).toBeLessThan(-16);
  });

  it.each([Number.NaN, Number.POSITIVE_INFINITY])('passes over a frame with %d as over silence', (bad) => {
    const frames = whiteFrames(layout, 1);
    const lastGains = (frame) => {
      const filter = new PostFilter(layout);
      return frames.with(20, frame).map((power) => filter.gains(power))[0];
    };
    expect(lastGains(flat(1).fill(bad, 5, 6))).toEqual(lastGains(flat(0)));
  });

  it('names what is wrong with its settings and input', () => {
    expect(() => new PostFilter(layout, { gainRule: 'toString' })).toThrow(/gainRule to be one of wiener, lsa, none/);
    expect(() => new PostFilter(layout, { floorDb: 17 })).toThrow(/floorDb to be 0 or negative/);
    expect(() => enhancerPreset('tsc')).toThrow(/preset to be one of decision-directed, /);
    expect(() => new PostFilter(layout).gains(new Float32Array(512))).toThrow(/power to give 257 values/);
    const short = { presence: { estimate: () => new Float32Array(3) } };
    expect(() => new PostFilter(layout, short).gains(flat(1))).toThrow(/presence to give 257 values/);
  });
});

describe('cepstral replacement', () => {
  it('keeps the noise power, and takes the fine structure out of the a posteriori SNR', () => {
    const layout = layoutOf();
    const frames = whiteFrames(layout, 5);
    const [plain, replaced] = [MinimumStatistics, ReplacedNoise].map((Tracker) => {
      const tracker = new Tracker(layout);
      return frames.map((frame) => tracker.track(frame, 0).slice()).slice(120);
    });
    expect(Math.abs(decibels(mean(replaced.map(mean)) / mean(plain.map(mean))))).toBeLessThan(0.15);
    const snrs = replaced.map((noise, index) => noise.map((value, bin) => frames[index + 120][bin] / value));
    expect(measuredShape(snrs)).toBeGreaterThan(3);
  });
});
