import { SPEED_OF_SOUND } from '../../arrays/index.ts';
import type { Enclosure } from '../room/bands.ts';
import { rt60Range } from '../room/decay.ts';
import { WALLS } from '../room/images.ts';
import { MATERIALS } from '../room/materials.ts';
import { type CheckedScene, checkExclusive } from './schema.ts';

/** A room whose walls are known, or one whose walls are yet to be found for its RT60. */
export type PlannedRoom =
  | Enclosure
  | (Omit<Enclosure, 'absorption'> & {
      rt60: number;
      responseSeconds: number;
      /** Long enough for the whole decay, whatever `responseSeconds` asks. */
      decaySeconds: number;
    });

type CheckedRoom = NonNullable<CheckedScene['room']>;

const DEFAULT_RT60 = 0.4;
const DEFAULT_HUMIDITY_PERCENT = 50;

export function planRoom(room: CheckedRoom): PlannedRoom {
  checkExclusive(room, 'room', 'rt60', ['absorption', 'materials']);
  checkExclusive(room, 'room', 'absorption', ['materials']);
  const { size, rt60 = DEFAULT_RT60, absorption, materials, responseSeconds } = room;
  const crossing = Math.hypot(...size) / SPEED_OF_SOUND;
  if (responseSeconds && responseSeconds < crossing) {
    throw new RangeError(`room.responseSeconds must be at least ${roundUp(crossing)}, the time to cross the room.`);
  }
  const { air = materials !== undefined || room.humidityPercent !== undefined } = room;
  const box = {
    size,
    responseSeconds,
    humidityPercent: air ? (room.humidityPercent ?? DEFAULT_HUMIDITY_PERCENT) : undefined,
  };
  if (materials !== undefined) return { ...box, absorption: WALLS.map((wall) => bandsAt(wall, materials)) };
  if (absorption !== undefined) {
    return {
      ...box,
      absorption: WALLS.map((wall) => [typeof absorption === 'number' ? absorption : absorption[wall]]),
    };
  }
  const [shortest, longest] = rt60Range(size).map(roundUp);
  const decaySeconds = rt60 + crossing;
  if (rt60 >= shortest && rt60 <= longest)
    return { ...box, rt60, decaySeconds, responseSeconds: responseSeconds ?? decaySeconds };
  const remedy = rt60 < shortest ? '; leave the room out to have no echo' : '';
  throw new RangeError(
    `room.rt60 must be from ${shortest} to ${longest} s in a room of ${size.join(' × ')} m, but is ${rt60}${remedy}.`,
  );
}

function bandsAt(wall: (typeof WALLS)[number], materials: NonNullable<CheckedRoom['materials']>): readonly number[] {
  const isSide = wall !== 'floor' && wall !== 'ceiling';
  const material = materials[wall] ?? (isSide ? materials.walls : undefined);
  if (material === undefined) throw new RangeError(`room.materials needs ${wall}${isSide ? ' or walls' : ''} too.`);
  return typeof material === 'string' ? MATERIALS[material] : material;
}

function roundUp(seconds: number): number {
  return Math.ceil(100 * seconds) / 100;
}
