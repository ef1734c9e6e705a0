import { Random } from '../../src/dsp/random.ts';
import { overlapShare } from '../../src/metrics/diarization.ts';
import { FRAMES_PER_SECOND, speechThreshold, spokenTurns } from './activity.ts';
import { givenParts, type Part, splice } from './parts.ts';
import type { Plan } from './plan.ts';

const GAP_SECONDS = [0.1, 0.5] as const;
/** A turn ends at the quietest frame within this share of its drawn length, so that it cuts no syllable. */
const END_LEEWAY = 0.15;
/** Talkers who break in by this many turns never wait. */
const MOST_EAGERNESS = 8;
const SEARCH_STEPS = 16;

/** When each talker speaks. `powers` are the frames of each one's clean speech. */
export function arrangeTalkers(plan: Plan, powers: readonly Float32Array[], seed: number): Part[][] {
  const { talkers, overlap } = plan;
  const free = talkers.flatMap(({ turns }, index) => (turns ? [] : [index]));
  const given = talkers.map(givenParts);
  if (free.length <= 1 || overlap === 1) return given;
  if (overlap === undefined)
    return given.map((parts, index) => (free.includes(index) ? inRotation(plan, free, index) : parts));

  // Pauses within turns undo part of their overlap, so it is measured on the speech, and the eagerness bisected.
  const frameCount = Math.ceil((plan.length / plan.sampleRate) * FRAMES_PER_SECOND);
  const thresholds = powers.map(speechThreshold);
  const turnsOf = (parts: Part[], index: number) =>
    spokenTurns(`${index}`, splice(powers[index], parts, FRAMES_PER_SECOND, frameCount), thresholds[index]);
  let best = { parts: given, miss: Infinity };
  for (let step = 0, low = 0, high = MOST_EAGERNESS; step < SEARCH_STEPS && best.miss > 0; step++) {
    const eagerness = step === 0 ? 0 : (low + high) / 2;
    const drawn = converse(plan, free, powers, eagerness, new Random(seed));
    const parts = given.map((own, index) => (free.includes(index) ? drawn[index] : own));
    const excess = (overlapShare(parts.flatMap(turnsOf)) || 0) - overlap;
    if (Math.abs(excess) < best.miss) best = { parts, miss: Math.abs(excess) };
    if (excess < 0) low = eagerness;
    else high = eagerness;
  }
  return best.parts;
}

/** Equal turns in a fixed order. The speech runs on unheard between them. */
function inRotation({ talkers, turnSeconds, length, sampleRate }: Plan, free: number[], talker: number): Part[] {
  const { start = 0 } = talkers[talker];
  const parts = [];
  for (let turn = free.indexOf(talker); turn * turnSeconds < length / sampleRate; turn += free.length) {
    parts.push({ start: Math.max(turn * turnSeconds, start), end: (turn + 1) * turnSeconds, offset: -start });
  }
  return parts.filter(({ start, end }) => start < end);
}

/** Rounds in which everyone has a turn, the first in order. Each breaks in early by about `eagerness` turns. */
function converse(plan: Plan, free: number[], powers: readonly Float32Array[], eagerness: number, random: Random) {
  const seconds = plan.length / plan.sampleRate;
  const usualTurn = Math.min(plan.turnSeconds, seconds / (1.5 * free.length + 1));
  const talkers = plan.talkers.map(({ start = 0 }) => ({ start, ready: start, used: 0, parts: [] as Part[] }));
  let floorFree = Math.min(...free.map((index) => talkers[index].start));
  for (let order = free, hasSpoken = true; hasSpoken; order = nextOrder(order, random)) {
    hasSpoken = false;
    for (const index of order) {
      const talker = talkers[index];
      const wait = random.uniform(...GAP_SECONDS) - eagerness * usualTurn * random.uniform(0.3, 1.3) ** 2;
      const wanted = usualTurn * random.uniform(0.5, 1.5);
      const start = Math.max(talker.ready, floorFree + wait);
      if (talker.start > floorFree || start >= seconds) continue;
      const length = quietEnd(powers[index], talker.used, wanted);
      talker.parts.push({ start, end: start + length, offset: talker.used - start });
      talker.used += length;
      talker.ready = start + length;
      floorFree = Math.max(floorFree, talker.ready);
      hasSpoken = true;
    }
  }
  return talkers.map(({ parts }) => parts);
}

/** Shuffled, so that nobody follows themselves. */
function nextOrder(last: number[], random: Random): number[] {
  const ranks = new Map(last.map((talker) => [talker, random.uniform()]));
  const order = last.toSorted((a, b) => Number(ranks.get(a)) - Number(ranks.get(b)));
  return order[0] === last.at(-1) ? order.reverse() : order;
}

function quietEnd(powers: Float32Array, from: number, wanted: number): number {
  const powerAfter = (frames: number) => powers[(Math.round(from * FRAMES_PER_SECOND) + frames) % powers.length];
  const [shortest, longest] = [-1, 1].map((side) => Math.ceil(wanted * (1 + side * END_LEEWAY) * FRAMES_PER_SECOND));
  let best = shortest;
  for (let frames = shortest; frames <= longest; frames++) if (powerAfter(frames) < powerAfter(best)) best = frames;
  return best / FRAMES_PER_SECOND;
}
