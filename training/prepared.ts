// The files that corpus.py reads.
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { peak } from '../sim/signals.ts';

export const STORED_RATE = 32_000;

/** A pitch label every 10 ms, with how far it can be trusted. */
export interface Labels {
  f0: Float32Array;
  confidence: Float32Array;
}

/** STEM.pcm holds 16-bit samples, and STEM.f0 each label's hertz and confidence as half-precision floats. */
export async function writePrepared(stem: string, samples: Float32Array, labels?: Labels): Promise<void> {
  const scale = 32_767 / peak([samples]);
  await mkdir(dirname(stem), { recursive: true });
  await writeFile(
    `${stem}.pcm`,
    Int16Array.from(samples, (sample) => Math.round(scale * sample)),
  );
  if (!labels) return;
  const { f0, confidence } = labels;
  await writeFile(
    `${stem}.f0`,
    new Float16Array(2 * f0.length).map((_, at) => (at % 2 ? confidence : f0)[at >> 1]),
  );
}
