import type { Audio, Block } from '../../src/dsp/audio.ts';
import type { Recording } from '../speed/recordings.ts';

/** Something that users call, on one kind of recording. */
export interface Door {
  name: string;
  recording: Recording;
  /** Does what is not to be timed, and gives what is. */
  open(audio: Audio, scratch: string): Work | Promise<Work>;
}

export type Work = () => unknown;

const SECONDS = 6;
const QUANTUM = 128;

export function recordingOf(channelCount: number, sampleRate = 16_000, rt60?: number): Recording {
  return { channelCount, sampleRate, rt60, seconds: channelCount > 16 ? SECONDS / 2 : SECONDS };
}

/** The recording in blocks as long as Web Audio's. */
export function quanta({ channels }: Audio): Block[] {
  return Array.from({ length: Math.ceil(channels[0].length / QUANTUM) }, (_, index) =>
    channels.map((samples) => samples.subarray(index * QUANTUM, (index + 1) * QUANTUM)),
  );
}
