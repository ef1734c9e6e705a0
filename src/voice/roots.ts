const MAX_ROUNDS = 60;
/** The method converges cubically, so a step this small leaves no error that matters. */
const LAST_STEP = 1e-4;

/** The roots of zⁿ + a[1] zⁿ⁻¹ + … + a[n], for roots near the unit circle (Aberth 1973). */
export function polynomialRoots(a: Float64Array): { re: number[]; im: number[] } {
  const re: number[] = [];
  const im: number[] = [];
  const degree = a.length - 1;
  for (let root = 0; root < degree; root++) {
    // Not in conjugate pairs, which could never part to become two real roots.
    const angle = (2 * Math.PI * (root + 0.4)) / degree;
    re.push(0.9 * Math.cos(angle));
    im.push(0.9 * Math.sin(angle));
  }
  for (let round = 0, longest = 1; round < MAX_ROUNDS && longest > LAST_STEP; round++) {
    longest = 0;
    for (let root = 0; root < degree; root++) longest = Math.max(longest, improve(a, re, im, root));
  }
  return { re, im };
}

/** Moves one root by p / (p′ − p Σ 1 / (z − other root)), and gives the step's length. */
function improve(a: Float64Array, re: number[], im: number[], root: number): number {
  const x = re[root];
  const y = im[root];
  let valueRe = 1;
  let valueIm = 0;
  let slopeRe = 0;
  let slopeIm = 0;
  for (let power = 1; power < a.length; power++) {
    const nextSlopeRe = slopeRe * x - slopeIm * y + valueRe;
    slopeIm = slopeRe * y + slopeIm * x + valueIm;
    slopeRe = nextSlopeRe;
    const nextValueRe = valueRe * x - valueIm * y + a[power];
    valueIm = valueRe * y + valueIm * x;
    valueRe = nextValueRe;
  }
  for (let other = 0; other < re.length; other++) {
    if (other === root) continue;
    const dx = x - re[other];
    const dy = y - im[other];
    const norm = dx * dx + dy * dy;
    slopeRe -= (valueRe * dx + valueIm * dy) / norm;
    slopeIm -= (valueIm * dx - valueRe * dy) / norm;
  }
  const norm = slopeRe * slopeRe + slopeIm * slopeIm;
  re[root] -= (valueRe * slopeRe + valueIm * slopeIm) / norm;
  im[root] -= (valueIm * slopeRe - valueRe * slopeIm) / norm;
  return Math.sqrt((valueRe * valueRe + valueIm * valueIm) / norm);
}
