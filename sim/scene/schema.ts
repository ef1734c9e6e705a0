import * as z from 'zod';
import { type MicrophoneArray, namedArray } from '../../arrays/index.ts';
import { type Audio, type AudioInput, MAX_SAMPLE_RATE, MIN_SAMPLE_RATE, toAudio } from '../../src/dsp/audio.ts';
import { parseArrayJson } from '../../src/formats/array-json.ts';
import type { PitchContour } from '../../src/pitch/track.ts';
import { SOURCE_PATTERNS } from '../device/transducer.ts';
import { NOISE_KINDS } from '../noise/sources.ts';
import { OCTAVES_HZ } from '../room/bands.ts';
import { WALLS } from '../room/images.ts';
import { MATERIALS } from '../room/materials.ts';
import { peak } from '../signals.ts';
import { AGES, MANNERS, TRAIT_LIMITS } from '../voice/traits.ts';
import { MAX_SECONDS } from '../voice/voice.ts';
import { NOISE_FIELDS, type Scene } from './scene.ts';

/** A scene whose every field is valid by itself. */
export type CheckedScene = z.output<ReturnType<typeof sceneSchema>>;
export type CheckedPlacement = Pick<
  CheckedScene['talkers'][number],
  'azimuthDeg' | 'elevationDeg' | 'distance' | 'position' | 'path' | 'rir' | 'pattern' | 'facing'
>;

const MAX_METRES = 1000;
const MAX_ROOM_METRES = 200;
const MAX_SOURCES = 32;
const MAX_TURNS = 10_000;

let schema: ReturnType<typeof sceneSchema> | undefined;

/** Checks each field and fills in the defaults that depend on no other. An error names the field and what it allows. */
export function checkScene(scene: Scene): CheckedScene {
  schema ??= sceneSchema();
  const { data, error } = schema.safeParse(scene, { reportInput: true });
  if (data) return data;
  // A later version explains any unknown key, and a misspelt key explains a missing one.
  const issue =
    error.issues.find(({ path }) => path[0] === 'version') ??
    error.issues.find(({ code }) => code === 'unrecognized_keys') ??
    error.issues[0];
  const field = z.core.toDotPath(issue.path) || 'The scene';
  if (issue.code === 'custom') throw new RangeError(`${field}: ${issue.message}`);
  if (issue.code === 'unrecognized_keys') throw new RangeError(`${field} ${issue.message}.`);
  throw new RangeError(`${field} must be ${issue.message}, but is ${show(issue.input)}.`);
}

/** Refuses keys that contradict each other: any of `keys` beside `key`. */
export function checkExclusive<Fields>(
  fields: Fields,
  field: string,
  key: keyof Fields,
  keys: readonly (keyof Fields)[],
) {
  const other = keys.find((name) => name !== key && fields[name] !== undefined);
  if (fields[key] !== undefined && other) {
    throw new RangeError(`${field} has both ${String(key)} and ${String(other)}; keep one of them.`);
  }
}

function sceneSchema() {
  const point = (low: number, high = MAX_METRES) => {
    const metres = number(low, high);
    return z.tuple([metres, metres, metres], 'three numbers [x, y, z] in metres').readonly();
  };
  const angle = number(-360, 360);
  const place = {
    azimuthDeg: angle.optional(),
    elevationDeg: number(-90, 90).optional(),
    distance: number(0.01, MAX_METRES).optional(),
    position: point(-MAX_METRES).optional(),
  };
  const audio = checkedBy(checkAudio).optional();
  const placement = {
    ...place,
    path: list(record(place), 2, 100).optional(),
    rir: audio,
    pattern: choice(namesOf(SOURCE_PATTERNS)).optional(),
    facing: record({ azimuthDeg: angle, elevationDeg: place.elevationDeg }).optional(),
  };
  const traits = Object.entries(TRAIT_LIMITS).map(([name, [low, high]]) => [name, number(low, high).optional()]);
  const voice = record({
    manner: choice(MANNERS).optional(),
    age: choice(AGES).optional(),
    ...(Object.fromEntries(traits) as Record<keyof typeof TRAIT_LIMITS, z.ZodOptional<ReturnType<typeof number>>>),
  }).optional();
  const time = number(0, MAX_SECONDS);
  const turn = z.tuple([time, time], 'two numbers [start, end] in seconds').readonly();
  const timing = { start: time.optional(), turns: list(turn, 1, MAX_TURNS).optional() };
  const walls = record(Object.fromEntries(WALLS.map((wall) => [wall, number(0, 1)])));
  const material = z
    .union(
      [choice(namesOf(MATERIALS)), list(number(0, 1), 1, OCTAVES_HZ.length)],
      `one of ${namesOf(MATERIALS).join(', ')}, or up to ${OCTAVES_HZ.length} absorptions from 0 to 1 for the octaves from 125 Hz`,
    )
    .optional();
  const surfaces = Object.fromEntries(['walls', ...WALLS].map((name) => [name, material]));
  const everywhere = (value: unknown) =>
    typeof value === 'string' || Array.isArray(value) ? { walls: value, floor: value, ceiling: value } : value;

  const room = record({
    size: point(0.5, MAX_ROOM_METRES).default([6, 5, 3]),
    rt60: z.preprocess(unquoted, z.number('a number of seconds')).optional(),
    absorption: z
      .union([number(0, 1), walls], `a number from 0 to 1, or one for each of ${WALLS.join(', ')}`)
      .optional(),
    materials: z.preprocess(everywhere, record(surfaces)).optional(),
    air: z.boolean('true or false').optional(),
    humidityPercent: number(10, 100).optional(),
    arrayPosition: point(0).optional(),
    responseSeconds: number(0.01, 20).optional(),
  });
  const talker = record({
    ...placement,
    ...timing,
    levelDb: number(-60, 60).optional(),
    voice,
    speech: audio,
    labels: checkedBy(checkLabels).optional(),
  });
  const noise = record({
    field: choice(NOISE_FIELDS).optional(),
    kind: choice(NOISE_KINDS, ' (a file goes under "recording")').optional(),
    recording: audio,
    snrDb: number(-60, 120).default(10),
    snrMeasure: choice(['plain', 'segmental']).default('plain'),
    ...placement,
  });
  const loudspeaker = record({
    ...placement,
    ...timing,
    kind: choice(NOISE_KINDS, ' (a file goes under "playback")').optional(),
    voice,
    playback: audio,
    levelDb: number(-60, 60).default(0),
    delaySeconds: number(0, 10).default(0),
    distortion: number(0, 20).default(0),
    driftPpm: number(-10_000, 10_000).default(0),
    moved: record({ time, ...place }).optional(),
  });
  return record({
    version: z.literal(1, '1 (a later one needs a later release of Rahmonic)').optional(),
    description: z.string('text').optional(),
    array: checkedBy(checkArray),
    arrayOrientation: record({
      turnDeg: angle.optional(),
      tiltDeg: angle.optional(),
      rollDeg: angle.optional(),
    }).optional(),
    sampleRate: whole(MIN_SAMPLE_RATE, MAX_SAMPLE_RATE).default(16000),
    seconds: number(0.1, MAX_SECONDS).optional(),
    seed: whole(0, 2 ** 32 - 1).default(1),
    room: room.optional(),
    talkers: list(talker, 1, MAX_SOURCES).default([{}]),
    turnSeconds: number(0.1, MAX_SECONDS).default(3),
    overlap: number(0, 1).optional(),
    noises: list(noise, 0, MAX_SOURCES).default([]),
    loudspeakers: list(loudspeaker, 0, MAX_SOURCES).default([]),
    microphoneErrors: record({
      gainDb: number(0, 20).optional(),
      phaseDeg: number(0, 180).optional(),
      position: number(0, 0.05).optional(),
    }).optional(),
  });
}

