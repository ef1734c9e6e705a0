import { statSync } from 'node:fs';
import type { Stretch } from '../../src/formats/excerpt.ts';
import { parseRttm } from '../../src/formats/rttm.ts';
import type { Turn } from '../../src/metrics/index.ts';
import { systemPath } from '../../src/node/system-path.ts';
import { readText, readTrack } from '../../src/node/text-files.ts';
import type { PitchContour } from '../../src/pitch/track.ts';

/** A true pitch, in which the frames outside the stretch are marked as not to be scored. */
export async function readTruePitch(path: string, { start = 0, end = Infinity }: Stretch): Promise<PitchContour> {
  const { time, f0 } = await readTrack(path);
  return { time, f0: Array.from(f0, (hz, frame) => (time[frame] >= start && time[frame] < end ? hz : -1)) };
}

/** The parts of turns that lie in the stretch. Where nobody was heard to speak, the file is empty. */
export async function readTurns(path: string, { start = 0, end = Infinity }: Stretch): Promise<Turn[]> {
  if (statSync(systemPath(path), { throwIfNoEntry: false })?.size === 0) return [];
  return (await readText(path, parseRttm))
    .map((turn) => ({ ...turn, start: Math.max(turn.start, start), end: Math.min(turn.end, end) }))
    .filter((turn) => turn.end > turn.start);
}
