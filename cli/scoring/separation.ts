import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { meanOf } from '../../src/dsp/sums.ts';
import type { Stretch } from '../../src/formats/excerpt.ts';
import { parseJson } from '../../src/formats/json.ts';
import { bestAssignment } from '../../src/metrics/assignment.ts';
import { diarizationErrors, estoi, pitchErrors, poolPitchErrors, siSdr } from '../../src/metrics/index.ts';
import { systemPath } from '../../src/node/system-path.ts';
import { readText, readTrack } from '../../src/node/text-files.ts';
import { interruptibly } from '../interrupt.ts';
import { warn } from '../messages.ts';
import { dryFile, pitchFile, TRUTH_FILE, TURNS_FILE } from '../scenes/results.ts';
import type { Scores } from '../scores.ts';
import { readTruePitch, readTurns } from './references.ts';
import { commonPart, readChannel } from './signals.ts';

interface Settings extends Stretch {
  collar: number;
  /** Percent. */
  tolerance: number;
}

/** A talker in a folder's list, with the names of their files. */
type Listed = Record<'name' | 'audio' | 'pitch', string>;

const NO_TRACK = { time: [0], f0: [0] };

export async function scoreTurns(path: string, referencePath: string, settings: Settings) {
  const [turns, reference] = [await readTurns(path, settings), await readTurns(referencePath, settings)];
  if (reference.length === 0) throw new Error(`${referencePath} has no turn to score against.`);
  return { result: diarizationErrors(turns, reference, { collar: settings.collar }) };
}

/**
 * Scores a folder of `separate` against one of `simulate`: all together, and each true talker against the result that
 * is paired with them by ESTOI. One who was not found scores as silence does.
 */
export async function scoreSeparation(
  folder: string,
  truth: string,
  settings: Settings,
): Promise<Record<string, Scores>> {
  const found = await talkersIn(folder, 'talkers.json');
  const names = (await talkersIn(truth, TRUTH_FILE)).map(({ name }) => name);
  const turns = await scoreTurns(join(folder, 'turns.rttm'), join(truth, TURNS_FILE), settings);
  const paths = [...names.map((name) => join(truth, dryFile(name))), ...found.map(({ audio }) => join(folder, audio))];
  const signals = await Array.fromAsync(paths, (path) => readChannel(path, 0));
  const samples = commonPart(signals, settings);
  const [dry, heard] = [samples.slice(0, names.length), samples.slice(names.length)];
  const estois = interruptibly(() =>
    dry.map((speech) => heard.map((each) => estoi(speech, each, signals[0].sampleRate))),
  );
  const pairs = bestAssignment(estois.map((row) => row.map((value) => value || 0)));

  const talkers = await Array.fromAsync(names, async (name, index) => {
    const pair = pairs[index];
    if (pair < 0) warn(`No result is left for the true ${name}, who scores as silence.`);
    const track = pair < 0 ? NO_TRACK : await readTrack(join(folder, found[pair].pitch));
    const truePitch = await readTruePitch(join(truth, pitchFile(name)), settings);
    return {
      pairedWith: found[pair]?.name ?? 'none',
      estoi: pair < 0 ? 0 : estois[index][pair],
      siSdrDb: siSdr(dry[index], heard[pair] ?? new Float32Array(dry[index].length)),
      ...pitchErrors(track, truePitch, { tolerance: settings.tolerance / 100 }),
    };
  });
  const mean = (name: 'estoi' | 'siSdrDb') => meanOf(talkers.map((scores) => scores[name]).filter(Number.isFinite));
  const all = {
    talkersFound: found.length,
    talkerCount: names.length,
    ...turns.result,
    estoi: mean('estoi'),
    siSdrDb: mean('siSdrDb'),
    ...poolPitchErrors(talkers),
  };
  return { all, ...Object.fromEntries(names.map((name, index) => [name, talkers[index]])) };
}

async function talkersIn(folder: string, list: string): Promise<Listed[]> {
  const path = join(folder, list);
  if (!existsSync(systemPath(path))) {
    throw new Error(`${folder} has no ${list}; give first the folder that separate wrote, then that of simulate.`);
  }
  return readText(path, (text) => {
    const talkers = (parseJson(text) as { talkers?: unknown } | null)?.talkers;
    if (!Array.isArray(talkers)) throw new Error('It has no list of talkers; make the folder again.');
    return talkers.map((talker, index) => {
      const { name = `talker-${index}`, audio = `${name}.wav`, pitch = `${name}.csv` } = talker ?? {};
      return { name, audio, pitch };
    });
  });
}