function number(low: number, high: number) {
  return z.preprocess(unquoted, z.number(`a number from ${low} to ${high}`).min(low).max(high));
}

function whole(low: number, high: number) {
  return z.preprocess(unquoted, z.number(`a whole number from ${low} to ${high}`).int().min(low).max(high));
}

/** Templates and spreadsheets put numbers in quotes. */
function unquoted(value: unknown): unknown {
  return typeof value === 'string' && /^-?\d+(\.\d+)?$/.test(value) ? Number(value) : value;
}

function choice<const Names extends readonly [string, ...string[]]>(names: Names, hint = '') {
  const lowered = (value: unknown) => (typeof value === 'string' ? value.trim().toLowerCase() : value);
  return z.preprocess(lowered, z.enum(names, `one of ${names.join(', ')}${hint}`));
}

function namesOf<Name extends string>(table: Record<Name, unknown>) {
  return Object.keys(table) as [Name, ...Name[]];
}

function list<Item extends z.ZodType>(item: Item, fewest: number, most: number) {
  return z.array(item, `a list […] of ${fewest} to ${most} entries`).min(fewest).max(most);
}

function record<Shape extends z.ZodRawShape>(shape: Shape) {
  const keys = Object.keys(shape).join(', ');
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? `has no key ${show(issue.keys[0])}; its keys are ${keys}`
        : `an object {…} with keys from ${keys}`,
  });
}

/** A field that a function checks and converts, by throwing or returning. */
function checkedBy<Input, Output>(check: (value: Input) => Output) {
  return z.transform((input: Input, context): Output => {
    try {
      return check(input);
    } catch (error) {
      context.issues.push({ code: 'custom', message: (error as Error).message, input });
      return z.NEVER;
    }
  });
}

function checkArray(array: Scene['array'] | undefined): MicrophoneArray {
  if (array === undefined) throw new Error('A scene needs one, such as "line:4x0.05" or "respeaker-usb".');
  return typeof array === 'string' ? namedArray(array) : parseArrayJson(JSON.stringify(array));
}

function checkAudio(input: AudioInput): Audio {
  const audio = toAudio(input);
  const highest = peak(audio.channels);
  if (!Number.isFinite(highest)) throw new Error(`A sample is ${highest}; samples must be finite.`);
  if (highest === 0) throw new Error('This audio is silent; give one with sound in it.');
  return audio;
}

function checkLabels(labels: PitchContour): PitchContour {
  const { time, f0 } = labels ?? {};
  const isInOrder = (at: number, frame: number) => Number.isFinite(at) && !(at <= time[frame - 1]);
  if (!time?.length || time.length !== f0?.length || !Array.from(time).every(isInOrder)) {
    throw new Error('Expected { time, f0 }, with rising times in seconds and a pitch in hertz for each.');
  }
  return labels;
}

function show(value: unknown): string {
  const text =
    typeof value === 'object' || typeof value === 'string' ? JSON.stringify(value) : String(value ?? 'missing');
  return text.length > 60 ? `${text.slice(0, 60)}…` : text;
}
