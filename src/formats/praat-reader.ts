import { PITCH_HOP_SECONDS } from '../pitch/track.ts';

type Frame = { time: number; f0: number; guess?: number };
type NextNumber = () => number;

/** A PitchTier with points further apart than this has been stylised, and no longer shows where the voice is. */
const MAX_TIER_STEP = 0.05;
const MIN_TIER_STEP = 0.001;
const MAX_TIER_SECONDS = 24 * 3600;

/** Reads a Pitch or PitchTier in Praat's long or short text form, which hold the same numbers in the same order. */
export function praatFrames(text: string): Frame[] {
  const objectClass = /Object class = "(\w+)/.exec(text)?.[1];
  if (objectClass !== 'Pitch' && objectClass !== 'PitchTier') {
    throw new Error(`A Praat ${objectClass ?? 'object'} holds no pitch values; give a Pitch or a PitchTier.`);
  }
  const numbers = text.matchAll(/(?<=\s)-?\d[\d.e+-]*(?=\s|$)/g);
  const next = () => {
    const { done, value } = numbers.next();
    if (done) throw new Error(`The ${objectClass} file is cut off; save it again.`);
    return Number(value[0]);
  };
  const [start, end] = [next(), next()];
  return objectClass === 'Pitch' ? pitchFrames(next) : tierFrames(next, start, end);
}

function repeat<Item>(count: number, read: (index: number) => Item): Item[] {
  const items = [];
  while (items.length < count) items.push(read(items.length));
  return items;
}

function pitchFrames(next: NextNumber): Frame[] {
  const [frameCount, step, firstTime, ceiling] = repeat(5, next);
  return repeat(frameCount, (index) => {
    const [, candidateCount] = repeat(2, next);
    const pitches = repeat(candidateCount, () => repeat(2, next)[0]).map((hertz) => (hertz < ceiling ? hertz : 0));
    return { time: firstTime + index * step, f0: pitches[0], guess: pitches.find(Boolean) };
  });
}

/** A PitchTier cannot say "unvoiced", so the gaps between its runs of points are filled with unvoiced frames. */
function tierFrames(next: NextNumber, start: number, end: number): Frame[] {
  const points = repeat(next(), () => ({ time: next(), f0: next() }));
  const steps = points.slice(1).map(({ time }, index) => time - points[index].time);
  const step = Math.max(MIN_TIER_STEP, steps.sort((a, b) => a - b)[steps.length >> 2] ?? PITCH_HOP_SECONDS);
  if (step > MAX_TIER_STEP || Math.max(end, points.at(-1)?.time ?? 0) - start > MAX_TIER_SECONDS) {
    throw new Error("The PitchTier's points are too far apart to show where the voice is; give a Pitch instead.");
  }
  const frames: Frame[] = [];
  let time = start;
  for (const point of [...points, { time: end, f0: 0 }]) {
    for (; time < point.time - step / 2; time += step) frames.push({ time, f0: 0 });
    if (point.f0 > 0) frames.push(point);
    time = point.time + step;
  }
  return frames;
}
