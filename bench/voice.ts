// The voice measures beside Praat's, the beam's effect on them, and the speed of `rahmonic voice` beside a Praat script.
//   node bench/voice.ts agreement|beam|speed FOLDER_OF_CLEAN_SPEECH
import { mkdtempDisposableSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { simulate } from '../sim/index.ts';
import { meanOf } from '../src/dsp/sums.ts';
import { type Audio, formatTextGrid, type Interval, measureVoice, resample, trackPitch } from '../src/index.ts';
import { writeAudio } from '../src/node/index.ts';
import { quantile, sorted } from '../src/voice/statistics.ts';
import { measureInTurn } from './speed/measure.ts';
import { readSpeechFolder } from './support/speech.ts';
import { printTable } from './support/table.ts';
import { PRAAT_SCRIPT, praatMeasures } from './voice/praat.ts';

const WAYS = [{}, { beam: true }, { beam: true, dereverberation: 'auto' }] as const;
const PARTS: Record<string, (speech: Audio[]) => Promise<void> | void> = { agreement, beam, speed };
const [part, folder] = process.argv.slice(2);
if (!PARTS[part] || !folder) throw new Error('Usage: node bench/voice.ts agreement|beam|speed FOLDER_OF_CLEAN_SPEECH');
using scratch = mkdtempDisposableSync(join(tmpdir(), 'rahmonic-'));
const utterances = await readSpeechFolder(folder, { count: 10, seconds: 12 });
await PARTS[part](utterances.map(({ sampleRate, samples }) => ({ sampleRate, channels: [samples] })));

async function agreement(speech: Audio[]): Promise<void> {
  const differences: Record<string, number[][]> = {};
  for (const audio of speech) {
    const seconds = audio.channels[0].length / audio.sampleRate;
    const halves = [0, 1].map((half) => ({ start: (half * seconds) / 2, end: ((half + 1) * seconds) / 2, label: 'x' }));
    for (const [kind, intervals] of [voicedStretches(audio), halves].entries()) {
      const { rows } = measureVoice(audio, { tiers: [{ name: '', intervals }], fmax: 600 });
      praatMeasures(...(await save(audio, intervals))).forEach((theirs, row) => {
        for (const [name, value] of Object.entries(theirs)) {
          differences[name] ??= [[], []];
          differences[name][kind].push(Math.abs(Number(rows[row][name as 'f1']) - value));
        }
      });
    }
  }
  const summary = (values: number[]) =>
    [0.5, 0.9].map((share) => Number(quantile(sorted(values.filter(Number.isFinite)), share).toPrecision(2)));
  const [stretches, halves] = differences.f1.map(({ length }) => length);
  printTable(
    ['difference', `${stretches} voiced stretches: median`, '90 %', `${halves} half files: median`, '90 %'],
    Object.entries(differences).map(([name, kinds]) => [name, ...kinds.flatMap(summary)]),
  );
}

/** Mean absolute errors against the same measures of the dry speech, in its voiced stretches. */
function beam(speech: Audio[]): void {
  const rooms = [
    [0, 40],
    [0, 20],
    [0.3, 40],
    [0.3, 20],
    [0.6, 10],
  ];
  const conditions = ['speech', 'held vowel'].flatMap((sound) =>
    rooms.map(([rt60, snrDb]) => ({ sound, rt60, snrDb })),
  );
  const columns = ['hnrDb', 'cppsDb', 'jitterPercent', 'shimmerPercent'] as const;
  const lines = conditions.map(({ sound, rt60, snrDb }) => {
    const errors = speech.slice(3, 7).flatMap((voice, seed) => {
      const source = sound === 'speech' ? { speech: voice } : ({ voice: { manner: 'held' }, start: 1 } as const);
      const { mixture, dry, array } = simulate({
        array: 'ring:6x0.046',
        seed,
        seconds: sound === 'speech' ? undefined : 5,
        room: rt60 ? { rt60 } : undefined,
        talkers: [{ azimuthDeg: 20 + 85 * seed, distance: 1, ...source }],
        noises: [{ kind: 'pink', snrDb }],
      });
      const tiers = [{ name: '', intervals: voicedStretches(dry) }];
      const truth = measureVoice(dry, { tiers }).rows;
      const ways = WAYS.map((way) => measureVoice(mixture, { tiers, array, ...way }).rows);
      return truth.map((row, at) => columns.map((name) => ways.map((rows) => Math.abs(rows[at][name] - row[name]))));
    });
    const cells = columns.map((_, column) => {
      const kept = errors.map((row) => row[column]).filter((ways) => ways.every(Number.isFinite));
      return WAYS.map((_, way) => meanOf(kept.map((ways) => ways[way])).toFixed(1)).join(' / ');
    });
    return [sound, rt60 || 'no room', snrDb, ...cells];
  });
  console.log('Errors on the best microphone / the beam / the beam after dereverberation');
  printTable(['sound', 'RT60 (s)', 'SNR (dB)', ...columns], lines);
}

async function speed(speech: Audio[]): Promise<void> {
  const lines = [];
  for (const sampleRate of [16_000, 44_100]) {
    const samples = Float32Array.from(speech.flatMap((audio) => [...resample(audio, sampleRate).channels[0]]));
    const audio = { sampleRate, channels: [samples] };
    const seconds = samples.length / sampleRate;
    const words = Array.from({ length: seconds / 0.3 }, (_, at) => ({
      start: 0.3 * at,
      end: 0.3 * (at + 1),
      label: 'x',
    }));
    for (const [name, intervals] of Object.entries({
      'every 0.3 s': words,
      'voiced stretches': voicedStretches(audio),
    })) {
      const [sound, grid] = await save(audio, intervals);
      const commands = [
        [process.execPath, join(import.meta.dirname, '../dist/cli.js'), 'voice', sound, '--intervals', grid],
        ['praat_nogui', '--run', PRAAT_SCRIPT, sound, grid, '0'],
      ];
      const [ours, praat] = measureInTurn(commands, 3, () => {}).map(({ cpuSeconds }) => cpuSeconds);
      const recording = `${seconds.toFixed(0)} s, ${sampleRate / 1000} kHz`;
      lines.push([recording, `${intervals.length}, ${name}`, ...[ours, praat, praat / ours].map((n) => n.toFixed(2))]);
    }
  }
  printTable(['recording', 'intervals', 'Rahmonic (CPU s)', 'Praat (CPU s)', 'times as fast (target 5)'], lines);
}

/** Stand-ins for labelled vowels: voiced runs of at least 0.2 s, less 30 ms at each end. */
function voicedStretches(audio: Audio): Interval[] {
  const voicing = Array.from(trackPitch(audio).f0, (f0) => (f0 > 0 ? 'v' : ' ')).join('');
  return Array.from(voicing.matchAll(/v{20,}/g), ({ index, 0: run }) => ({
    start: (index + 3) / 100,
    end: (index + run.length - 3) / 100,
    label: 'x',
  }));
}

async function save(audio: Audio, intervals: Interval[]): Promise<[sound: string, grid: string]> {
  const [sound, grid] = ['take.wav', 'take.TextGrid'].map((name) => join(scratch.path, name));
  const end = audio.channels[0].length / audio.sampleRate;
  await writeAudio(sound, audio, { sampleFormat: 'int16' });
  writeFileSync(grid, formatTextGrid({ start: 0, end, tiers: [{ name: 'x', intervals }] }));
  return [sound, grid];
}
