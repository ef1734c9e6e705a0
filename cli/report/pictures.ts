import * as Plot from '@observablehq/plot';
import { encode } from 'fast-png';
import { vectors } from '../../src/kernels/vectors.ts';
import type { Sound } from './sound.ts';
import { RANGE_DB, ROW_COUNT, spectrogramColumns } from './spectrogram.ts';
import type { Stretch } from './viewer/data.ts';

const TILE_COLUMNS = 2048;
/** Steps of 2 dB. More would only make the images of noise larger. */
const SHADES = RANGE_DB / 2 + 1;

/** Columns of power as a PNG, from black at `RANGE_DB` under the peak to white. */
export function spectrogramPng(columns: readonly Float32Array[], peak: number): Uint8Array {
  const width = columns.length;
  const data = new Uint8Array(width * ROW_COUNT);
  const shadesPerNeper = (((SHADES - 1) / RANGE_DB) * 10) / Math.LN10;
  columns.forEach((power, column) => {
    const v = vectors();
    const shades = v.affine(v.log(v.load(power)), shadesPerNeper, SHADES - 0.5 - shadesPerNeper * Math.log(peak));
    const rows = v.view(v.clamp(shades, 0, SHADES - 1), ROW_COUNT);
    for (let row = 0; row < ROW_COUNT; row++) data[(ROW_COUNT - 1 - row) * width + column] = rows[row];
  });
  const scale = Plot.scale({ color: { type: 'linear', scheme: 'magma', domain: [0, SHADES - 1] } });
  const palette = Array.from({ length: SHADES }, (_, shade) => [...Uint8Array.fromHex(scale.apply(shade).slice(1))]);
  return encode({ width, height: ROW_COUNT, data, channels: 1, palette }, { zlib: { level: 1 } });
}

/** A sound's spectrogram in full detail, in pictures of some seconds each. */
export function* spectrogramTiles(
  sound: Sound,
  sampleRate: number,
  peak: number,
): Generator<Stretch & { png: Uint8Array }> {
  const columns: Float32Array[] = [];
  const input = spectrogramColumns(sampleRate, (power) => columns.push(power.slice()));
  let done = 0;
  const takeTile = () => {
    const taken = columns.splice(0, TILE_COLUMNS);
    const start = (done - 0.5) * input.hopSeconds;
    done += taken.length;
    return { start, end: (done - 0.5) * input.hopSeconds, png: spectrogramPng(taken, peak) };
  };
  for (const block of sound.blocks()) {
    input.push([block]);
    while (columns.length >= TILE_COLUMNS) yield takeTile();
  }
  input.flush();
  while (columns.length > 0) yield takeTile();
}
