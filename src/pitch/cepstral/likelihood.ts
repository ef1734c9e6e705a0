import { centredHamming } from '../../cepstrum/quefrency-window.ts';
import { SummedCepstrum } from '../../cepstrum/summed.ts';
import type { Spectra } from '../../dsp/stft.ts';
import type { Vector, Vectors } from '../../kernels/vectors.ts';
import type { CepstralSettings } from './settings.ts';

/** The length of the Hamming window that smooths the cepstrum (Gerkmann 2010, eq. 2.45 and section 2.4.5). */
const SMOOTHING_SECONDS = 0.0005;
/** The envelope of a steep spectrum, such as a car's rumble, reaches into the searched quefrencies as a slow trend. */
const TREND_SECONDS = 0.004;
/** A tapered window flattens the peaks of long periods, so they are weighted by a power of their quefrency. */
const TILT = { fromSeconds: 0.004, pivotSeconds: 0.005, power: 0.3 };

/** The periods that are searched: `count` cepstral coefficients from `first` on, `rate` to the second. */
export interface PeriodGrid {
  rate: number;
  first: number;
  count: number;
}

/** The log likelihood of each fundamental period, given one frame of all channels (Gerkmann 2010, 2.4.2 and 2.4.3). */
export class PeriodLikelihood {
  private readonly settings: CepstralSettings;
  readonly grid: PeriodGrid;
  /** For each period of the grid. */
  readonly values: Float32Array;
  /** The channels' mean cepstrum on the grid, in standard deviations of one channel's. */
  readonly cepstrum: Float32Array;
  /** The sum of the frame's cepstra, smoothed if the search is. */
  readonly summed: SummedCepstrum;
  private readonly single: SummedCepstrum;
  private readonly taps: Float32Array;
  private readonly trendTaps: Float32Array;
  /** A weight for each coefficient, from the grid's first to the last rahmonic. */
  private readonly tilt: Float32Array;
  private readonly alone: Spectra[] = [];

  constructor(settings: CepstralSettings) {
    this.settings = settings;
    const { layout, oversampling, fmin, fmax, peakSearch, rahmonics, taper } = settings;
    const rate = oversampling * layout.sampleRate;
    // A peak at either end of the range can only be interpolated if it has both neighbours.
    const margin = settings.interpolate ? 1 : 0;
    const first = Math.round(rate / fmax) - margin;
    const last = Math.round(rate / fmin) + margin;
    this.grid = { rate, first, count: last - first + 1 };
    this.values = new Float32Array(this.grid.count);
    this.cepstrum = new Float32Array(this.grid.count);
    this.taps = centredHamming(SMOOTHING_SECONDS * rate);
    const trendLength = 2 * Math.round((TREND_SECONDS * rate) / 2) + 1;
    this.trendTaps = new Float32Array(trendLength).fill(1 / trendLength);
    this.tilt = Float32Array.from(
      { length: (rahmonics + 1) * last - first + 1 },
      (_, index) => (Math.max(TILT.fromSeconds, (first + index) / rate) / TILT.pivotSeconds) ** TILT.power,
    );

    const size = layout.fftSize;
    const band = Float32Array.from({ length: layout.binCount }, (_, bin) =>
      taper ? Math.cos((Math.PI * bin) / size) : 1,
    );
    const weights = peakSearch.startsWith('smoothed')
      ? band.map((weight, bin) => weight * response(this.taps, bin / (oversampling * size)))
      : band;
    this.single = new SummedCepstrum(layout, { weights: band, oversampling });
    this.summed = new SummedCepstrum(layout, { weights, oversampling });
  }

  /** Fills `values` and `cepstrum`. Returns false, and leaves them alone, in digital silence. */
  update(v: Vectors, channels: readonly Spectra[]): boolean {
    const { peakSearch, rahmonics } = this.settings;
    const { first, count } = this.grid;
    const sum = this.summed.of(v, channels);
    const { channelCount, deviation } = this.summed;
    if (channelCount === 0) return false;

    const mean = v.affine(this.searched(v, sum), 1 / (channelCount * deviation), 0);
    const terms =
      peakSearch === 'squared' || peakSearch === 'smoothed'
        ? this.termsOfEachChannel(v, channels)
        : v.affine(peakTerms(v, mean, v.abs(mean)), channelCount, 0); // eq. 2.42
    let values = v.slice(terms, 0, count);
    for (let multiple = 2; multiple <= rahmonics + 1; multiple++) {
      values = v.add(values, v.strided(terms, (multiple - 1) * first, multiple, count));
    }
    v.store(this.values, values);
    v.store(this.cepstrum, mean);
    if (this.settings.flatten) dropLeadingSlope(this.values);
    return true;
  }

  private termsOfEachChannel(v: Vectors, channels: readonly Spectra[]): Vector {
    const isSmoothed = this.settings.peakSearch === 'smoothed';
    const taps = v.load(this.taps);
    let total = v.fill(this.tilt.length, 0);
    for (let channel = 0; channel < channels.length; channel++) {
      this.alone[0] = channels[channel];
      const whole = this.single.of(v, this.alone);
      const cepstrum = this.searched(v, whole);
      const expected = isSmoothed
        ? v.abs(this.searched(v, v.smooth(whole, taps))) // eq. 2.47
        : cepstrum; // eq. 2.40
      total = v.add(total, peakTerms(v, cepstrum, expected));
    }
    return v.affine(total, 1 / this.single.deviation ** 2, 0);
  }

  /** The part of a cepstrum that holds the periods and their rahmonics. */
  private searched(v: Vectors, cepstrum: Vector): Vector {
    const part = v.slice(cepstrum, this.grid.first, this.tilt.length);
    if (!this.settings.flatten) return part;
    return v.mul(v.sub(part, v.smooth(part, v.load(this.trendTaps))), v.load(this.tilt));
  }
}

/** Values that only fall from the grid's start are the flank of the envelope, not a peak within the range. */
function dropLeadingSlope(values: Float32Array): void {
  for (let index = 0; values[index] > 0 && values[index] > values[index + 1]; index++) values[index] = 0;
}

/** E (2φ − E) / 2: what a peak of the expected height E adds to the log likelihood at unit variance (eq. 2.39). */
function peakTerms(v: Vectors, cepstrum: Vector, expected: Vector): Vector {
  return v.mul(expected, v.mix(cepstrum, 1, expected, -0.5));
}

/** The gain of centred, even taps at a frequency in cycles per tap. */
function response(taps: Float32Array, frequency: number): number {
  return taps.reduce(
    (sum, tap, index) => sum + tap * Math.cos(2 * Math.PI * frequency * (index - (taps.length >> 1))),
    0,
  );
}
