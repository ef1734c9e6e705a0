import type { Block } from '../../src/dsp/audio.ts';
import type { AudioStream, Warn } from '../../src/formats/audio-stream.ts';
import { TrackWriter } from '../../src/formats/track-writer.ts';
import { withOutput } from '../../src/node/output.ts';
import { writeAudioStream } from '../../src/node/write-audio.ts';
import type { PitchFrame } from '../../src/pitch/track.ts';
import type { Sound } from '../report/sound.ts';

const BLOCK_LENGTH = 2 ** 16;

/** Writes one talker's sound and pitch track as they come. Each file appears whole or not at all. */
export class TalkerFiles {
  private readonly audio: Pipe<Block>;
  private readonly table: Pipe<Uint8Array>;
  private readonly track = new TrackWriter('csv');
  /** The talker's lane in a report. */
  private readonly shown?: Sound;
  private readonly startSeconds: number;
  /** Pieces that touch are gathered, so that they are written together. */
  private readonly waiting: { start: number; length: number; samples: Float32Array }[] = [];
  private written = 0;

  constructor(paths: { audio: string; pitch: string }, source: AudioStream, onWarning: Warn, shown?: Sound) {
    this.shown = shown;
    this.startSeconds = source.startSeconds ?? 0;
    this.audio = new Pipe((blocks) =>
      writeAudioStream(paths.audio, { ...source, channelCount: 1, blocks }, { onWarning }),
    );
    this.table = new Pipe((parts) =>
      withOutput(paths.pitch, async (output) => {
        for await (const bytes of parts) await output.write(bytes);
      }),
    );
  }

  addSamples(samples: Float32Array, start: number): void {
    let piece = this.waiting.at(-1);
    if (!piece || piece.start + piece.length !== start || piece.length + samples.length > piece.samples.length) {
      piece = { start, length: 0, samples: new Float32Array(Math.max(BLOCK_LENGTH / 8, samples.length)) };
      this.waiting.push(piece);
    }
    piece.samples.set(samples, piece.length);
    piece.length += samples.length;
  }

  addFrame(frame: PitchFrame): void {
    this.track.add({ ...frame, time: frame.time + this.startSeconds });
    this.shown?.addFrame(frame);
  }

  /** Writes what has been added. The silences are filled in, at the end up to `sampleCount`. */
  async write(sampleCount = 0): Promise<void> {
    const send = async (samples: Float32Array) => {
      this.shown?.push(samples);
      await this.audio.write([samples]);
      this.written += samples.length;
    };
    const fillTo = async (end: number) => {
      while (this.written < end) await send(new Float32Array(Math.min(BLOCK_LENGTH, end - this.written)));
    };
    for (const { start, length, samples } of this.waiting.splice(0)) {
      await fillTo(start);
      await send(samples.subarray(0, length));
    }
    await fillTo(sampleCount);
    const rows = this.track.take();
    if (rows.length > 0) await this.table.write(rows.slice());
  }

  async finish(): Promise<void> {
    await Promise.all([this.audio.end(), this.table.end()]);
  }

  /** Discards the files, unless they are finished. */
  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.allSettled([this.audio.abort(), this.table.abort()]);
  }
}

/** Feeds a function that reads a stream. A write waits for it to catch up, and fails if it has failed. */
class Pipe<Part> {
  private readonly writer: WritableStreamDefaultWriter<Part>;
  private readonly done: Promise<void>;

  constructor(read: (parts: AsyncIterable<Part>) => Promise<void>) {
    const { readable, writable } = new TransformStream<Part, Part>();
    this.writer = writable.getWriter();
    this.done = read(readable.values({ preventCancel: true }));
    this.done.catch((error) => readable.cancel(error).catch(() => {}));
  }

  write(part: Part): Promise<void> {
    return this.writer.write(part);
  }

  async end(): Promise<void> {
    await Promise.all([this.writer.close(), this.done]);
  }

  async abort(): Promise<void> {
    await Promise.allSettled([this.writer.abort(new Error('The separation was given up.')), this.done]);
  }
}
