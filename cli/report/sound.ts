import { closeSync, mkdirSync, openSync, readSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { vectors } from '../../src/kernels/vectors.ts';
import { systemPath } from '../../src/node/system-path.ts';
import type { Track } from './viewer/data.ts';

const BLOCK_LENGTH = 2 ** 16;

/**
 * One signal of a report, and its pitch. The samples wait on disk, since their gain and their colours are known only
 * once all have come.
 */
export class Sound implements Disposable {
  readonly name: string;
  readonly track: Required<Track> = { time: [], f0: [], confidence: [] };
  length = 0;
  peak = 0;
  private readonly file: number;

  /** The folder is the report's own, since the system's temporary one may lie in memory. */
  constructor(name: string, folder: string) {
    this.name = name;
    const path = systemPath(join(folder, `.rahmonic-${crypto.randomUUID()}`));
    mkdirSync(systemPath(folder), { recursive: true });
    this.file = openSync(path, 'wx+', 0o600);
    // Without a name, the file goes however the process ends.
    rmSync(path);
  }

  /** The next samples. */
  readonly push = (samples: Float32Array): void => {
    for (let start = 0; start < samples.length; start += BLOCK_LENGTH) {
      const v = vectors();
      const part = samples.subarray(start, start + BLOCK_LENGTH);
      const finite = Number.isFinite(v.sum(v.load(part))) ? part : part.map((x) => (Number.isFinite(x) ? x : 0));
      this.peak = Math.max(this.peak, v.maximum(v.abs(v.load(finite))));
      writeFileSync(this.file, finite);
    }
    this.length += samples.length;
  };

  /** The next pitch frame. It is kept with no more digits than a page shows. */
  readonly addFrame = ({ time, f0, confidence }: { time: number; f0: number; confidence: number }): void => {
    this.track.time.push(Math.round(1000 * time) / 1000);
    this.track.f0.push(Math.round(10 * f0) / 10);
    this.track.confidence.push(Math.round(100 * confidence) / 100);
  };

  /** The samples again, times a gain, in borrowed blocks. */
  *blocks(gain = 1, blockLength = BLOCK_LENGTH): Generator<Float32Array> {
    const room = new Float32Array(blockLength);
    for (let start = 0; start < this.length; start += blockLength) {
      const block = room.subarray(0, this.length - start);
      readSync(this.file, block, { position: start * block.BYTES_PER_ELEMENT });
      const v = vectors();
      v.store(block, v.affine(v.load(block), gain, 0));
      yield block;
    }
  }

  [Symbol.dispose](): void {
    closeSync(this.file);
  }
}
