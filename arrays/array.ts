import { type Position, pairsByDistance } from './geometry.ts';
import { checkHardware, type Hardware } from './hardware.ts';

/** Where the microphones are. It is plain data, so it can be stored or sent to a worker. */
export interface MicrophoneArray extends Hardware {
  name?: string;
  /** In channel order, in metres. */
  microphones: readonly Position[];
  /** Stated only by an array so wide that its positions would otherwise be taken for millimetres. */
  unit?: 'm';
  /** Which channels of the stream are those microphones, where it carries others too. */
  channels?: readonly number[];
  /** Which channels of the stream carry what the device plays: its loopback. */
  playbackChannels?: readonly number[];
  /** The channels that the device delivers. */
  streamChannelCount?: number;
}

export const UNITS_PER_METRE = { m: 1, cm: 100, mm: 1000, in: 1 / 0.0254 };

/** A unit in which positions can be given. */
export type LengthUnit = keyof typeof UNITS_PER_METRE;

/** Free positions, as a user writes them. */
export interface ArrayDescription extends Omit<MicrophoneArray, 'microphones' | 'unit'> {
  /** [x, y, z] or [x, y] for each microphone, in channel order. */
  microphones: readonly (readonly number[])[];
  /** Metres by default. */
  unit?: LengthUnit;
}

/** All that an array's description may hold. */
export const ARRAY_KEYS = [
  'microphones',
  'unit',
  'name',
  'channels',
  'playbackChannels',
  'streamChannelCount',
  'pattern',
  'facing',
  'housing',
] as const satisfies (keyof ArrayDescription)[];

const MAX_MICROPHONES = 128;
const MAX_APERTURE = 20;
const MIN_SPACING = 0.0005;
/** Beyond these, in metres, positions without a unit are far more often a slip than a real array. */
const USUAL_APERTURE = 10;
const USUAL_SPACING = 1;

/** Checks an array and gives it in metres. An array that came from here passes again unchanged. */
export function customArray(description: ArrayDescription): MicrophoneArray {
  const microphones = positionsInMetres(description);
  const { name, unit, channels, playbackChannels, streamChannelCount } = description;
  const isWide = checkSpacing(microphones, unit);
  if (name !== undefined && typeof name !== 'string') throw new TypeError("An array's name must be text.");
  if (channels !== undefined) checkChannels(channels, microphones.length, streamChannelCount);
  if (playbackChannels !== undefined)
    checkPlaybackChannels(playbackChannels, channels ?? [...microphones.keys()], streamChannelCount);
  return {
    ...(name !== undefined && { name }),
    microphones,
    ...(isWide && { unit: 'm' }),
    ...(channels !== undefined && { channels: [...channels] }),
    ...(playbackChannels !== undefined && { playbackChannels: [...playbackChannels] }),
    ...(streamChannelCount !== undefined && { streamChannelCount }),
    ...checkHardware(description, microphones),
  };
}

/** The greatest distance between two microphones, in metres. */
export function aperture({ microphones }: MicrophoneArray): number {
  return pairsByDistance(microphones).at(-1)?.distance ?? 0;
}

export function checkMicrophoneCount(count: number): void {
  if (!Number.isInteger(count) || count < 1 || count > MAX_MICROPHONES) {
    throw new RangeError(`An array has 1 to ${MAX_MICROPHONES} microphones, but this one has ${count}.`);
  }
}

function positionsInMetres(description: ArrayDescription): Position[] {
  if (!Array.isArray(description?.microphones)) {
    throw new TypeError('Expected an array as { microphones: [[x, y, z], …] }, in metres.');
  }
  const { microphones, unit = 'm' } = description;
  checkMicrophoneCount(microphones.length);
  if (!Object.hasOwn(UNITS_PER_METRE, unit)) {
    throw new RangeError(`An array's unit is one of ${Object.keys(UNITS_PER_METRE).join(', ')}, but got "${unit}".`);
  }
  return Array.from(microphones, (position, index) => {
    if (!Array.isArray(position) || ![2, 3].includes(position.length) || !position.every(Number.isFinite)) {
      throw new TypeError(
        `Microphone ${index} needs numbers [x, y, z] or [x, y], but has ${JSON.stringify(position)}.`,
      );
    }
    const [x, y, z = 0] = position.map((value) => value / UNITS_PER_METRE[unit]);
    return [x, y, z];
  });
}

/** Refuses what cannot be built, and says whether the array is wide enough to need its unit stated. */
function checkSpacing(microphones: readonly Position[], unit: LengthUnit | undefined): boolean {
  const pairs = pairsByDistance(microphones);
  if (pairs.length === 0) return false;
  const [closest, widest] = [pairs[0], pairs[pairs.length - 1].distance];
  const span = `The array would be ${Number(widest.toPrecision(3))} m wide`;
  const isWide = widest > USUAL_APERTURE || closest.distance > USUAL_SPACING;
  if (isWide && unit === undefined) {
    throw new RangeError(
      `${span}, so its sizes look like millimetres or centimetres; give them in metres, or state the unit (mm, cm or m).`,
    );
  }
  if (widest > MAX_APERTURE) {
    throw new RangeError(`${span}, but the limit is ${MAX_APERTURE} m; check whether its sizes are millimetres.`);
  }
  if (closest.distance < MIN_SPACING) {
    const remedy = closest.distance > 0 ? 'check their positions and the unit' : 'give each its own position';
    throw new RangeError(`Microphones ${closest.first} and ${closest.second} are at the same point; ${remedy}.`);
  }
  return isWide;
}

function checkChannels(channels: readonly number[], microphoneCount: number, streamCount = MAX_MICROPHONES): void {
  const fits = (channel: number) => Number.isInteger(channel) && channel >= 0 && channel < streamCount;
  const isList = Array.isArray(channels) && channels.length === microphoneCount;
  if (!isList || !channels.every(fits) || new Set(channels).size < microphoneCount) {
    throw new RangeError(
      `The array's channels must be ${microphoneCount} different whole numbers from 0 to ${streamCount - 1}, one a microphone, but got ${JSON.stringify(channels)}.`,
    );
  }
}

function checkPlaybackChannels(
  channels: readonly number[],
  taken: readonly number[],
  streamCount = MAX_MICROPHONES,
): void {
  const isFree = (channel: number) =>
    Number.isInteger(channel) && channel >= 0 && channel < streamCount && !taken.includes(channel);
  if (Array.isArray(channels) && channels.every(isFree)) return;
  throw new RangeError(
    `The array's playbackChannels must be a list of channels below ${streamCount} that are no microphone's, but got ${JSON.stringify(channels)}.`,
  );
}
