import { checkChoice } from '../dsp/choices.ts';
import { checkOptions, type OptionNames } from '../dsp/options.ts';
import {
  allocateFrame,
  CANDIDATE_COUNT,
  PITCH_HOP_SECONDS,
  type PitchContour,
  type PitchTrack,
} from '../pitch/track.ts';
import { HERTZ_DECIMALS, type TrackNotes } from './track-layout.ts';
import { TRACK_FORMATS, type TrackFormat, TrackWriter } from './track-writer.ts';

/** How to set out a track. */
export interface TrackOptions extends Pick<TrackNotes, 'settings'> {
  /** `csv` by default. */
  format?: TrackFormat;
  /** The recording's length in seconds, which Praat's files state. By default, to the end of the last frame. */
  duration?: number;
}

export const TRACK_OPTION_NAMES: OptionNames<TrackOptions> = { format: true, duration: true, settings: true };

/** A track as a file's text. A plain contour, which may have any times, becomes a CSV of `time` and `f0`. */
export function formatTrack(track: PitchTrack | PitchContour, options: TrackOptions = {}): string {
  checkOptions('formatTrack', options, TRACK_OPTION_NAMES);
  const { format = 'csv', settings, duration = track.time.length * PITCH_HOP_SECONDS } = options;
  checkChoice('format', Object.keys(TRACK_FORMATS), format);
  if (!('candidates' in track)) {
    if (format !== 'csv') throw new TypeError(`A contour of time and f0 can be written as csv only, not as ${format}.`);
    return formatContour(track);
  }
  const writer = new TrackWriter(format, { settings });
  const frame = allocateFrame();
  track.time.forEach((time, index) => {
    frame.time = time;
    for (const name of ['f0', 'confidence', 'guess'] as const) frame[name] = track[name][index];
    for (const name of ['candidates', 'strengths'] as const) {
      frame[name] = track[name].subarray(index * CANDIDATE_COUNT, (index + 1) * CANDIDATE_COUNT);
    }
    writer.add(frame);
  });
  return writer.finish(duration).reduce((text, bytes) => text + new TextDecoder().decode(bytes), '');
}

function formatContour({ time, f0 }: PitchContour): string {
  const hertz = (index: number) => (f0[index] > 0 ? f0[index].toFixed(HERTZ_DECIMALS) : '');
  return `time,f0\n${Array.from(time, (seconds, index) => `${Number(seconds.toFixed(6))},${hertz(index)}\n`).join('')}`;
}
