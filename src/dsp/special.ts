// The special functions of the cepstral statistics, for positive arguments. They are written out because the packaged
// ones start asynchronously or outweigh the rest of the core; the tests hold them to Cephes.

/** The asymptotic series below are good to 1e-11 from here on. Smaller arguments climb here by recurrence. */
const SERIES_START = 8;
const PRECISION = 1e-15;
const EULER_GAMMA = 0.5772156649015329;

/** log Γ(x) */
export function logGamma(x: number): number {
  if (x < SERIES_START) return logGamma(x + 1) - Math.log(x);
  const t = 1 / (x * x);
  const series = (1 / 12 - t * (1 / 360 - t * (1 / 1260 - t / 1680))) / x;
  return (x - 0.5) * Math.log(x) - x + 0.5 * Math.log(2 * Math.PI) + series;
}

/** ψ(x), the derivative of log Γ(x). */
export function digamma(x: number): number {
  if (x < SERIES_START) return digamma(x + 1) - 1 / x;
  const t = 1 / (x * x);
  return Math.log(x) - 0.5 / x - t * (1 / 12 - t * (1 / 120 - t * (1 / 252 - t / 240)));
}

/** ψ′(x), which Gerkmann writes ζ(2, x). */
export function trigamma(x: number): number {
  if (x < SERIES_START) return trigamma(x + 1) + 1 / (x * x);
  const t = 1 / (x * x);
  return (1 + 0.5 / x + t * (1 / 6 - t * (1 / 30 - t * (1 / 42 - t / 30)))) / x;
}

/** The x whose `trigamma` is `value`. 1/ψ′(x) is nearly x − ½, so two or three steps suffice for a smoothed spectrum. */
export function inverseTrigamma(value: number): number {
  let x = 0.5 + 1 / value;
  for (let step = x; Math.abs(step) > 1e-7 * x; x += step) step = 1 / value - 1 / trigamma(x);
  return x;
}

/** The regularised lower incomplete gamma function: the chance that a gamma variable of unit scale is below x. */
export function gammaDistribution(shape: number, x: number): number {
  if (x <= 0) return 0;
  const front = Math.exp(shape * Math.log(x) - x - logGamma(shape));
  if (x > shape + 1) return 1 - front * upperGammaFraction(shape, x);
  let sum = 0;
  for (let index = 1, term = 1 / shape; term > PRECISION * sum; term *= x / (shape + index++)) sum += term;
  return front * sum;
}

/** E₁(x) */
export function exponentialIntegral(x: number): number {
  if (x > 2) return Math.exp(-x) * upperGammaFraction(0, x);
  let sum = 0;
  for (let index = 1, term = x; Math.abs(term) > PRECISION; term *= -x / ++index) sum += term / index;
  return sum - EULER_GAMMA - Math.log(x);
}

/** Γ(shape, x) eˣ / x^shape, by Legendre's continued fraction and Lentz's method. */
function upperGammaFraction(shape: number, x: number): number {
  let denominator = x + 1 - shape;
  let upper = Number.POSITIVE_INFINITY;
  let lower = 1 / denominator;
  let fraction = lower;
  for (let index = 1; Math.abs(upper * lower - 1) > 10 * PRECISION; index++) {
    const numerator = index * (shape - index);
    denominator += 2;
    upper = denominator + numerator / upper;
    lower = 1 / (denominator + numerator * lower);
    fraction *= upper * lower;
  }
  return fraction;
}
