import { rmSync } from 'node:fs';
import { join } from 'node:path';
import manifest from '../../package.json' with { type: 'json' };
import type { DrawnScene, Scene, Simulation, Stem } from '../../sim/index.ts';
import type { Audio } from '../../src/dsp/audio.ts';
import { formatArray } from '../../src/formats/array-writer.ts';
import { formatRttm } from '../../src/formats/rttm.ts';
import { formatTrack } from '../../src/formats/track-text.ts';
import { writeAudio } from '../../src/node/index.ts';
import { writeText } from '../../src/node/output.ts';
import { systemPath } from '../../src/node/system-path.ts';

/** What `--only` chooses among. The array, the turns and truth.json are always written. */
export const RESULT_KINDS = ['mixture', 'speech', 'noise', 'echo', 'playback', 'dry', 'image', 'rir', 'pitch'] as const;
export type ResultKind = (typeof RESULT_KINDS)[number];

export const TRUTH_FILE = 'truth.json';
export const TURNS_FILE = 'truth.rttm';

/** Where one scene's files go, and which. */
export interface Order {
  folder: string;
  only?: ResultKind[];
  drawn?: DrawnScene['drawn'];
  /** Stands for all that an item of a data set was made from. */
  recipe?: string;
}

type Result = [name: string, kind: ResultKind | undefined, content: (made: Simulation) => Audio | string | undefined];

export const dryFile = (source: string) => `${source}-dry.wav`;
export const pitchFile = (talker: string) => `${talker}-pitch.csv`;
const rirFile = (talker: number) => (talker === 0 ? 'rir.wav' : `rir-${talker}.wav`);

/** All that a scene may write, known before it is rendered. */
export function resultPaths(scene: Scene, { folder, only }: Order): string[] {
  return [...resultsOf(scene, only).map(([name]) => name), TRUTH_FILE].map((name) => join(folder, name));
}

/** truth.json goes first and comes last, so a folder that has one is whole. */
export async function writeResults(
  scene: Scene,
  made: Simulation,
  { folder, only, drawn, recipe }: Order,
): Promise<void> {
  const truthPath = join(folder, TRUTH_FILE);
  rmSync(systemPath(truthPath), { force: true });
  const files = [];
  for (const [name, , contentOf] of resultsOf(scene, only)) {
    const [path, content] = [join(folder, name), contentOf(made)];
    if (content === undefined) continue;
    await (typeof content === 'string' ? writeText(path, content) : writeAudio(path, content));
    files.push(name);
  }
  const talkers = made.talkers.map(({ name, pitchSource, direction, directions }, index) => {
    return { name, rir: rirFile(index), pitchSource, direction, directions };
  });
  const truth = { rahmonic: manifest.version, gain: made.gain, room: made.room, talkers, drawn, files, recipe };
  const rounded = (_: string, value: unknown) =>
    typeof value === 'number' && !Number.isInteger(value) ? Number(value.toPrecision(7)) : value;
  await writeText(truthPath, `${JSON.stringify(truth, rounded, 2)}\n`);
}

function resultsOf({ talkers = [{}], noises = [], loudspeakers = [] }: Scene, only?: ResultKind[]): Result[] {
  const stem = (name: string, of: (made: Simulation) => Stem): Result[] => [
    [`${name}-image.wav`, 'image', (made) => of(made).image],
    [dryFile(name), 'dry', (made) => of(made).dry],
  ];
  const sums = [
    'mixture',
    'speech',
    'noise',
    'dry',
    ...(loudspeakers.length > 0 ? (['echo', 'playback'] as const) : []),
  ] as const;
  const results: Result[] = [
    ...sums.map((kind): Result => [`${kind}.wav`, kind, (made) => made[kind]]),
    ...talkers.flatMap((_, index): Result[] => [
      ...stem(`talker-${index}`, (made) => made.talkers[index]),
      [pitchFile(`talker-${index}`), 'pitch', (made) => formatTrack(made.talkers[index].pitch)],
      [rirFile(index), 'rir', (made) => made.talkers[index].rir],
    ]),
    ...noises.flatMap((_, index) => stem(`noise-${index}`, (made) => made.noises[index])),
    ...loudspeakers.flatMap((_, index) => stem(`loudspeaker-${index}`, (made) => made.loudspeakers[index])),
    ['pitch.csv', 'pitch', ({ pitch }) => formatTrack(pitch)],
    [TURNS_FILE, undefined, ({ turns }) => formatRttm(turns, 'mixture')],
    ['microphones.json', undefined, ({ array }) => formatArray(array, 'json')],
  ];
  return results.filter(([, kind]) => !only || !kind || only.includes(kind));
}
