import type { Command } from 'commander';
import { checkStretch, type Stretch } from '../../src/formats/excerpt.ts';
import { musicalNoise, type PitchErrors, pitchErrors } from '../../src/metrics/index.ts';
import { inferredGainScores } from '../../src/metrics/inferred-gains.ts';
import { findLag } from '../../src/metrics/lag.ts';
import { readTrack } from '../../src/node/text-files.ts';
import { numberFlag } from '../flags.ts';
import { AUDIO_FILE, isFolder } from '../folders.ts';
import { addStretchFlags } from '../input.ts';
import { interruptibly } from '../interrupt.ts';
import { warn } from '../messages.ts';
import { writeResult } from '../output.ts';
import { audioScores, type Scores, scoreTable } from '../scores.ts';
import { readTruePitch } from '../scoring/references.ts';
import { scoreSeparation, scoreTurns } from '../scoring/separation.ts';
import { commonPart, readChannel, type Signal } from '../scoring/signals.ts';
import { formatTable } from '../text-table.ts';

interface ScoreFlags extends Stretch {
  noisy?: string;
  channel: number;
  tolerance: number;
  collar: number;
  json?: boolean;
}

const SCORERS = { audio: scoreAudio, 'a track': scoreTrack, turns: scoreTurns, 'a folder': scoreSeparation };

export function register(program: Command): void {
  const command = program
    .command('score')
    .description('score a pitch track, enhanced audio, turns or a folder of separated talkers against the truth')
    .argument('<result>', 'a track, an audio file, an RTTM file, or a folder that separate wrote')
    .argument(
      '<reference>',
      'the true pitch (0 or empty: unvoiced; -1: uncertain), the clean speech in time with it, the true turns, or a folder that simulate wrote',
    )
    .option('--tolerance <percent>', 'tracks: a larger pitch error is gross', numberFlag, 10)
    .option(
      '--noisy <file>',
      "audio: the enhancer's input, to be scored too; one channel adds the measures of its gains",
    )
    .option('--channel <number>', 'audio: the channel to take from files that have several', numberFlag, 0)
    .option('--collar <seconds>', 'turns: the time on each side of a true edge that is not scored', numberFlag, 0.25)
    .option('--json', 'print JSON, with rates as shares from 0 to 1');
  addStretchFlags(command).action(score);
}

async function score(result: string, reference: string, flags: ScoreFlags): Promise<void> {
  const [kind, other] = [result, reference].map(kindOf);
  if (kind !== other) {
    throw new Error(`Expected two of a kind, but ${result} is named as ${kind} and ${reference} as ${other}.`);
  }
  if (flags.noisy !== undefined && kind !== 'audio') throw new Error('--noisy is for scoring audio; leave it out.');
  if (!(flags.tolerance > 0 && flags.tolerance < 100)) {
    throw new Error(`Expected --tolerance in percent, above 0 and below 100, but got ${flags.tolerance}.`);
  }
  if (flags.collar < 0) throw new Error(`Expected --collar in seconds, from 0 up, but got ${flags.collar}.`);
  checkStretch(flags);
  const scores = await SCORERS[kind](result, reference, flags);
  await writeResult(flags.json ? `${JSON.stringify(scores, null, 2)}\n` : formatTable(scoreTable(scores)));
}

function kindOf(path: string): keyof typeof SCORERS {
  if (isFolder(path)) return 'a folder';
  if (/\.rttm$/i.test(path)) return 'turns';
  return AUDIO_FILE.test(path) ? 'audio' : 'a track';
}

async function scoreTrack(path: string, referencePath: string, flags: ScoreFlags): Promise<{ result: PitchErrors }> {
  const track = await readTrack(path);
  const reference = await readTruePitch(referencePath, flags);
  const result = pitchErrors(track, reference, { tolerance: flags.tolerance / 100 });
  if (result.counts.frames === 0) throw new Error(`${referencePath} has no labelled frame to score against.`);
  return { result };
}

async function scoreAudio(path: string, referencePath: string, flags: ScoreFlags): Promise<Record<string, Scores>> {
  const signals: Signal[] = [];
  for (const name of [referencePath, path, flags.noisy]) {
    if (name !== undefined) signals.push(await readChannel(name, flags.channel));
  }
  return interruptibly(() => scoreSignals(signals, flags));
}

function scoreSignals(signals: Signal[], stretch: Stretch): Record<string, Scores> {
  const [speech, enhanced, noisy] = commonPart(signals, stretch);
  if (speech.every((sample) => sample === 0)) throw new Error(`${signals[0].path} is silent; give the clean speech.`);
  const { sampleRate } = signals[0];
  const lagMs = (1000 * findLag(speech, enhanced)) / sampleRate;
  if (lagMs !== 0) {
    const offset = `${Math.abs(lagMs).toFixed(2)} ms ${lagMs > 0 ? 'late' : 'early'}`;
    warn(
      `${signals[1].path} seems to be ${offset}, which lowers its scores; shift it to be in time with the reference.`,
    );
  }
  const result = audioScores(speech, enhanced, sampleRate);
  if (!noisy) return { result };
  if (signals[2].channelCount === 1) Object.assign(result, inferredGainScores(speech, noisy, enhanced, sampleRate));
  result.musicalNoise = musicalNoise(noisy, enhanced, sampleRate, speech);
  return { noisy: audioScores(speech, noisy, sampleRate), result };
}
