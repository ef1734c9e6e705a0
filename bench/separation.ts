// Scores `separate` on simulated conversations, or follows it through a long meeting with the built command line.
//   node bench/separation.ts SPEECH_FOLDER [TAKES]
//   node bench/separation.ts SPEECH_FOLDER --minutes 60
import { mkdtempDisposableSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { type Scene, simulate } from '../sim/index.ts';
import { meanOf } from '../src/dsp/sums.ts';
import { parseRttm } from '../src/formats/rttm.ts';
import { separate } from '../src/index.ts';
import { diarizationErrors, estoi, type Turn } from '../src/metrics/index.ts';
import { writeAudioStream } from '../src/node/index.ts';
import { measureInTurn } from './speed/measure.ts';
import { readSpeechFolder } from './support/speech.ts';
import { printTable } from './support/table.ts';

const RATE = 16_000;
const SECONDS = 20;
/** In the long meeting the first talker is silent for this long, from the second minute on. */
const SILENT_MINUTES = 10;

const { values, positionals } = parseArgs({ allowPositionals: true, options: { minutes: { type: 'string' } } });
const [folder, takes = '3'] = positionals;
const voices = await readSpeechFolder(folder, { sampleRate: RATE, seconds: SECONDS });

function meeting(array: string, rt60: number, azimuths: number[], overlap: number, seed: number, absent = -1): Scene {
  const talkers = azimuths.map((azimuthDeg, seat) => ({
    azimuthDeg,
    distance: 1.3,
    speech: { sampleRate: RATE, channels: [voices[(3 * seed + 7 * seat) % voices.length].samples] },
  }));
  const noises: Scene['noises'] = [
    { kind: 'pink', snrDb: 20 },
    { field: 'sensor', snrDb: 40 },
  ];
  return {
    array,
    room: { rt60 },
    seconds: SECONDS,
    seed,
    overlap,
    noises,
    talkers: talkers.filter((_, seat) => seat !== absent),
  };
}

function scoreConversations(): void {
  const scenes: [string, number, number[], number][] = [
    ['ring:8x0.1', 0.5, [40, 130], 1],
    ['ring:4x0.032', 0.35, [20, 100], 0.3],
    ['line:2x0.2', 0.3, [50, 120], 0.15],
    ['ring:6x0.05', 0.4, [30, 100, 190, 280], 0.2],
  ];
  const rows = scenes.map(([array, rt60, azimuths, overlap]) => {
    const scores = Array.from({ length: Number(takes) }, (_, take) => {
      const { mixture, talkers, turns } = simulate(meeting(array, rt60, azimuths, overlap, take + 1));
      const found = separate(mixture);
      const heard = found.flatMap(({ name, turns }) => turns.map((turn) => ({ ...turn, name })));
      const bestOf = (sounds: Float32Array[]) =>
        meanOf(talkers.map(({ dry }) => Math.max(...sounds.map((samples) => estoi(dry.channels[0], samples, RATE)))));
      const [before, after] = [[mixture.channels[0]], found.map(({ audio }) => audio.channels[0])].map(bestOf);
      return { isCounted: found.length === talkers.length, before, after, ...diarizationErrors(heard, turns) };
    });
    const mean = (key: 'before' | 'after' | 'diarizationErrorRate') => meanOf(scores.map((score) => score[key]));
    return [
      `${azimuths.length} at \`${array}\`, RT60 ${rt60} s, overlap ${overlap}`,
      `${scores.filter(({ isCounted }) => isCounted).length} of ${takes}`,
      `${(100 * mean('diarizationErrorRate')).toFixed(1)} %`,
      mean('before').toFixed(2),
      mean('after').toFixed(2),
    ];
  });
  printTable(['talkers', 'counted right', 'diarization error', 'ESTOI at microphone 0', 'ESTOI, separated'], rows);
}

async function followLongMeeting(minutes: number): Promise<void> {
  using scratch = mkdtempDisposableSync(join(tmpdir(), 'rahmonic-meeting-'));
  const [input, output] = ['meeting.wav', 'talkers'].map((name) => join(scratch.path, name));
  const azimuths = [30, 140, 260];
  const pieces = [-1, 0].map((absent) =>
    [1, 2].map((seed) => simulate(meeting('ring:8x0.1', 0.4, azimuths, 0.15, seed, absent))),
  );
  const truth: Turn[] = [];
  async function* blocks() {
    for (let start = 0; start < 60 * minutes; start += SECONDS) {
      const absent = Number(start >= 60 && start < 60 * (1 + SILENT_MINUTES));
      const { mixture, talkers } = pieces[absent][(start / SECONDS) % 2];
      for (const [seat, { turns }] of talkers.entries()) {
        truth.push(
          ...turns.map((turn) => ({ name: `seat-${seat + absent}`, start: start + turn.start, end: start + turn.end })),
        );
      }
      yield mixture.channels;
    }
  }
  await writeAudioStream(input, { sampleRate: RATE, channelCount: 8, sampleFormat: 'int16', blocks: blocks() });
  const watched = [process.execPath, '--require', join(import.meta.dirname, 'speed/drivers/peak-memory.cjs')];
  const [usage] = measureInTurn([[...watched, 'dist/cli.js', 'separate', input, '-o', output]], 1, () => {});
  const heard = parseRttm(readFileSync(join(output, 'turns.rttm'), 'utf8'));
  const { diarizationErrorRate, confusionRate } = diarizationErrors(heard, truth);
  const percents = [diarizationErrorRate, confusionRate].map((rate) => `${(100 * rate).toFixed(1)} %`);
  printTable(
    ['minutes', 'talkers found, of 3', 'diarization error', 'of it confusion', 'peak MB', 'CPU seconds'],
    [
      [
        minutes,
        new Set(heard.map(({ name }) => name)).size,
        ...percents,
        usage.megabytes.toFixed(0),
        usage.cpuSeconds.toFixed(0),
      ],
    ],
  );
}

if (values.minutes) await followLongMeeting(Number(values.minutes));
else scoreConversations();
