import type { Command } from 'commander';
import { musicalNoise, type PitchErrors, pitchErrors } from '../../src/metrics/index.ts';
import { inferredGainScores } from '../../src/metrics/inferred-gains.ts';
import { findLag } from '../../src/metrics/lag.ts';
import { collectAudio } from '../../src/node/read-audio.ts';
import { readTrack } from '../../src/node/text-files.ts';
import { numberFlag } from '../flags.ts';
import { AUDIO_FILE } from '../folders.ts';
import { openInput } from '../input.ts';
import { interruptibly } from '../interrupt.ts';
import { warn } from '../messages.ts';
import { writeResult } from '../output.ts';
import { audioScores, type Scores, scoreTable } from '../scores.ts';
import { formatTable } from '../text-table.ts';

interface ScoreFlags {
  noisy?: string;
  channel: number;
  tolerance: number;
  json?: boolean;
}

/** One channel of a file. */
interface Signal {
  path: string;
  sampleRate: number;
  channelCount: number;
  samples: Float32Array;
}

/** Other tools often drop or add a last frame. */
const MAX_SURPLUS_SECONDS = 0.1;

export function register(program: Command): void {
  program
    .command('score')
    .description('score a pitch track against the true pitch, or enhanced audio against the clean speech')
    .argument('<result>', 'a track, or an audio file')
    .argument(
      '<reference>',
      'the true pitch (0 or empty: unvoiced; -1: uncertain), or the clean speech, in time with it',
    )
    .option('--tolerance <percent>', 'tracks: a larger pitch error is gross', numberFlag, 10)
    .option(
      '--noisy <file>',
      "audio: the enhancer's input, to be scored too; one channel adds the measures of its gains",
    )
    .option('--channel <number>', 'audio: the channel to take from files that have several', numberFlag, 0)
    .option('--json', 'print JSON, with rates as shares from 0 to 1')
    .action(score);
}

async function score(result: string, reference: string, flags: ScoreFlags): Promise<void> {
  const isAudio = AUDIO_FILE.test(result);
  if (isAudio !== AUDIO_FILE.test(reference)) {
    throw new Error(
      `Expected two tracks or two audio files, but only ${isAudio ? result : reference} is named as audio.`,
    );
  }
  const scores = await (isAudio ? scoreAudio : scoreTrack)(result, reference, flags);
  await writeResult(flags.json ? `${JSON.stringify(scores, null, 2)}\n` : formatTable(scoreTable(scores)));
}

async function scoreTrack(path: string, referencePath: string, flags: ScoreFlags): Promise<{ result: PitchErrors }> {
  if (flags.noisy !== undefined) throw new Error('--noisy is for scoring audio; leave it out for tracks.');
  if (!(flags.tolerance > 0 && flags.tolerance < 100)) {
    throw new Error(`Expected --tolerance in percent, above 0 and below 100, but got ${flags.tolerance}.`);
  }
  const track = await readTrack(path);
  const reference = await readTrack(referencePath);
  const result = pitchErrors(track, reference, { tolerance: flags.tolerance / 100 });
  if (result.counts.frames === 0) throw new Error(`${referencePath} has no labelled frame to score against.`);
  return { result };
}

async function scoreAudio(path: string, referencePath: string, flags: ScoreFlags): Promise<Record<string, Scores>> {
  const signals: Signal[] = [];
  for (const name of [referencePath, path, flags.noisy]) {
    if (name !== undefined) signals.push(await readChannel(name, flags.channel));
  }
  return interruptibly(() => scoreSignals(signals));
}

function scoreSignals(signals: Signal[]): Record<string, Scores> {
  const [speech, enhanced, noisy] = commonPart(signals);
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

async function readChannel(path: string, asked: number): Promise<Signal> {
  const reader = await openInput(path);
  try {
    const { sampleRate, channelCount } = reader;
    const channel = channelCount === 1 ? 0 : asked;
    if (!(Number.isInteger(channel) && channel >= 0 && channel < channelCount)) {
      throw new Error(`${path} has channels 0 to ${channelCount - 1}, but --channel is ${asked}.`);
    }
    async function* picked() {
      for await (const block of reader.blocks) yield [block[channel]];
    }
    const [samples] = (await collectAudio({ ...reader, channelCount: 1, blocks: picked() })).channels;
    const bad = samples.findIndex((sample) => !Number.isFinite(sample));
    if (bad >= 0)
      throw new Error(`${path} has ${samples[bad]} in channel ${channel} at ${bad / sampleRate} s; repair it.`);
    return { path, sampleRate, channelCount, samples };
  } finally {
    await reader.close();
  }
}

function commonPart(signals: Signal[]): Float32Array[] {
  const [first] = signals;
  const seconds = ({ samples, sampleRate }: Signal) => samples.length / sampleRate;
  for (const other of signals) {
    if (other.sampleRate !== first.sampleRate) {
      throw new Error(
        `${other.path} is at ${other.sampleRate} Hz but ${first.path} at ${first.sampleRate} Hz; resample one.`,
      );
    }
    const lengths = `${other.path} lasts ${seconds(other).toFixed(3)} s but ${first.path} ${seconds(first).toFixed(3)} s`;
    if (Math.abs(seconds(other) - seconds(first)) > MAX_SURPLUS_SECONDS) throw new Error(`${lengths}; cut them alike.`);
    if (seconds(other) !== seconds(first)) warn(`${lengths}; they are taken to start together.`);
  }
  const length = Math.min(...signals.map(({ samples }) => samples.length));
  return signals.map(({ samples }) => samples.subarray(0, length));
}
