import { makeWindow } from '../../dsp/windows.ts';
import { Kept, TINY, type Vector, type Vectors } from '../../kernels/vectors.ts';
import type { LightSettings } from './settings.ts';

const FFT_SIZE = 512;
/** The Nyquist bin is left out. */
const BIN_COUNT = FFT_SIZE / 2;

/** One length of window, and its share in each pitch's salience. */
interface Window {
  start: number;
  taper: Kept;
  shares: Kept;
  /** The shares over the taper's own autocorrelation at each period (Boersma 1993, eq. 9). */
  correlationShares: Kept;
}

/**
 * How well each pitch of a grid explains a frame. One part follows SWIPE′ (Camacho and Harris 2008): the root of the
 * magnitude spectrum, weighted as on the ERB scale, is matched with a cosine lobe at the first and at each prime harmonic,
 * so a subharmonic finds few of its lobes filled. The other is the autocorrelation, which needs no resolved harmonics.
 */
export class Salience {
  /** A row of bins for each pitch. */
  private readonly templates: Kept;
  private readonly cosines: Kept;
  private readonly binWeights: Kept;
  private readonly windows: Window[];

  constructor(pitches: Float32Array, frameLength: number, settings: LightSettings) {
    const { sampleRate, windowSeconds, periodsPerWindow, correlationWeight, erbCornerHz } = settings;
    const binHz = Float32Array.from({ length: BIN_COUNT }, (_, bin) => (bin * sampleRate) / FFT_SIZE);
    // Below the range there is only rumble.
    const weights = binHz.map((hz) => (hz < pitches[0] / 2 ? 0 : 1 / (hz + erbCornerHz)));
    this.binWeights = new Kept(weights);
    this.templates = rowsOf(pitches, (pitch) => template(pitch, binHz, weights));
    this.cosines = rowsOf(pitches, (pitch) => binHz.map((hz) => Math.cos((2 * Math.PI * hz) / pitch)));
    this.windows = windowSeconds.map((seconds, index) => {
      const length = Math.round(seconds * sampleRate);
      const shares = pitches.map((pitch) => shareOf(index, windowSeconds, periodsPerWindow / pitch));
      const correlationShares = shares.map(
        (share, step) => share && (correlationWeight * share) / hannCorrelation(1 / (pitches[step] * seconds)),
      );
      return {
        start: (frameLength - length) / 2,
        taper: new Kept(makeWindow('hann', length)),
        shares: new Kept(shares),
        correlationShares: new Kept(correlationShares),
      };
    });
  }

  /** About 1 for the pitch of a clear voice, and about 0 in noise, whatever the level. */
  of(v: Vectors, frame: Vector): Vector {
    const binWeights = v.recall(this.binWeights);
    const parts = this.windows.map(({ start, taper, shares, correlationShares }) => {
      const spectrum = v.fft(v.mul(v.slice(frame, start, taper.length), v.recall(taper)), FFT_SIZE);
      const power = v.slice(v.power(spectrum, FFT_SIZE), 0, BIN_COUNT);
      const magnitude = v.sqrt(power);
      const loudness = v.affine(v.sqrt(magnitude), 1 / Math.sqrt(v.dot(magnitude, binWeights) + TINY), 0);
      const matches = v.matrixProduct(v.recall(this.templates), loudness, BIN_COUNT);
      const weighted = v.mul(magnitude, binWeights);
      const density = v.affine(weighted, 1 / (v.sum(weighted) + TINY), 0);
      const correlations = v.matrixProduct(v.recall(this.cosines), density, BIN_COUNT);
      return v.multiplyAdd(matches, v.recall(shares), v.mul(correlations, v.recall(correlationShares)));
    });
    return parts.reduce((sum, part) => v.add(sum, part));
  }
}

function rowsOf(pitches: Float32Array, row: (pitch: number) => Float32Array): Kept {
  const rows = new Float32Array(pitches.length * BIN_COUNT);
  for (const [step, pitch] of pitches.entries()) rows.set(row(pitch), step * BIN_COUNT);
  return new Kept(rows);
}

/** One pitch's lobes, with valleys half as deep to each side, scaled so that the lobes alone have unit norm. */
function template(pitch: number, binHz: Float32Array, weights: Float32Array): Float32Array {
  const shape = binHz.map((hz) => {
    const harmonic = hz / pitch;
    const cosine = Math.cos(2 * Math.PI * harmonic);
    const valley = (counts(Math.floor(harmonic)) + counts(Math.ceil(harmonic))) / 2;
    const height = cosine > 0 ? counts(Math.round(harmonic)) : valley;
    return height && (height * cosine) / Math.sqrt(hz);
  });
  const norm = Math.sqrt(shape.reduce((sum, value, bin) => sum + Math.max(0, value) ** 2 * weights[bin], 0));
  return shape.map((value, bin) => (value * weights[bin]) / norm);
}

/** 1 for the first and the prime harmonics, else 0. */
function counts(harmonic: number): number {
  for (let divisor = 2; divisor ** 2 <= harmonic; divisor++) if (harmonic % divisor === 0) return 0;
  return Math.min(harmonic, 1);
}

/** A window's share falls from 1 at its own length to 0 at its neighbours', on a logarithmic scale. They run from long to short. */
function shareOf(index: number, lengths: number[], wanted: number): number {
  const neighbour = lengths[wanted > lengths[index] ? index - 1 : index + 1];
  return neighbour ? Math.max(0, Math.log(wanted / neighbour) / Math.log(lengths[index] / neighbour)) : 1;
}

/** A Hann window's normalised autocorrelation, at a lag that is given as a share of its length (Boersma 1993, eq. 8). */
function hannCorrelation(lag: number): number {
  const angle = 2 * Math.PI * lag;
  return ((1 - lag) * (2 + Math.cos(angle))) / 3 + Math.sin(angle) / (2 * Math.PI);
}
