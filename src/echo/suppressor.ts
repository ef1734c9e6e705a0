import { allocateChannels, type Block } from '../dsp/audio.ts';
import { minimumPhaseTaps } from '../dsp/fir.ts';
import { smoothingFactor } from '../dsp/stage.ts';
import { smoothingTaps } from '../dsp/windows.ts';
import { TINY, type Vector, type Vectors } from '../kernels/vectors.ts';
import { Bands } from './bands.ts';
import type { EchoGrid, EchoSettings, Piece } from './settings.ts';
import { keepSilence, SILENT_RUN } from './silence.ts';

const HOPS_PER_FRAME = 4;
/** The share of a hop in which one filter gives way to the next. */
const FADE_SHARE = 1 / 4;
const LEAST_GAIN = 1e-3;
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
 * severe while the loudspeaker sounds alone, and mild under a near talker. The gains are those of a short filter of
 * minimum phase, so it has no latency.
 */
export class Suppressor {
  private readonly settings: EchoSettings;
  private readonly grid: EchoGrid;
  private readonly fftSize: number;
  private readonly width: number;
  private readonly bands: Bands;
  private readonly analysis: Float32Array;
  private readonly fade: Float32Array;
  private readonly taps = smoothingTaps(1);
  /** The filter is as long as a hop, and can follow no finer detail than these leave. */
  private readonly gainTaps = smoothingTaps(HOPS_PER_FRAME / 2);
  /** The last frame of each microphone and of each channel of the playback. */
  private readonly errors: Float32Array[];
  private readonly played: Float32Array[];
  /** The last hop that was filtered and the one in hand, for each microphone. */
  private readonly inputs: Float32Array[];
  private readonly output: Float32Array[];
  /** The filter's taps, and those from which it fades at the hop's start. Each is a unit impulse while nothing is suppressed. */
  private readonly filter: Float32Array;
  private readonly lastFilter: Float32Array;
  private idleHops = Number.POSITIVE_INFINITY;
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
    // The window leans towards the newest samples.
    const rise = fftSize - hop / 2;
    this.analysis = new Float32Array(fftSize).map((_, n) =>
      Math.sin((Math.PI / 2) * (n < rise ? n / rise : (fftSize - n) / (fftSize - rise))),
    );
    this.fade = new Float32Array(FADE_SHARE * hop).map(
      (_, n, { length }) => Math.cos((Math.PI * n) / (2 * length)) ** 2,
    );
    this.errors = allocateChannels(channelCount, fftSize);
    this.played = allocateChannels(playbackCount, fftSize);
    this.inputs = allocateChannels(channelCount, 2 * hop);
    [this.filter, this.lastFilter] = allocateChannels(2, hop).map((taps) => taps.fill(1, -1));
    this.output = allocateChannels(channelCount, hop);
    [this.envelope, this.near, this.smoothed, this.least, this.lastLeast] = allocateChannels(5, this.width);
    this.lastLeast.fill(1 / TINY);
  }

  /** Takes a whole hop, and sets the filter for the next that is suppressed. */
  analyse(v: Vectors, { errors, played, remainingGains }: FilteredHop): void {
    const { fftSize, width, filter } = this;
    const power = v.affine(this.slide(v, this.errors, errors), 1, TINY);
    const floor = this.noiseFloor(v, power);
    const remainder = this.remainder(v, this.slide(v, this.played, played), remainingGains);
    this.lastFilter.set(filter);
    this.idleHops = remainder === undefined ? this.idleHops + 1 : 0;
    if (remainder === undefined) {
      filter.fill(0).fill(1, -1);
      return;
    }
    const gains = v.smooth(v.slice(this.gains(v, power, remainder, floor), 0, fftSize / 2 + 1), v.load(this.gainTaps));
    v.store(filter, minimumPhaseTaps(v, v.clamp(v.slice(gains, 0, width), LEAST_GAIN, 1), fftSize, filter.length));
  }

  /** Filters the next piece of the errors, which lies in these arrays of its hop. */
  suppress(v: Vectors, errors: Block, { from, count }: Piece): Block {
    const { hop } = this.grid;
    const fading = Math.min(count, this.fade.length - from);
    return this.inputs.map((input, channel) => {
      if (from === 0) input.copyWithin(0, hop);
      input.set(errors[channel], hop);
      if (this.idleHops > 1) return input.subarray(hop + from, hop + from + count);
      const samples = v.load(input);
      const filtered = (taps: Vector, length: number) => v.convolve(v.slice(samples, from + 1, length + hop - 1), taps);
      const taps = v.load(this.filter);
      let result = filtered(taps, count);
      if (fading > 0) {
        const difference = filtered(v.sub(v.load(this.lastFilter), taps), fading);
        result = v.add(result, v.slice(v.mul(difference, v.slice(v.load(this.fade), from, fading)), 0, count));
      }
      const output = this.output[channel].subarray(0, count);
      v.store(output, keepSilence(v, result, v.slice(samples, hop + from + 1 - SILENT_RUN, count + SILENT_RUN - 1)));
      v.release(samples);
      return output;
    });
  }

  /** Moves each frame on by a hop, and gives their summed power. */
  private slide(v: Vectors, frames: Float32Array[], latest: Block): Vector {
    const { fftSize, width } = this;
    const spectra = v.allocate(2 * width * frames.length);
    const analysis = v.load(this.analysis);
    for (const [channel, frame] of frames.entries()) {
      frame.copyWithin(0, this.grid.hop).set(latest[channel], fftSize - this.grid.hop);
      v.place(spectra, 2 * width * channel, v.fft(v.mul(v.load(frame), analysis), fftSize));
    }
    v.release(analysis);
    return v.norms(spectra, width);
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
