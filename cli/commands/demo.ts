import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { beamPattern, type Scene, type Simulation, simulate } from '../../sim/index.ts';
import type { Audio } from '../../src/dsp/audio.ts';
import { pitchErrors } from '../../src/metrics/index.ts';
import { writeText } from '../../src/node/output.ts';
import { writeTrack } from '../../src/node/text-files.ts';
import { writeAudio } from '../../src/node/write-audio.ts';
import { enhance } from '../../src/pipeline/enhance.ts';
import { trackPitch } from '../../src/pipeline/pitch.ts';
import type { PitchTrack } from '../../src/pitch/track.ts';
import { interruptibly } from '../interrupt.ts';
import { protectInputs, writeResult } from '../output.ts';
import type { Section } from '../report/index.ts';
import { audioScores, scoreTable } from '../scores.ts';
import { formatTable } from '../text-table.ts';

const SCENE = {
  description: 'The scene of rahmonic demo.',
  array: 'thesis',
  seconds: 6,
  seed: 1,
  talkers: [{ azimuthDeg: 60, distance: 2, voice: { pitchHz: 130 } }],
  noises: [{ field: 'diffuse', kind: 'white', snrDb: -5 }],
} satisfies Scene;

const STORY = 'A synthetic voice, 5 dB below diffuse noise, at a line of ten microphones.';

const FILES = {
  'report.html': 'open this in a browser, to see and hear it',
  'mixture.wav': 'the ten noisy microphones',
  'enhanced.wav': 'what Rahmonic made of them',
  'clean.wav': 'the voice alone',
  'pitch.csv': 'the tracked pitch',
  'true-pitch.csv': 'the pitch that the voice was made with',
  'scene.json': 'the scene, for rahmonic simulate',
};

interface Results {
  track: PitchTrack;
  enhanced: Audio;
  tables: Required<Pick<Section, 'heading' | 'table'>>[];
}

export function register(program: Command): void {
  program
    .command('demo')
    .description('simulate ten microphones in noise, track the pitch, enhance, and write the audio and a report')
    .option('-o, --output <folder>', 'where the files go', 'rahmonic-demo')
    .action(demo);
}

async function demo({ output: folder, force }: { output: string; force?: boolean }): Promise<void> {
  const path = (name: keyof typeof FILES) => join(folder, name);
  if (!force) protectOtherFiles(folder);
  protectInputs(
    [],
    Object.keys(FILES).map((name) => join(folder, name)),
  );
  await writeResult(`${STORY}\n\n`);
  const simulation = simulate(SCENE);
  const results = interruptibly(() => trackAndEnhance(simulation));

  await writeText(path('scene.json'), `${JSON.stringify(SCENE, null, 2)}\n`);
  await writeAudio(path('mixture.wav'), simulation.mixture);
  await writeAudio(path('clean.wav'), simulation.dry);
  await writeAudio(path('enhanced.wav'), results.enhanced);
  await writeTrack(path('pitch.csv'), results.track);
  await writeTrack(path('true-pitch.csv'), simulation.pitch);
  await saveReport(path('report.html'), simulation, results);

  const tables = results.tables.map(({ heading, table: [[, ...header], ...rows] }) =>
    formatTable([[heading, ...header], ...rows]),
  );
  const files = Object.entries(FILES).map(([name, what]) => `${join(folder, name.padEnd(16))}${what}\n`);
  await writeResult([...tables, files.join('')].join('\n'));
}

/** An earlier demo's files are replaced, but not a user's that happen to have the same names. */
function protectOtherFiles(folder: string): void {
  const scene = join(folder, 'scene.json');
  if (existsSync(scene) && readFileSync(scene, 'utf8').includes(SCENE.description)) return;
  const taken = Object.keys(FILES).find((name) => existsSync(join(folder, name)));
  if (taken)
    throw new Error(`${join(folder, taken)} would be overwritten; name another folder with -o, or add --force.`);
}

function trackAndEnhance({ mixture, dry, pitch, array }: Simulation): Results {
  const { sampleRate } = mixture;
  const track = trackPitch(mixture, { array });
  const enhanced = enhance(mixture, { array, pitch: track });
  const pitchScores = (tracked: PitchTrack) => {
    const { grossErrorRate, fineRmse, voicingErrorRate } = pitchErrors(tracked, pitch);
    return { grossErrorRate, fineRmse, voicingErrorRate };
  };
  const speechScores = ({ channels }: Audio) => audioScores(dry.channels[0], channels[0], sampleRate);
  const pitchTable = scoreTable({
    'mm-cmap, 10 mics': pitchScores(trackPitch(mixture, { array, method: 'mm-cmap' })),
    'default, 1 mic': pitchScores(trackPitch(mixture, { channels: [0] })),
    'default, 10 mics': pitchScores(track),
  });
  const speechTable = scoreTable({
    'noisy input': speechScores(mixture),
    'beam only': speechScores(enhance(mixture, { array, pitch: track, beamOnly: true })),
    enhanced: speechScores(enhanced),
  });
  const tables = [
    { heading: 'Pitch (lower is better)', table: pitchTable },
    { heading: 'Speech (higher is better)', table: speechTable },
  ];
  return { track, enhanced, tables };
}

async function saveReport(path: string, { mixture, pitch, array }: Simulation, results: Results): Promise<void> {
  const { plotBeamPattern, plotLayout, RecordingReport } = await import('../report/index.ts');
  const report = new RecordingReport({
    path,
    title: 'Rahmonic demo',
    text: STORY,
    sampleRate: mixture.sampleRate,
    inputLabel: 'Microphone 0',
    reference: pitch,
    settings: { command: 'demo', array: SCENE.array, scene: 'scene.json', others: 'the defaults' },
  });
  const { time, f0, confidence } = results.track;
  report.addInput(mixture.channels[0]);
  report.addOutput(results.enhanced.channels[0]);
  for (const at of time.keys()) report.addFrame({ time: time[at], f0: f0[at], confidence: confidence[at] });
  const [talker] = SCENE.talkers;
  const pattern = beamPattern(array, { azimuthDeg: talker.azimuthDeg });
  const figures = [
    plotLayout({ ...array, name: 'Microphones, 5 cm apart' }, talker),
    plotBeamPattern({ title: 'Its delay-and-sum beam on the talker', ...pattern }),
  ];
  await report.save([...results.tables, { heading: 'The array', figures }]);
}
