import { loop } from '../signals.ts';
import type { Timing } from './scene.ts';

/** A stretch of the scene in which a source sounds. At a time t it is t + `offset` seconds into its sound. */
export interface Part {
  start: number;
  end: number;
  offset: number;
}

const FADE_SECONDS = 0.02;

/** The given turns, each going on where the last left off; without any, all the time from `start` on. */
export function givenParts({ start = 0, turns }: Timing): Part[] {
  // A sound that is there from the beginning does not fade in.
  if (!turns) return [{ start: start || -Infinity, end: Infinity, offset: -start }];
  let used = 0;
  return turns.map(([start, end]) => {
    used += end - start;
    return { start, end, offset: used - end };
  });
}

/** 1 within a part, 0 outside, and a short fade between. */
export function presenceAt({ start, end }: Part, time: number): number {
  return Math.max(0, Math.min(1, (time - start) / FADE_SECONDS, (end - time) / FADE_SECONDS));
}

/** `length` samples in which the sound, repeated if need be, fills the parts. */
export function splice(sound: Float32Array, parts: readonly Part[], sampleRate: number, length: number): Float32Array {
  const spliced = new Float32Array(length);
  for (const part of parts) {
    const [first, end] = [part.start, part.end].map((time) =>
      Math.min(Math.max(Math.ceil(time * sampleRate), 0), length),
    );
    const piece = loop(sound, Math.max(first + Math.round(part.offset * sampleRate), 0), end - first);
    for (let at = first; at < end; at++) spliced[at] = piece[at - first] * presenceAt(part, at / sampleRate);
  }
  return spliced;
}
