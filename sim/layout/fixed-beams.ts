import { type ComplexVector, type Facing, unitVector } from '../../arrays/index.ts';
import { dbToPower } from '../../src/dsp/decibels.ts';
import type { Complex } from '../complex.ts';
import { type Covariance, diffuseCovariance, type Mode, modesOf, planeWaves, zeros } from '../device/fields.ts';
import type { Transducer } from '../device/transducer.ts';

export const FIXED_BEAMFORMERS = ['delay-and-sum', 'superdirective'] as const;

/** A beam that depends on the array alone. The superdirective one has a floor on its white-noise gain. */
export type FixedBeamformer = (typeof FIXED_BEAMFORMERS)[number];

/** Where a beam points, in the far field. */
export type Look = Facing;

/** At this floor, the beam tolerates the gain and phase errors of ordinary MEMS microphones. */
const MIN_WHITE_NOISE_GAIN_DB = -10;
/** The diagonal loading is searched from next to none up to what makes the beam a delay-and-sum. */
const LOADING = { least: 1e-4, most: 1e4, bisections: 14 };

/** An array at one frequency: what it receives, and the beams that can be made of that. */
export class FixedBeams {
  readonly diffuse: Covariance;
  private readonly receive: ReturnType<typeof planeWaves>;
  private modes?: Mode[];

  constructor(microphones: readonly Transducer[], hz: number) {
    this.diffuse = diffuseCovariance(microphones, hz);
    this.receive = planeWaves(microphones, hz);
  }

  /** The steering vector d. */
  steering(look: Look): ComplexVector {
    return this.receive(unitVector(look));
  }

  /**
   * The weights w of the output wᴴx, at any scale. The superdirective ones are (Γ + μI)⁻¹ d, with the least μ that keeps
   * the white-noise gain at its floor (Cox, Zeskind and Owen 1987). Over the modes of Γ, each μ costs only a sum.
   */
  weights(beamformer: FixedBeamformer, steering: ComplexVector): ComplexVector {
    if (beamformer === 'delay-and-sum') return steering;
    this.modes ??= modesOf(this.diffuse);
    const parts = this.modes.map((mode) => innerProduct(mode, steering));
    const loading = leastLoading(
      this.modes,
      parts.map(([re, im]) => re * re + im * im),
    );
    const { re, im } = zeros(steering.re.length);
    this.modes.forEach((mode, index) => {
      const a = parts[index][0] / (mode.power + loading);
      const b = parts[index][1] / (mode.power + loading);
      for (let row = 0; row < re.length; row++) {
        re[row] += a * mode.re[row] - b * mode.im[row];
        im[row] += a * mode.im[row] + b * mode.re[row];
      }
    });
    return { re, im };
  }

  /** |wᴴd|² for waves from these azimuths, at the look's elevation. */
  powersAround(weights: ComplexVector, { elevationDeg }: Look, azimuthsDeg: readonly number[]): number[] {
    const wave = zeros(weights.re.length);
    return azimuthsDeg.map((azimuthDeg) =>
      passedPower(weights, this.receive(unitVector({ azimuthDeg, elevationDeg }), wave)),
    );
  }

  /** wᴴΓw */
  diffusePower({ re, im }: ComplexVector): number {
    let power = 0;
    for (let i = 0; i < re.length; i++) {
      const [real, imaginary] = [this.diffuse.re[i], this.diffuse.im?.[i]];
      for (let j = 0; j < re.length; j++) {
        power += real[j] * (re[i] * re[j] + im[i] * im[j]);
        if (imaginary) power -= imaginary[j] * (re[i] * im[j] - im[i] * re[j]);
      }
    }
    return power;
  }
}

/** |wᴴd|² */
export function passedPower(weights: ComplexVector, steering: ComplexVector): number {
  const product = innerProduct(weights, steering);
  return product[0] ** 2 + product[1] ** 2;
}

/** aᴴb */
export function innerProduct({ re: ar, im: ai }: ComplexVector, { re: br, im: bi }: ComplexVector): Complex {
  let re = 0;
  let im = 0;
  for (let row = 0; row < ar.length; row++) {
    re += ar[row] * br[row] + ai[row] * bi[row];
    im += ar[row] * bi[row] - ai[row] * br[row];
  }
  return [re, im];
}

/** The white-noise gain rises with the loading, so each step lowers the loading if the floor still holds. */
function leastLoading(modes: readonly Mode[], shares: readonly number[]): number {
  const floor = dbToPower(MIN_WHITE_NOISE_GAIN_DB);
  let loading = LOADING.most;
  for (let turn = 0, step = LOADING.most / LOADING.least; turn < LOADING.bisections; turn++) {
    step = Math.sqrt(step);
    let passed = 0;
    let white = 0;
    for (let index = 0; index < modes.length; index++) {
      const inverse = 1 / (modes[index].power + loading / step);
      passed += shares[index] * inverse;
      white += shares[index] * inverse * inverse;
    }
    if (passed * passed >= floor * white) loading /= step;
  }
  return loading;
}
