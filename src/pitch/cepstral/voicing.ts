import { powerToDb } from '../../dsp/decibels.ts';
import { PITCH_HOP_SECONDS } from '../track.ts';

/** A frame is voiced from this confidence on. It is under a half because a voiced frame's guess can be wrong too. */
export const VOICED_CONFIDENCE = 0.4;

/** Log odds of a right guess: a logistic regression over clean, noisy and echoing speech, and plain noise. */
const ODDS = { offset: -3, prominence: 0.72, steadiness: 2.3, perQuietDb: -0.22 };
/** A peak's prominence is its height over this many times the cepstrum's RMS. */
const BACKGROUND_FACTOR = 2;
/** A larger step of the pitch between frames is a jump. */
const STEADY_RATIO = 1.06;
const STEADINESS_SMOOTHING = 0.6;
/** Frames count as quiet from this far under the loudest of the last seconds. */
const QUIET_DB = 15;
const FORGETTING_DB_PER_SECOND = 3;

/** Judges a cepstral peak by how far it stands out, how steady the pitch has been, and how loud the frame is. */
export class Voicing {
  private previousPitch = 0;
  private steadiness = 0;
  private loudestDb = Number.NEGATIVE_INFINITY;
  private frameOdds = 0;

  /** Takes a frame's chosen pitch, its power and the RMS of its cepstrum. */
  update(pitch: number, power: number, cepstrumRms: number): void {
    const isSteady = pitch < STEADY_RATIO * this.previousPitch && this.previousPitch < STEADY_RATIO * pitch;
    this.steadiness += (1 - STEADINESS_SMOOTHING) * (Number(isSteady) - this.steadiness);
    this.previousPitch = pitch;
    const levelDb = powerToDb(power);
    this.loudestDb = Math.max(levelDb, this.loudestDb - FORGETTING_DB_PER_SECOND * PITCH_HOP_SECONDS);
    const quietDb = Math.max(0, this.loudestDb - levelDb - QUIET_DB);
    this.frameOdds = ODDS.offset + ODDS.perQuietDb * quietDb - ODDS.prominence * BACKGROUND_FACTOR * cepstrumRms;
  }

  /** How likely a peak of this frame is the pitch. Only the chosen one is backed by the frames before. */
  confidence(height: number, isChosen: boolean): number {
    const odds = this.frameOdds + ODDS.prominence * height + (isChosen ? ODDS.steadiness * this.steadiness : 0);
    return 1 / (1 + Math.exp(-odds));
  }

  reset(): void {
    this.previousPitch = 0;
    this.steadiness = 0;
    this.loudestDb = Number.NEGATIVE_INFINITY;
  }
}
