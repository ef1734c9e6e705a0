import { type AudioInput, toAudio } from '../dsp/audio.ts';
import { checkChoice } from '../dsp/choices.ts';
import { checkOptions, type OptionNames } from '../dsp/options.ts';
import {
  allocateFrame,
  CANDIDATE_COUNT,
  PITCH_HOP_SECONDS,
  type PitchContour,
  type PitchTrack,
} from '../pitch/track.ts';
import { TrackExtras } from './track-extras.ts';
import { HERTZ_DECIMALS, type TrackNotes } from './track-layout.ts';
import { TRACK_FORMATS, type TrackFormat, TrackWriter } from './track-writer.ts';

/** How to set out a track. */
export interface TrackOptions extends Pick<TrackNotes, 'settings' | 'columns'> {
  /** The recording that was tracked. Intensity needs it, and so do the strengths in a Pitch, which are else 0. */
  audio?: AudioInput;
  /** `csv` by default. */
  format?: TrackFormat;
  /** The recording's length in seconds, which Praat's files state. By default, to the end of the last frame. */
  duration?: number;
}

const USUAL_FMIN = 60;

export const TRACK_OPTION_NAMES: OptionNames<TrackOptions> = {
  format: true,
  duration: true,
  settings: true,
  columns: true,
  audio: true,
};

/** A track as a file's text. A plain contour, which may have any times, becomes a CSV of `time` and `f0`. */
export function formatTrack(track: PitchTrack | PitchContour, options: TrackOptions = {}): string {
  checkOptions('formatTrack', options, TRACK_OPTION_NAMES);
  const { format = 'csv', settings, columns = [], duration = track.time.length * PITCH_HOP_SECONDS } = options;
  checkChoice('format', Object.keys(TRACK_FORMATS), format);
  if (!('candidates' in track)) {
    if (format !== 'csv' || columns.length > 0)
      throw new TypeError('A contour can be written only as a csv of time and f0; give a whole track.');
    return formatContour(track);
  }
  const writer = new TrackWriter(format, { settings, columns });
  const audio = options.audio && toAudio(options.audio);
  const fmin = track.f0.reduce((lowest, f0) => Math.min(lowest, f0 || lowest), USUAL_FMIN);
  const extras = new TrackExtras(format, columns, audio && { ...audio, channelCount: audio.channels.length, fmin });
  if (audio) extras.push(audio.channels);
  const frame = allocateFrame();
  track.time.forEach((time, index) => {
    frame.time = time;
    frame.talker = track.talker?.[index] ?? 0;
    for (const name of ['f0', 'confidence', 'guess'] as const) frame[name] = track[name][index];
    for (const name of ['candidates', 'strengths'] as const) {
      frame[name] = track[name].subarray(index * CANDIDATE_COUNT, (index + 1) * CANDIDATE_COUNT);
    }
    writer.add(extras.complete(frame));
  });
  return writer.finish(duration).reduce((text, bytes) => text + new TextDecoder().decode(bytes), '');
}

/** A negative pitch, which marks a reference's uncertain frames, is kept. */
function formatContour({ time, f0 }: PitchContour): string {
  const hertz = (index: number) => (f0[index] ? f0[index].toFixed(HERTZ_DECIMALS) : '');
  return `time,f0\n${Array.from(time, (seconds, index) => `${Number(seconds.toFixed(6))},${hertz(index)}\n`).join('')}`;
}
