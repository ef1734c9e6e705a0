import type { Block, StreamFormat } from '../dsp/audio.ts';
import type { PitchFrame } from '../pitch/track.ts';
import { FrameMeasures } from '../voice/frame-measures.ts';
import { VOICE_SETTINGS } from '../voice/settings.ts';
import type { LocatedFrame, TrackColumn } from './track-layout.ts';
import type { TrackFormat } from './track-writer.ts';

/** Adds to a tracker's frames what their file needs besides, most of which is measured in the recording. */
export class TrackExtras {
  private readonly wantsIntensity: boolean;
  private readonly wantsAutocorrelations: boolean;
  private readonly measures?: FrameMeasures;

  /** `sound` is the format of the blocks that will be pushed, if there are any, and the lowest pitch in them. */
  constructor(format: TrackFormat, columns: readonly TrackColumn[], sound?: StreamFormat & { fmin: number }) {
    this.wantsIntensity = columns.includes('intensity');
    this.wantsAutocorrelations = format === 'pitch';
    if (this.wantsIntensity && !sound) throw new TypeError('Intensity is measured in the recording; give it as audio.');
    if (sound && (this.wantsIntensity || this.wantsAutocorrelations))
      this.measures = new FrameMeasures(sound, sound.fmin);
  }

  /** Takes the recording, ahead of its frames. */
  push(block: Block): void {
    this.measures?.push(block);
  }

  complete(frame: PitchFrame): LocatedFrame {
    const { time, f0, confidence, guess, candidates, strengths, talker } = frame;
    this.measures?.moveTo(time);
    return {
      time,
      f0,
      confidence,
      guess,
      candidates,
      strengths,
      talker,
      semitones: f0 > 0 ? 12 * Math.log2(f0 / VOICE_SETTINGS.referenceHz) : NaN,
      intensity: this.wantsIntensity ? this.measures?.intensityDb(time) : undefined,
      autocorrelations: this.wantsAutocorrelations ? this.measures?.autocorrelations(time, candidates) : undefined,
      azimuthDeg: undefined,
    };
  }
}
