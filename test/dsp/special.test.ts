import cephes from 'cephes';
import * as fc from 'fast-check';
import { beforeAll, describe, expect, it } from 'vitest';
import {
  digamma,
  exponentialIntegral,
  gammaDistribution,
  inverseTrigamma,
  logGamma,
  trigamma,
} from '../../src/dsp/special.ts';

const between = (low, high) => fc.integer({ min: 0, max: 1e6 }).map((step) => low * (high / low) ** (step / 1e6));
const check = (...property) => fc.assert(fc.property(...property), { seed: 1, numRuns: 300 });

describe('special functions', () => {
  beforeAll(() => cephes.compiled);

  it.each([
    ['logGamma', logGamma, (x) => cephes.lgam(x)],
    ['digamma', digamma, (x) => cephes.psi(x)],
    ['trigamma', trigamma, (x) => cephes.zeta(2, x)],
    ['exponentialIntegral', exponentialIntegral, (x) => cephes.expn(1, x)],
  ])('%s agrees with Cephes', (_, ours, reference) => {
    return check(between(0.01, 500), (x) => void expect(ours(x)).toBeCloseTo(reference(x), 9));
  });

  it('gammaDistribution agrees with Cephes', () => {
    return check(between(0.1, 200), between(0.2, 3), (shape, ratio) => {
      expect(gammaDistribution(shape, shape * ratio)).toBeCloseTo(cephes.igam(shape, shape * ratio), 9);
    });
  });

  it('inverseTrigamma undoes trigamma', () => {
    return check(between(0.05, 1e9), (x) => void expect(inverseTrigamma(trigamma(x)) / x).toBeCloseTo(1, 5));
  });
});
