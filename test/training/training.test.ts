import { expect, it } from 'vitest';
import { applyToOne, Network } from '../../src/dsp/network.ts';
import { Random } from '../../src/dsp/random.ts';
import { meanOf } from '../../src/dsp/sums.ts';
import { LearnedSnr } from '../../src/enhance/tuned/learned-snr.ts';
import { enhance } from '../../src/index.ts';
import { vectors } from '../../src/kernels/vectors.ts';
import { fitGainNetwork } from '../../training/gain/fit-gain.ts';
import { makeMixtures } from '../../training/gain/mixtures.ts';
import { Learner } from '../../training/learner.ts';
import { describe as describeTake, USUAL_GRID, VIEW_STARTS, viewsOf } from '../../training/pitch/describe.ts';
import { fitFrameNetwork } from '../../training/pitch/fit-frame.ts';
import { fitPitchNetwork } from '../../training/pitch/fit-pitch.ts';
import { makeTakes } from '../../training/pitch/takes.ts';
import { audioOf, snrDb } from '../support/signals.ts';

it('learns a product of two inputs, and gives the same for one column as for many', () => {
  const random = new Random(1);
  const learner = new Learner(random, Float32Array.of(0, 32), [16, 8, 1], 32);
  const draw = () => random.noise(64);
  learner.whiten(draw);
  for (let step = 1; step <= 1500; step++) {
    const inputs = draw();
    const products = inputs.slice(0, 32).map((value, column) => value * inputs[32 + column]);
    learner.accumulate(inputs, (v, outputs) => v.sub(outputs, v.load(products)));
    learner.step(0.01, step / 1500);
  }
  const v = vectors();
  const one = v.at(applyToOne(v, learner.network.layers, v.load(Float32Array.of(1, -0.7))), 0);
  expect(Math.abs(one + 0.7)).toBeLessThan(0.1);
  expect(v.at(learner.network.apply(v, v.load(new Float32Array(64).fill(1).fill(-0.7, 32))), 31)).toBeCloseTo(one, 5);
});

it('finds most pitches of new takes after a short training, and trains alike each time', { timeout: 60_000 }, () => {
  const takes = makeTakes(1, 90);
  const layers = fitPitchNetwork(takes.slice(10), 800);
  const network = new Network(layers, VIEW_STARTS, USUAL_GRID.count);
  const hits = [];
  for (const take of takes.slice(0, 10)) {
    describeTake(take, (v, features, label) => {
      if (typeof label === 'number') hits.push(Math.abs(v.argmax(network.apply(v, viewsOf(v, features))) - label) < 4);
    });
  }
  expect(hits.filter(Boolean).length / hits.length).toBeGreaterThan(0.6);
  expect(fitFrameNetwork(takes.slice(0, 2), layers, 10)).toEqual(fitFrameNetwork(takes.slice(0, 2), layers, 10));
});

it('brings new mixtures nearer their speech after a short training of the gain', { timeout: 60_000 }, () => {
  const mixtures = makeMixtures(1, 30);
  const layers = fitGainNetwork(
    mixtures.slice(6),
    { uses: ['offline'], hiddenUnits: [18, 8], caution: 0.3, seed: 1 },
    300,
  );
  const postFilter = { priorSnr: (layout) => new LearnedSnr(layout, layers) };
  const gainsDb = mixtures.slice(0, 6).map(({ speech, noisy }) => {
    const [enhanced] = enhance(audioOf([noisy]), { postFilter }).channels;
    return snrDb(speech, enhanced) - snrDb(speech, noisy);
  });
  expect(meanOf(gainsDb)).toBeGreaterThan(2);
});
