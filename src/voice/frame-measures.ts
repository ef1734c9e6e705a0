import type { Block, StreamFormat } from '../dsp/audio.ts';
import { dbToPower, powerToDb } from '../dsp/decibels.ts';
import { vectors } from '../kernels/vectors.ts';
import { type Excerpt, gaussianWindow } from './excerpt.ts';
import { harmonicityDb } from './harmonicity.ts';
import { VOICE_SETTINGS } from './settings.ts';

/** Praat's window for intensity at its standard "Minimum pitch" of 100 Hz. */
const INTENSITY_SECONDS = 0.064;
/** More than any window reaches to one side of its frame. */
const REACH_SECONDS = 0.1;
/** Praat takes a strength of 0 for −150 dB, which one frame would drag a whole mean down by. This is −20 dB. */
const LEAST_AUTOCORRELATION = 0.01;

/**
 * Measures a stream as it was recorded, at the times of its pitch frames, which come later. Several channels count by
 * their power, as in Praat.
 */
export class FrameMeasures {
  private readonly sampleRate: number;
  private readonly periodSeconds: number;
  private readonly window: Float32Array;
  private channels: Float32Array[];
  /** The stream's samples from `first` up to `end` are held, and those before `needed` may go. */
  private first = 0;
  private end = 0;
  private needed = 0;

  /** `fmin` is the lowest pitch, one period of which is the autocorrelation's window. */
  constructor({ sampleRate, channelCount }: StreamFormat, fmin: number) {
    this.sampleRate = sampleRate;
    this.periodSeconds = 1 / fmin;
    this.window = gaussianWindow(Math.round(INTENSITY_SECONDS * sampleRate));
    this.channels = Array.from({ length: channelCount }, () => new Float32Array(0));
  }

  push(block: Block): void {
    const count = block[0].length;
    if (this.end + count - this.first > this.channels[0].length) {
      const room = 2 * (this.end + count - this.needed);
      this.channels = this.channels.map((samples) => {
        const target = room > samples.length ? new Float32Array(room) : samples;
        target.set(samples.subarray(this.needed - this.first, this.end - this.first));
        return target;
      });
      this.first = this.needed;
    }
    for (const [channel, samples] of block.entries()) this.channels[channel].set(samples, this.end - this.first);
    this.end += count;
  }

  /** No frame before this time will be asked for. */
  moveTo(time: number): void {
    this.needed = Math.max(this.needed, Math.min(this.end, Math.floor((time - REACH_SECONDS) * this.sampleRate)));
  }

  /** In decibels, with full scale taken as 1 Pa. NaN in digital silence. */
  intensityDb(time: number): number {
    const power = this.powersAt(time).reduce((sum, value) => sum + value) / this.channels.length;
    return power > 0 ? powerToDb(power / VOICE_SETTINGS.referencePressure ** 2) : NaN;
  }

  /** The normalised autocorrelation of the whole band at each pitch: the share of the power that repeats (Boersma 1993). */
  autocorrelations(time: number, pitches: ArrayLike<number>): number[] {
    const powers = this.powersAt(time);
    const total = powers.reduce((sum, value) => sum + value);
    return Array.from(pitches, (f0) => {
      if (!(f0 > 0)) return 0;
      const repeating = powers.reduce(
        (sum, power, channel) => sum + power * this.autocorrelation(channel, time, f0),
        0,
      );
      return Math.max(LEAST_AUTOCORRELATION, repeating / total || 0);
    });
  }

  /** At the recording's ends the window moves inwards. */
  private autocorrelation(channel: number, time: number, f0: number): number {
    const { sampleRate, periodSeconds } = this;
    const settings = VOICE_SETTINGS.harmonicity;
    const excerpt: Excerpt = { samples: this.held(channel), sampleRate, start: this.first / sampleRate };
    const margin = (periodSeconds + 1 / f0) / 2 + (settings.periodRatio - 1) / f0 + (settings.reach + 3) / sampleRate;
    const centre = Math.max(margin, Math.min(this.end / sampleRate - margin, time));
    const ratio = dbToPower(harmonicityDb(excerpt, centre, f0, periodSeconds, settings));
    return ratio / (1 + ratio) || 0;
  }

  /** Each channel's power about its mean, under as much of the window as lies within the recording. */
  private powersAt(time: number): number[] {
    const start = Math.round(time * this.sampleRate - (this.window.length - 1) / 2) - this.first;
    const [from, to] = [Math.max(0, start), Math.min(this.end - this.first, start + this.window.length)];
    if (to <= from) return [0];
    const v = vectors();
    const window = v.load(this.window.subarray(from - start, to - start));
    return this.channels.map((samples) => {
      const raw = v.load(samples.subarray(from, to));
      const centred = v.affine(raw, 1, -v.sum(raw) / (to - from));
      return v.dot(v.mul(centred, centred), window) / v.sum(window);
    });
  }

  private held(channel: number): Float32Array {
    return this.channels[channel].subarray(0, this.end - this.first);
  }
}
