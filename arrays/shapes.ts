import { checkMicrophoneCount, customArray, type LengthUnit, type MicrophoneArray } from './array.ts';

/** What every shape takes. All lie around the origin, and all but the sphere in the x-y plane. */
export interface ShapeOptions {
  /** Of the spacing or radius; metres by default. */
  unit?: LengthUnit;
}

const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/** A line along x, with microphone 0 at the −x end. */
export function linearArray(options: { count: number; spacing: number } & ShapeOptions): MicrophoneArray {
  const { count, spacing } = options;
  return shape(`line:${count}`, count, spacing, options, (index) => [index - (count - 1) / 2, 0]);
}

/** A ring, anticlockwise from +x. */
export function ringArray(options: { count: number; radius: number } & ShapeOptions): MicrophoneArray {
  const { count, radius } = options;
  return shape(`ring:${count}`, count, radius, options, (index) => polar(1, (2 * Math.PI * index) / count));
}

/** Rows along x, from the one at the −y side. */
export function gridArray(options: { columns: number; rows: number; spacing: number } & ShapeOptions): MicrophoneArray {
  const { columns, rows, spacing } = options;
  checkMicrophoneCount(columns);
  checkMicrophoneCount(rows);
  return shape(`grid:${columns}x${rows}`, columns * rows, spacing, options, (index) => [
    (index % columns) - (columns - 1) / 2,
    Math.floor(index / columns) - (rows - 1) / 2,
  ]);
}

/** Vogel's sunflower spiral, from the centre out. No spacing repeats, which keeps grating lobes low. */
export function spiralArray(options: { count: number; radius: number } & ShapeOptions): MicrophoneArray {
  const { count, radius } = options;
  const place = (index: number) => polar(Math.sqrt((index + 0.5) / (count - 0.5)), index * GOLDEN_ANGLE);
  return shape(`spiral:${count}`, count, radius, options, place);
}

/** Spread evenly over a rigid sphere along a Fibonacci spiral, from the top down. */
export function sphereArray(options: { count: number; radius: number } & ShapeOptions): MicrophoneArray {
  const { count, radius } = options;
  const place = (index: number) => {
    const height = 1 - (2 * index + 1) / count;
    return [...polar(Math.sqrt(1 - height ** 2), index * GOLDEN_ANGLE), height];
  };
  return customArray({ ...shape(`sphere:${count}`, count, radius, options, place), housing: 'sphere' });
}

function shape(
  label: string,
  count: number,
  size: number,
  { unit }: ShapeOptions,
  place: (index: number) => number[],
): MicrophoneArray {
  checkMicrophoneCount(count);
  if (!Number.isFinite(size) || size <= 0) {
    throw new RangeError(`An array's spacing or radius must be a number above 0, but got ${size}.`);
  }
  // Rounding keeps 1e-17 and −0 out of exported files.
  const scale = (value: number) => Number((value * size).toFixed(12)) + 0;
  const microphones = Array.from({ length: count }, (_, index) => place(index).map(scale));
  return customArray({ name: `${label}x${size}${unit ?? ''}`, microphones, unit });
}

function polar(radius: number, angle: number): number[] {
  return [radius * Math.cos(angle), radius * Math.sin(angle)];
}
