import type { StreamFormat } from '../../src/dsp/audio.ts';
import type { AudioStream, Warn } from '../../src/formats/audio-stream.ts';
import type { Target } from '../../src/node/output.ts';
import type { ReadOptions } from '../../src/node/read-audio.ts';
import type { InputOptions } from '../../src/pipeline/input.ts';
import type { RecordingReport } from '../report/index.ts';

/** All that decides a result, as plain data: it goes to a worker, and a rerun compares it. */
export interface Job extends Pick<ReadOptions, 'raw' | 'start' | 'end'> {
  /** Its name in `kinds.ts`. */
  command: string;
  options: Pick<InputOptions, 'array' | 'channels' | 'playbackChannels'>;
  /** The path of what a loudspeaker played. */
  playback?: string;
}

/** What a job is told about the recording at hand. */
export interface JobContext {
  /** The recording's path. */
  name: string;
  onWarning: Warn;
  /** The result is rows that carry the name, with no header. */
  inLongTable?: boolean;
  /** No other recording is being worked on. */
  hasSpareCore?: boolean;
  /** Its times count from the first sample that is read. */
  report?: RecordingReport;
}

/** What a command supplies in order to run on one recording, a live stream or a batch. */
export interface JobKind<Own extends Job = Job> {
  /** Streams one recording into its result. */
  run(job: Own, audio: AudioStream, target: Target, context: JobContext): Promise<void>;
  /** Throws if the settings cannot serve even a recording of this format, which suits their channels. */
  check(job: Own, format: StreamFormat): void;
  /** The extension of a recording's result in a batch's folder. */
  extensionFor(job: Own, input: string): string;
  /** The first line of one table for many recordings, if the results can share one. */
  longTableHead?(job: Own): string | undefined;
  /** Further files that a recording's result is made from. No output replaces one, and a change to one is a new job. */
  companionsOf?(job: Own, input: string): string[];
}
