import type { Block, StreamFormat } from '../dsp/audio.ts';
import { powerToDb } from '../dsp/decibels.ts';
import { SampleQueue } from '../dsp/sample-queue.ts';
import { vectors } from '../kernels/vectors.ts';
import { gaussianWindow } from './excerpt.ts';
import { periodicity } from './harmonicity.ts';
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
  private readonly channelCount: number;
  private readonly sound: SampleQueue;
  private readonly scratch: Float32Array;

  /** `fmin` is the lowest pitch, one period of which is the autocorrelation's window. */
  constructor({ sampleRate, channelCount }: StreamFormat, fmin: number) {
    this.sampleRate = sampleRate;
    this.periodSeconds = 1 / fmin;
    this.window = gaussianWindow(Math.round(INTENSITY_SECONDS * sampleRate));
    this.channelCount = channelCount;
    this.sound = new SampleQueue(channelCount, sampleRate);
    this.scratch = new Float32Array(Math.ceil(2 * REACH_SECONDS * sampleRate));
  }

  push(block: Block): void {
    this.sound.add(block);
  }

  /** No frame before this time will be asked for. */
  moveTo(time: number): void {
    this.sound.discard(Math.floor((time - REACH_SECONDS) * this.sampleRate));
  }

  /** In decibels, with full scale taken as 1 Pa. NaN in digital silence. */
  intensityDb(time: number): number {
    const power = this.powersAt(time).reduce((sum, value) => sum + value) / this.channelCount;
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
    const { sampleRate, periodSeconds, sound } = this;
    const settings = VOICE_SETTINGS.harmonicity;
    const reach = Math.ceil((periodSeconds / 2 + (settings.periodRatio - 0.5) / f0) * sampleRate) + settings.reach + 2;
    const centre = Math.max(reach, Math.min(sound.end - reach, Math.round(time * sampleRate)));
    const samples = this.scratch.subarray(0, 2 * reach);
    const v = vectors();
    v.store(samples, sound.load(v, channel, centre - reach, samples.length));
    return periodicity({ samples, sampleRate, start: 0 }, reach / sampleRate, f0, periodSeconds, settings) || 0;
  }

  /** Each channel's power about its mean, under as much of the window as lies within the recording. */
  private powersAt(time: number): number[] {
    const start = Math.round(time * this.sampleRate - (this.window.length - 1) / 2);
    const [from, to] = [Math.max(0, start), Math.min(this.sound.end, start + this.window.length)];
    if (to <= from) return [0];
    const v = vectors();
    const window = v.load(this.window.subarray(from - start, to - start));
    return Array.from({ length: this.channelCount }, (_, channel) => {
      const raw = this.sound.load(v, channel, from, to - from);
      const centred = v.affine(raw, 1, -v.sum(raw) / (to - from));
      return v.dot(v.mul(centred, centred), window) / v.sum(window);
    });
  }
}
