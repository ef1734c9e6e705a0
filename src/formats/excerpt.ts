import type { Block } from '../dsp/audio.ts';
import type { AudioStream } from './audio-stream.ts';

/** A stretch of a recording, in seconds from its beginning. */
export interface Stretch {
  /** By default, the beginning. */
  start?: number;
  /** By default, or if the recording is shorter, its end. */
  end?: number;
}

export function checkStretch({ start = 0, end = Infinity }: Stretch): void {
  if (Number.isFinite(start) && start >= 0 && typeof end === 'number' && end > start) return;
  throw new RangeError(`Expected a start from 0 s on and a later end, but got ${start} and ${end}.`);
}

/** Only a stretch of a stream, which may be an excerpt already. Nothing after the stretch is read. */
export function excerpt<Stream extends AudioStream>(stream: Stream, { start, end }: Stretch): Stream {
  if (!start && end === undefined) return stream;
  const { sampleRate, frameCount, startSeconds = 0 } = stream;
  const offset = Math.round(startSeconds * sampleRate);
  const first = Math.max(offset, Math.round((start ?? 0) * sampleRate));
  const last = Math.max(first, Math.round((end ?? Infinity) * sampleRate));

  async function* blocks(): AsyncGenerator<Block> {
    let position = offset;
    for await (const block of stream.blocks) {
      const [from, to] = [Math.max(0, first - position), last - position];
      position += block[0].length;
      if (position > first) yield block.map((samples) => samples.subarray(from, to));
      if (position >= last) return;
    }
    // An excerpt of an excerpt may be empty without the user's having made a mistake.
    if (position > first || first === offset || stream.startSeconds !== undefined) return;
    throw new RangeError(`The recording ends at ${(position / sampleRate).toFixed(3)} s; choose an earlier start.`);
  }

  return {
    ...stream,
    startSeconds: first / sampleRate,
    frameCount: frameCount && Math.max(0, Math.min(offset + frameCount, last) - first),
    blocks: blocks(),
  };
}
