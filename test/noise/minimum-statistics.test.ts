import { describe, expect, it } from 'vitest';
import { syntheticVoice } from '../../sim/voice/voice.ts';
import { Random } from '../../src/dsp/random.ts';
import { periodograms } from '../../src/metrics/gains.ts';
import { MinimumStatistics } from '../../src/noise/minimum-statistics.ts';
import { decibels, layoutOf, mean } from '../support/periodograms.ts';

/** Martin's steps for a 16 ms hop, bin by bin in double precision, with none of the product's rearranging. */
function* reference(first, frames) {
  const bias = (d, m, inverseQ) => 1 + (2 * (d - 1) * (1 - m)) / (1 / inverseQ - 2 * m);
  const bins = Array.from(first, (p) => ({ p, p1: p, p2: p * p, noise: p, pMin: p, actMin: Infinity, ring: [] }));
  const meanOf = (name) => mean(bins.map((bin) => bin[name]));
  let correction = 1;
  for (const [frame, y] of frames.entries()) {
    correction = 0.7 * correction + 0.3 * Math.max(0.7, 1 / (1 + (meanOf('p') / mean(y) - 1) ** 2));
    const lowest = Math.min(0.3, (meanOf('p') / meanOf('noise')) ** -0.25);
    for (const [k, bin] of bins.entries()) {
      const alpha = Math.max(lowest, (0.96 * correction) / (1 + (bin.p / bin.noise - 1) ** 2));
      const beta = Math.min(alpha ** 2, 0.8);
      bin.p = alpha * bin.p + (1 - alpha) * y[k];
      bin.p1 = beta * bin.p1 + (1 - beta) * bin.p;
      bin.p2 = beta * bin.p2 + (1 - beta) * bin.p ** 2;
      bin.inverseQ = Math.min(0.5, (bin.p2 - bin.p1 ** 2) / (2 * bin.noise ** 2));
    }
    const inverseQ = meanOf('inverseQ');
    const overall = 1 + 2.12 * Math.sqrt(inverseQ);
    const slope = [8, 4, 2][[0.03, 0.05, 0.06].findIndex((limit) => inverseQ < limit)] ?? 1.2;
    for (const bin of bins) {
      const candidate = overall * bin.p * bias(96, 0.875, bin.inverseQ);
      const isNew = candidate < bin.actMin;
      if (isNew) Object.assign(bin, { actMin: candidate, sub: overall * bin.p * bias(12, 0.6332, bin.inverseQ) });
      if (frame % 12 === 11) {
        bin.ring = [...bin.ring, bin.actMin].slice(-8);
        bin.pMin = Math.min(...bin.ring);
        if (bin.flag && !isNew && bin.sub > bin.pMin && bin.sub < slope * bin.pMin) {
          Object.assign(bin, { pMin: bin.sub, ring: Array(8).fill(bin.sub) });
        }
        Object.assign(bin, { flag: false, actMin: Infinity });
      } else if (frame % 12 > 0) {
        bin.flag ||= isNew;
        bin.pMin = Math.min(bin.pMin, bin.sub);
        bin.noise = bin.pMin;
      }
    }
    yield bins.map((bin) => bin.noise);
  }
}

describe('minimum statistics', () => {
  it("follows Martin's steps on speech in rising noise, one frame length late", () => {
    const layout = layoutOf();
    const random = new Random(1);
    const { samples } = syntheticVoice({ sampleRate: 16000, seconds: 5, seed: 2 });
    const frames = periodograms(
      samples.map((sample, index) => sample + 0.003 * 2 ** (index / 30000) * random.normal()),
      layout,
    );
    const tracker = new MinimumStatistics(layout);
    const tracked = frames.map((frame) => tracker.track(frame).slice());
    const expected = [...reference(tracked[3], frames.slice(2, -2))];
    const errors = expected.map((noise, frame) =>
      mean(noise.map((power, bin) => Math.abs(decibels(tracked[frame + 4][bin] / power)))),
    );
    expect(mean(errors)).toBeLessThan(0.01);
  });
});
