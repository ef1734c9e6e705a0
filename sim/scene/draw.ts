import type { AudioInput } from '../../src/dsp/audio.ts';
import { Random } from '../../src/dsp/random.ts';
import type { PitchContour } from '../../src/pitch/track.ts';
import { checkCost } from './cost.ts';
import { type Plan, planScene } from './plan.ts';
import type { Scene } from './scene.ts';
import { checkScene } from './schema.ts';

/** A value, a choice among several, or for a number a range. */
export type Drawable<Value> =
  | { oneOf: readonly Drawable<Value>[] }
  | (Value extends number
      ? Value | { from: number; to: number }
      : Value extends AudioInput | PitchContour
        ? Value
        : { [Key in keyof Value]: Drawable<Value[Key]> });

/** A scene in which any number may be a range `{ from, to }`, and any value a choice `{ oneOf: […] }`. */
export type SceneTemplate = { [Key in keyof Scene]: Drawable<Scene[Key]> };

/** One item of a data set. */
export interface DrawnScene {
  scene: Scene;
  /** What was drawn for each field, such as `room.size[0]`. A choice of objects gives the name, or the index. */
  drawn: Record<string, string | number | boolean>;
}

/** A number from 0 to 1 for each field. */
type Chance = (field: string) => number;
type Fields = Record<string, unknown>;

/** The keys of a source that hold a recording or a track, for each list of sources. */
export const MEDIA_KEYS = {
  talkers: ['speech', 'labels', 'rir'],
  noises: ['recording', 'rir'],
  loudspeakers: ['playback', 'rir'],
} as const;

const WHOLE_FIELDS = ['sampleRate', 'seed'];
const MAX_ATTEMPTS = 200;
const CHECKED_STEPS = 8;

/**
 * Draws item `index` of a data set, which depends only on the template, its seed and `index`. Ranges are uniform. A
 * draw that cannot be built, such as a talker outside the room, is made again.
 */
export function drawScene(template: SceneTemplate, index: number): DrawnScene {
  if (!(Number.isInteger(index) && index >= 0)) throw new RangeError(`index must be 0, 1, 2, …, but got ${index}.`);
  const setSeed = hash(JSON.stringify(isFields(template?.seed) ? template.seed : Number(template?.seed ?? 1)));
  for (let attempt = 1; ; attempt++) {
    const chance = (field: string) => new Random(hash(`${setSeed} ${index} ${attempt} ${field}`)).uniform();
    const { scene, drawn } = resolve(template, chance);
    const plan = tryPlan(scene);
    if (!(plan instanceof Error)) {
      const seed = Number(drawn.seed ?? (setSeed + index) % 2 ** 32);
      return { scene: { ...scene, seed }, drawn: { seed, ...drawn } };
    }
    if (Object.keys(drawn).length === 0) throw plan;
    if (attempt < MAX_ATTEMPTS) continue;
    throw new RangeError(`None of ${MAX_ATTEMPTS} draws could be built. In the last, ${plan.message}`);
  }
}

/** Refuses a template whose ranges reach past a limit, before any item is rendered. Says whether it draws anything. */
export function checkTemplate(template: SceneTemplate): boolean {
  for (let step = 0; step <= CHECKED_STEPS; step++) {
    const { scene, drawn } = resolve(template, () => step / CHECKED_STEPS);
    const plan = tryPlan(scene);
    // Without `seconds`, the length may be that of a recording.
    if (!(plan instanceof Error)) checkCost(scene.seconds ? plan : { ...plan, length: 0 });
    if (Object.keys(drawn).length === 0) return false;
  }
  return true;
}

export function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

/** A field that is wrong by itself throws; fields that do not go together give their error. */
function tryPlan(scene: Scene): Plan | Error {
  const bare = withoutMedia(scene);
  checkScene(bare);
  try {
    return planScene(bare);
  } catch (error) {
    return error as Error;
  }
}

/** Recordings may still be the names of files, and take no part in whether a draw can be built. */
function withoutMedia(scene: Scene): Scene {
  if (!isFields(scene)) return scene;
  const lists = Object.entries(MEDIA_KEYS).flatMap(([list, keys]) => {
    const sources = scene[list];
    const blank = Object.fromEntries(keys.map((key) => [key, undefined]));
    return Array.isArray(sources)
      ? [[list, sources.map((each) => (isFields(each) ? { ...each, ...blank } : each))]]
      : [];
  });
  return { ...scene, ...Object.fromEntries(lists) };
}

function resolve(template: SceneTemplate, chance: Chance): DrawnScene {
  const drawn: DrawnScene['drawn'] = {};
  const spoken = new Set<unknown>();

  function walk(value: unknown, field: string, depth = 0): unknown {
    if (Array.isArray(value)) return value.map((item, index) => walk(item, `${field}[${index}]`));
    if (!isFields(value)) return value;
    if ('oneOf' in value) return walk(choose(value, field, chance(`${field} ${depth}`)), field, depth + 1);
    if ('from' in value || 'to' in value) {
      drawn[field] = within(value, field, chance(field));
      return drawn[field];
    }
    if (field.endsWith('.labels')) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [key, walk(item, field ? `${field}.${key}` : key)]),
    );
  }

  function choose({ oneOf: choices, ...others }: Fields, field: string, share: number): unknown {
    if (!Array.isArray(choices) || choices.length === 0 || Object.keys(others).length > 0) {
      throw new RangeError(`${field} must be a choice such as { "oneOf": [1, 2] }, with no other key.`);
    }
    let index = Math.min(Math.floor(share * choices.length), choices.length - 1);
    // No two talkers say the same, while there is enough to choose from.
    if (field.endsWith('.speech')) {
      for (let left = choices.length; left > 0 && spoken.has(choices[index]); left--)
        index = (index + 1) % choices.length;
      spoken.add(choices[index]);
    }
    const choice = choices[index];
    drawn[field] = typeof choice === 'object' ? (choice?.name ?? index) : choice;
    return choice;
  }

  return { scene: walk(template, '') as Scene, drawn };
}

/** Rounded, so that a manifest gives the very number that was used. */
function within({ from, to, ...others }: Fields, field: string, share: number): number {
  const [low, high] = [from, to].map((end) => (typeof end === 'string' && end.trim() ? Number(end) : end));
  if (!(typeof low === 'number' && typeof high === 'number' && low <= high) || Object.keys(others).length > 0) {
    throw new RangeError(`${field} must be a range such as { "from": 1, "to": 2 }, rising and with no other key.`);
  }
  const value = low + share * (high - low);
  return WHOLE_FIELDS.includes(field) ? Math.round(value) : Math.min(Math.max(Number(value.toPrecision(6)), low), high);
}

/** FNV-1a. */
function hash(text: string): number {
  let state = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) state = Math.imul(state ^ text.charCodeAt(at), 0x01000193);
  return state >>> 0;
}
