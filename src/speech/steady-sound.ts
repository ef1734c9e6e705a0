import { smoothingFactor } from '../dsp/stage.ts';
import { Kept, TINY, type Vector, type Vectors } from '../kernels/vectors.ts';
import { type SpeechFrame, VERDICT } from './frame.ts';
import { BAND_COUNT, SETTINGS } from './grid.ts';

export const STEADY_SOUND_SETTINGS = {
  /** Other sound is in the foreground when all bands have this many times the power of their floors. */
  foregroundRatio: 3,
  /** It must have been so for this share of the last seconds, which a click in a vowel is not. */
  foregroundShare: 0.25,
  foregroundSeconds: 1,
  /** A band rests on its floor within this ratio. */
  restingRatio: 1.5,
  /** A tone stays within this ratio of its floor. */
  toneRatio: 2.5,
  /** A low buzz beats with the frames, and strays further. So does faint speech in noise, but the network keeps less of that frame. */
  buzzRatio: 6,
  buzzShare: 0.2,
  /** Of what the network took for speech in a frame of hum, less than the first lies above the tones, and over the second on them. */
  leastSpeechShare: 0.1,
  leastHumShare: 0.7,
};

const RULED_OUT = -10;

/**
 * Tells hum from a note, which the network cannot, since they sound alike: what has carried on under other sound is
 * background, for as long as it lasts.
 */
export class SteadySound {
  /** Each band's power in the background. */
  readonly background = new Kept(BAND_COUNT);
  private readonly kept = smoothingFactor(STEADY_SOUND_SETTINGS.foregroundSeconds, SETTINGS.hopSeconds);
  private foregroundShare = 0;

  /** Takes each band's smoothed power and its floor. */
  hear(v: Vectors, power: Vector, floor: Vector): void {
    const { foregroundRatio, foregroundShare, restingRatio } = STEADY_SOUND_SETTINGS;
    const hasForeground = v.sum(power) > foregroundRatio * v.sum(floor);
    this.foregroundShare = this.kept * this.foregroundShare + (1 - this.kept) * Number(hasForeground);
    let background = v.min(v.recall(this.background), floor);
    if (hasForeground && this.foregroundShare > foregroundShare) {
      background = v.max(background, v.mul(floor, v.greater(v.affine(floor, restingRatio, 0), power)));
    }
    v.keep(this.background, background);
  }

  /** Rules speech out of a frame in which the network has found little but a background. */
  overrule(v: Vectors, frame: SpeechFrame, views: { power: Float32Array; background: Float32Array }): void {
    const { toneRatio, leastSpeechShare, leastHumShare, buzzRatio, buzzShare } = STEADY_SOUND_SETTINGS;
    const power = v.load(views.power);
    // Offline, hum is known from before the first speech, since the latest background counts too.
    const background = v.max(v.load(views.background), v.recall(this.background));
    const mask = v.logistic(v.load(frame.maskLogits), 30);
    const speech = v.mul(v.mul(mask, mask), power);
    const spread = v.sum(speech) > buzzShare * v.sum(power) ? buzzRatio : toneRatio;
    const shareAbove = (ratio: number) =>
      v.dot(speech, v.greater(power, v.affine(background, ratio, 0))) / (v.sum(speech) + TINY);
    if (shareAbove(spread) > leastSpeechShare || shareAbove(1 / spread) < leastHumShare) return;
    frame.maskLogits.fill(RULED_OUT);
    for (const fact of [VERDICT.voiced, VERDICT.speech]) frame.verdict[fact] = Math.min(frame.verdict[fact], RULED_OUT);
  }

  reset(): void {
    this.background.fill(0);
    this.foregroundShare = 0;
  }
}
