import { allocateChannels, type Block } from '../dsp/audio.ts';
import { smoothingFactor } from '../dsp/stage.ts';
import { TINY, type Vector, type Vectors } from '../kernels/vectors.ts';
import { Bands } from './bands.ts';
import type { EchoGrid, EchoSettings } from './settings.ts';

const HOPS_PER_FRAME = 4;

/**
 * Turns down the echo that the filter leaves, as far as the steady noise, with one gain for all microphones. Its
 * windows are asymmetric (Mauler and Martin 2007): it sees four hops, and lags by one.
 */
export class Suppressor {
  private readonly settings: EchoSettings;
  private readonly hop: number;
  private readonly hopSeconds: number;
  private readonly fftSize: number;
  private readonly width: number;
  private readonly bands: Bands;
  private readonly analysis: Float32Array;
  private readonly synthesis: Float32Array;
  /** Each microphone's last frame, without its echo and of its echo. */
  private readonly errors: Float32Array[];
  private readonly echoes: Float32Array[];
  /** What the last frame takes off the next hop. */
  private readonly overlaps: Float32Array[];
  private readonly output: Float32Array[];
  private readonly envelope: Float32Array;
  private readonly smoothed: Float32Array;
  private readonly least: Float32Array;
  private readonly lastLeast: Float32Array;
  private readonly kept: Float32Array;
  private frameCount = 0;

  constructor(settings: EchoSettings, { hop, sampleRate }: EchoGrid, channelCount: number) {
    const fftSize = HOPS_PER_FRAME * hop;
    this.settings = settings;
    this.hop = hop;
    this.hopSeconds = hop / sampleRate;
    this.fftSize = fftSize;
    this.width = fftSize / 2 + 4;
    this.bands = new Bands(settings.bandCount, sampleRate, fftSize);
    const rise = fftSize - hop;
    this.analysis = new Float32Array(fftSize).map((_, n) =>
      Math.sin((Math.PI / 2) * (n < rise ? n / rise : (fftSize - n) / hop)),
    );
    this.synthesis = new Float32Array(2 * hop).map(
      (_, n) => Math.sin((Math.PI * n) / (2 * hop)) ** 2 / this.analysis[rise - hop + n],
    );
    this.errors = allocateChannels(channelCount, fftSize);
    this.echoes = allocateChannels(channelCount, fftSize);
    this.overlaps = allocateChannels(channelCount, hop);
    this.output = allocateChannels(channelCount, hop);
    [this.envelope, this.smoothed, this.least, this.lastLeast, this.kept] = allocateChannels(5, this.width);
    this.least.fill(1 / TINY);
    this.lastLeast.fill(1 / TINY);
  }

  /** Takes a hop of each microphone with its echo and without, and gives the hop before it. */
  suppress(v: Vectors, heard: Vector[], errors: Vector[], misalignment: Vector): Block {
    const { hop, fftSize, width } = this;
    const analysis = v.load(this.analysis);
    const slide = (frame: Float32Array, latest: Vector) => {
      const samples = v.concat(v.load(frame.subarray(hop)), latest);
      v.store(frame, samples);
      return v.fft(v.mul(samples, analysis), fftSize);
    };
    let errorPower = v.fill(width, TINY);
    let echoPower = errorPower;
    const spectra = errors.map((error, channel) => {
      const spectrum = slide(this.errors[channel], error);
      errorPower = v.add(errorPower, v.norms(spectrum, width));
      echoPower = v.add(echoPower, v.norms(slide(this.echoes[channel], v.sub(heard[channel], error)), width));
      return spectrum;
    });
    const floor = this.noiseFloor(v, errorPower);
    const cut =
      v.maximum(misalignment) > 0
        ? v.affine(this.gains(v, errorPower, echoPower, floor, misalignment), -1, 1)
        : undefined;

    const synthesis = v.load(this.synthesis);
    for (const [channel, spectrum] of spectra.entries()) {
      const taken = cut
        ? v.mul(v.slice(v.inverseFft(v.scaleBins(spectrum, cut, width)), fftSize - 2 * hop, 2 * hop), synthesis)
        : v.fill(2 * hop, 0);
      const before = v.load(this.errors[channel].subarray(fftSize - 2 * hop, fftSize - hop));
      const isSilent = v.dot(before, before) === 0;
      v.store(
        this.output[channel],
        isSilent ? before : v.sub(before, v.add(v.load(this.overlaps[channel]), v.slice(taken, 0, hop))),
      );
      v.store(this.overlaps[channel], v.slice(taken, hop, hop));
    }
    return this.output;
  }

  private noiseFloor(v: Vectors, power: Vector): Vector {
    const { floorSeconds, floorBias } = this.settings;
    const rate = Math.max(1 / ++this.frameCount, 1 - smoothingFactor(0.06, this.hopSeconds));
    const smoothed = v.mix(v.load(this.smoothed), 1 - rate, v.smooth(power, v.fill(3, 1 / 3)), rate);
    v.store(this.smoothed, smoothed);
    const isNew = this.frameCount % Math.round(floorSeconds / this.hopSeconds) === 0;
    if (isNew) this.lastLeast.set(this.least);
    const least = isNew || this.frameCount <= 2 * HOPS_PER_FRAME ? smoothed : v.min(smoothed, v.load(this.least));
    v.store(this.least, least);
    return v.affine(v.min(least, v.load(this.lastLeast)), floorBias, 0);
  }

  private gains(v: Vectors, power: Vector, echoPower: Vector, floor: Vector, misalignment: Vector): Vector {
    const { settings } = this;
    const memory = smoothingFactor(settings.remainderDecaySeconds, this.hopSeconds);
    const envelope = v.max(echoPower, v.affine(v.load(this.envelope), memory, TINY));
    v.store(this.envelope, envelope);
    const remainder = v.affine(
      v.mul(envelope, this.bands.spread(v, v.affine(misalignment, 1, settings.leak))),
      settings.overestimation,
      TINY,
    );
    const surplus = v.max(v.sub(power, remainder), v.fill(this.width, 0));
    const near = v.add(v.mix(v.load(this.kept), settings.dd, surplus, 1 - settings.dd), v.fill(this.width, 0));
    const wiener = v.div(near, v.add(near, remainder));
    const gains = v.clamp(v.max(wiener, v.sqrt(v.div(floor, v.add(floor, remainder)))), 0, 1);
    v.store(this.kept, v.mul(v.mul(wiener, wiener), power));
    return gains;
  }
}
