import { allocateChannels, type Block } from '../dsp/audio.ts';
import { smoothingFactor } from '../dsp/stage.ts';
import { smoothingTaps } from '../dsp/windows.ts';
import { TINY, type Vector, type Vectors } from '../kernels/vectors.ts';
import { Bands } from './bands.ts';
import type { EchoGrid, EchoSettings } from './settings.ts';

const HOPS_PER_FRAME = 4;
/** A near talker is listened for below this. */
const VOICE_TOP_HZ = 4000;

/** One hop, as the filter leaves it. */
export interface FilteredHop {
  /** Each microphone without the echo's estimate. */
  errors: Block;
  /** Each channel of the playback, in time with its echo. */
  played: Block;
  /** In each band, the power of the echo that remains over the playback's; zeros where none is to be suppressed. */
  remainingGains: Float32Array;
}

/**
 * Turns down the echo that the filter leaves, as far as the steady noise, with one gain for all microphones. It is
 * severe while the loudspeaker sounds alone, and mild under a near talker. Its windows are asymmetric (Mauler and
 * Martin 2007): it sees four hops, and lags by one.
 */
export class Suppressor {
  private readonly settings: EchoSettings;
  private readonly grid: EchoGrid;
  private readonly fftSize: number;
  private readonly width: number;
  private readonly bands: Bands;
  private readonly analysis: Float32Array;
  private readonly synthesis: Float32Array;
  private readonly taps = smoothingTaps(1);
  /** The last frame of each microphone and of each channel of the playback. */
  private readonly errors: Float32Array[];
  private readonly played: Float32Array[];
  /** What the last frame takes off the next hop. */
  private readonly overlaps: Float32Array[];
  private readonly output: Float32Array[];
  /** Powers in each bin: the playback's as it dies away, the near talker's, and the error's with its minima. */
  private readonly envelope: Float32Array;
  private readonly near: Float32Array;
  private readonly smoothed: Float32Array;
  private readonly least: Float32Array;
  private readonly lastLeast: Float32Array;
  private frameCount = 0;
  /** 1 while a near talker is heard, and falling to 0 after that. */
  private presence = 0;

  constructor(settings: EchoSettings, grid: EchoGrid, channelCount: number, playbackCount: number) {
    const { hop, sampleRate } = grid;
    const fftSize = HOPS_PER_FRAME * hop;
    this.settings = settings;
    this.grid = grid;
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
    this.played = allocateChannels(playbackCount, fftSize);
    this.overlaps = allocateChannels(channelCount, hop);
    this.output = allocateChannels(channelCount, hop);
    [this.envelope, this.near, this.smoothed, this.least, this.lastLeast] = allocateChannels(5, this.width);
    this.lastLeast.fill(1 / TINY);
  }

  /** Takes a hop, and gives the one before it. */
  suppress(v: Vectors, { errors, played, remainingGains }: FilteredHop): Block {
    const { fftSize, width } = this;
    const { hop } = this.grid;
    const spectra = this.slide(v, this.errors, errors);
    const power = v.affine(v.norms(spectra, width), 1, TINY);
    const floor = this.noiseFloor(v, power);
    const remainder = this.remainder(v, v.norms(this.slide(v, this.played, played), width), remainingGains);
    const taken = remainder && v.scaleBins(spectra, v.affine(this.gains(v, power, remainder, floor), -1, 1), width);

    const synthesis = v.load(this.synthesis);
    for (const [channel, output] of this.output.entries()) {
      const frame = taken ? v.inverseFft(v.slice(taken, 2 * width * channel, 2 * width)) : v.fill(fftSize, 0);
      const part = v.mul(v.slice(frame, fftSize - 2 * hop, 2 * hop), synthesis);
      const before = v.slice(v.load(this.errors[channel]), fftSize - 2 * hop, hop);
      // Later stages know a channel that is left out by its exact zeros.
      const isSilent = v.dot(before, before) === 0;
      v.store(output, isSilent ? before : v.sub(before, v.add(v.load(this.overlaps[channel]), v.slice(part, 0, hop))));
      v.store(this.overlaps[channel], v.slice(part, hop, hop));
      v.release(frame);
    }
    return this.output;
  }

