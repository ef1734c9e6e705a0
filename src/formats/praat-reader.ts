import { PITCH_HOP_SECONDS } from '../pitch/track.ts';
import { dataView } from './byte-reader.ts';

type Frame = { time: number; f0: number; guess?: number };
/** Gives an object's next number. A binary file stores a count in this many bytes, and anything else as a double. */
type NextNumber = (countBytes?: 2 | 4) => number;

/** A PitchTier with points further apart than this has been stylised, and no longer shows where the voice is. */
const MAX_TIER_STEP = 0.05;
const MIN_TIER_STEP = 0.001;
const MAX_TIER_SECONDS = 24 * 3600;

const BINARY_MARK = 'ooBinaryFile';

/** How Praat's long, short and spreadsheet text forms begin. They hold the same numbers in the same order. */
export const PRAAT_TEXT = /^\s*(?:File type = )?"ooTextFile[^"]*"\s+(?:Object class = )?"(\w+)[^"]*"/;

export function isPraatBinary(bytes: Uint8Array): boolean {
  return String.fromCharCode(...bytes.subarray(0, BINARY_MARK.length)) === BINARY_MARK;
}

/** Reads a Pitch or a PitchTier in any of Praat's text forms. */
export function praatFrames(text: string): Iterable<Frame> {
  const numbers = text.matchAll(/(?<=\s)-?\d[\d.e+-]*(?=\s|$)/g);
  return objectFrames(PRAAT_TEXT.exec(text)?.[1], () => Number(numbers.next().value?.[0]));
}

/** The binary form has the class's name after its length, and then the same numbers, big-endian. */
export function binaryPraatFrames(bytes: Uint8Array): Iterable<Frame> {
  const view = dataView(bytes);
  let position = BINARY_MARK.length + 1 + bytes[BINARY_MARK.length];
  const objectClass = /^\w+/.exec(String.fromCharCode(...bytes.subarray(BINARY_MARK.length + 1, position)))?.[0];
  return objectFrames(objectClass, (countBytes) => {
    const at = position;
    position += countBytes ?? 8;
    if (!(position <= bytes.length)) return NaN;
    return countBytes === 2 ? view.getInt16(at) : countBytes === 4 ? view.getInt32(at) : view.getFloat64(at);
  });
}

function objectFrames(objectClass: string | undefined, nextOrNaN: NextNumber): Iterable<Frame> {
  if (objectClass !== 'Pitch' && objectClass !== 'PitchTier') {
    throw new Error(`A Praat ${objectClass ?? 'object'} holds no pitch values; give a Pitch or a PitchTier.`);
  }
  const next: NextNumber = (countBytes) => {
    const value = nextOrNaN(countBytes);
    if (Number.isNaN(value)) throw new Error(`The ${objectClass} file is cut off or damaged; save it again.`);
    return value;
  };
  const [start, end] = [next(), next()];
  return objectClass === 'Pitch' ? pitchFrames(next) : tierFrames(next, start, end);
}

function repeat<Item>(count: number, read: () => Item): Item[] {
  const items = [];
  while (items.length < count) items.push(read());
  return items;
}

function* pitchFrames(next: NextNumber): Generator<Frame> {
  const [frameCount, step, firstTime, ceiling] = [next(4), next(), next(), next(), next(2)];
  for (let index = 0; index < frameCount; index++) {
    const [, candidateCount] = [next(), next(4)];
    const pitches = repeat(candidateCount, () => [next(), next()][0]).map((hertz) => (hertz < ceiling ? hertz : 0));
    yield { time: firstTime + index * step, f0: pitches[0], guess: pitches.find(Boolean) };
  }
}

/** A PitchTier cannot say "unvoiced", so the gaps between its runs of points are filled with unvoiced frames. */
function* tierFrames(next: NextNumber, start: number, end: number): Generator<Frame> {
  const points = repeat(next(4), () => ({ time: next(), f0: next() }));
  const steps = points.slice(1).map(({ time }, index) => time - points[index].time);
  const step = Math.max(MIN_TIER_STEP, steps.sort((a, b) => a - b)[steps.length >> 2] ?? PITCH_HOP_SECONDS);
  if (step > MAX_TIER_STEP || Math.max(end, points.at(-1)?.time ?? 0) - start > MAX_TIER_SECONDS) {
    throw new Error("The PitchTier's points are too far apart to show where the voice is; give a Pitch instead.");
  }
  let time = start;
  for (const point of [...points, { time: end, f0: 0 }]) {
    for (; time < point.time - step / 2; time += step) yield { time, f0: 0 };
    if (point.f0 > 0) yield point;
    time = point.time + step;
  }
}
