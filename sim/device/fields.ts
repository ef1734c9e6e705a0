import { EigenvalueDecomposition, Matrix } from 'ml-matrix';
import {
  type ComplexVector,
  type DiffuseField,
  diffuseCoherence,
  distanceBetween,
  dot,
  type Position,
  translate,
  unitVector,
} from '../../arrays/index.ts';
import { type Complex, wavenumber } from '../complex.ts';
import { legendreSum, sphereSeries } from './sphere.ts';
import { heading, isOmni, patternGain, type Transducer } from './transducer.ts';

/** A Hermitian matrix. A real one has no `im`. */
export interface Covariance {
  re: number[][];
  im?: number[][];
}

/** A covariance is the sum of `power` z zᴴ over its modes z, and any function of it the same with that of `power`. */
export interface Mode extends ComplexVector {
  power: number;
}

export function zeros(length: number): ComplexVector {
  return { re: new Float64Array(length), im: new Float64Array(length) };
}

/** What the microphones receive of a plane wave of 1 at the origin, for each vector of length 1 towards its source. */
export function planeWaves(
  microphones: readonly Transducer[],
  hz: number,
): (towards: Position, into?: ComplexVector) => ComplexVector {
  const k = wavenumber(hz);
  const { sphere } = microphones[0];
  const series = sphere && sphereSeries(sphere.radius, hz);
  return (towards, into = zeros(microphones.length)) => {
    const { re, im } = into;
    for (let index = 0; index < re.length; index++) {
      const { position, omni, facing } = microphones[index];
      const phase = k * dot(sphere?.centre ?? position, towards);
      const shade = series ? legendreSum(series, dot(facing, towards)) : [patternGain(omni[0], facing, towards), 0];
      const cos = Math.cos(phase);
      const sin = Math.sin(phase);
      re[index] = shade[0] * cos - shade[1] * sin;
      im[index] = shade[0] * sin + shade[1] * cos;
    }
    return into;
  };
}

/** Of a diffuse field that gives a free omni microphone the power 1. */
export function diffuseCovariance(
  microphones: readonly Transducer[],
  hz: number,
  field: DiffuseField = 'spherical',
): Covariance {
  if (microphones.every(isOmni))
    return { re: diffuseCoherence({ microphones: microphones.map(({ position }) => position) }, hz, field) };
  if (field === 'cylindrical') return aroundTheHorizon(microphones, hz);
  const { sphere } = microphones[0];
  if (!sphere) return eachPair(microphones, (a, b) => betweenFirstOrders(a, b, hz));
  const powers = sphereSeries(sphere.radius, hz).map(
    ([re, im], order): Complex => [(re * re + im * im) / (2 * order + 1), 0],
  );
  return { re: eachPair(microphones, (a, b) => legendreSum(powers, dot(a.facing, b.facing))).re };
}

/** A complex matrix is decomposed as a real one of twice the size, which has each mode twice. */
export function modesOf({ re, im }: Covariance): Mode[] {
  const size = re.length;
  const rows = im
    ? [...re.map((row, at) => [...row, ...im[at].map((value) => -value)]), ...re.map((row, at) => [...im[at], ...row])]
    : re;
  const { eigenvectorMatrix, realEigenvalues } = new EigenvalueDecomposition(new Matrix(rows), {
    assumeSymmetric: true,
  });
  const weight = im ? Math.SQRT1_2 : 1;
  return realEigenvalues.map((power, column) => {
    const parts = new Float64Array(2 * size);
    for (let row = 0; row < rows.length; row++) parts[row] = weight * eigenvectorMatrix.get(row, column);
    return { power: Math.max(power, 0), re: parts.subarray(0, size), im: parts.subarray(size) };
  });
}

/** The mean over all directions of the two patterns times the wave's phase, in spherical Bessel functions. */
function betweenFirstOrders(a: Transducer, b: Transducer, hz: number): Complex {
  // Nearer to 0 the closed forms cancel to rounding.
  const x = Math.max(wavenumber(hz) * distanceBetween(a.position, b.position), 1e-3);
  const j0 = Math.sin(x) / x;
  const j1 = (j0 - Math.cos(x)) / x;
  const j2 = (3 * j1) / x - j0;
  const axis = heading(b.position, a.position);
  const [[p], [q]] = [a.omni, b.omni];
  const [alongA, alongB] = [(1 - p) * dot(a.facing, axis), (1 - q) * dot(b.facing, axis)];
  const gradients = ((1 - p) * (1 - q) * dot(a.facing, b.facing) * j1) / x - alongA * alongB * j2;
  return [p * q * j0 + gradients, a === b ? 0 : (q * alongA + p * alongB) * j1];
}

/** Equal steps round a circle sum a periodic function exactly, once there are more of them than it has turns. */
function aroundTheHorizon(microphones: readonly Transducer[], hz: number): Covariance {
  const [{ position, sphere }] = microphones;
  const reach =
    sphere?.radius ?? Math.max(...microphones.map((other) => Math.hypot(...translate(other.position, position, -1))));
  const count = Math.ceil(2.5 * wavenumber(hz) * reach) + 16;
  const receive = planeWaves(microphones, hz);
  const waves = Array.from({ length: count }, (_, step) => receive(unitVector({ azimuthDeg: (360 * step) / count })));
  return eachPair([...microphones.keys()], (i, j) => [
    waves.reduce((sum, { re, im }) => sum + re[i] * re[j] + im[i] * im[j], 0) / count,
    waves.reduce((sum, { re, im }) => sum + im[i] * re[j] - re[i] * im[j], 0) / count,
  ]);
}

function eachPair<Item>(items: readonly Item[], between: (a: Item, b: Item) => Complex): Covariance {
  const entries = items.map((a) => items.map((b) => between(a, b)));
  return { re: entries.map((row) => row.map(([re]) => re)), im: entries.map((row) => row.map(([, im]) => im)) };
}