  /** Moves each frame on by a hop, and gives their spectra. */
  private slide(v: Vectors, frames: Float32Array[], latest: Block): Vector {
    const { fftSize, width } = this;
    const spectra = v.allocate(2 * width * frames.length);
    const analysis = v.load(this.analysis);
    for (const [channel, frame] of frames.entries()) {
      frame.copyWithin(0, this.grid.hop).set(latest[channel], fftSize - this.grid.hop);
      v.place(spectra, 2 * width * channel, v.fft(v.mul(v.load(frame), analysis), fftSize));
    }
    v.release(analysis);
    return spectra;
  }

  private noiseFloor(v: Vectors, power: Vector): Vector {
    const { floorSmoothingSeconds, floorSeconds, floorBias } = this.settings;
    const { hopSeconds } = this.grid;
    const rate = Math.max(1 / ++this.frameCount, 1 - smoothingFactor(floorSmoothingSeconds, hopSeconds));
    const smoothed = v.mix(v.load(this.smoothed), 1 - rate, v.smooth(power, v.load(this.taps)), rate);
    v.store(this.smoothed, smoothed);
    const isNewStretch = this.frameCount % Math.round(floorSeconds / hopSeconds) === 0;
    if (isNewStretch) this.lastLeast.set(this.least);
    const least =
      isNewStretch || this.frameCount <= 2 * HOPS_PER_FRAME ? smoothed : v.min(smoothed, v.load(this.least));
    v.store(this.least, least);
    return v.affine(v.min(least, v.load(this.lastLeast)), floorBias, 0);
  }

  /** The power of the echo that remains in each bin, if any is to be suppressed. */
  private remainder(v: Vectors, playedPower: Vector, remainingGains: Float32Array): Vector | undefined {
    const memory = smoothingFactor(this.settings.remainderSeconds, this.grid.hopSeconds);
    const envelope = v.mix(v.load(this.envelope), memory, v.affine(playedPower, 1, TINY), 1 - memory);
    v.store(this.envelope, envelope);
    const gains = v.load(remainingGains);
    return v.maximum(gains) > 0 ? v.affine(v.mul(envelope, this.bands.spread(v, gains)), 1, TINY) : undefined;
  }

  private gains(v: Vectors, power: Vector, remainder: Vector, floor: Vector): Vector {
    const { aloneFactor, doubleTalkFactor, decisionWeight } = this.settings;
    this.listen(v, v.div(power, v.mix(remainder, this.settings.nearMargin, floor, 1)));
    const echo = v.affine(remainder, aloneFactor * (doubleTalkFactor / aloneFactor) ** Math.min(1, this.presence), 0);
    const surplus = v.clamp(v.sub(power, echo), 0, 1 / TINY);
    const near = v.mix(v.load(this.near), decisionWeight, surplus, 1 - decisionWeight);
    const wiener = v.div(near, v.add(near, echo));
    v.store(this.near, v.mul(v.mul(wiener, wiener), power));
    const toFloor = v.sqrt(v.div(floor, v.min(v.add(floor, echo), v.max(floor, v.max(power, v.load(this.smoothed))))));
    return v.max(wiener, toFloor);
  }

  /** Takes each bin's power over that of the echo and the noise, and tests for more by its likelihood (Sohn et al. 1999). */
  private listen(v: Vectors, ratios: Vector): void {
    const { nearEvidence, nearHoldSeconds } = this.settings;
    const { sampleRate, hopSeconds } = this.grid;
    const count = Math.floor((VOICE_TOP_HZ * this.fftSize) / sampleRate);
    const raised = v.clamp(v.slice(ratios, 1, count), 1, 100);
    const evidence = v.sum(v.sub(raised, v.log(raised))) / count - 1;
    this.presence = evidence > nearEvidence ? 2 : Math.max(0, this.presence - hopSeconds / nearHoldSeconds);
  }
}
