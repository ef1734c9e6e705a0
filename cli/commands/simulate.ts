import { join } from 'node:path';
import type { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import type { Simulation } from '../../sim/index.ts';
import { formatArray } from '../../src/formats/array-writer.ts';
import { formatTrack } from '../../src/formats/track-text.ts';
import { aboutFile } from '../../src/node/errors.ts';
import { writeAudio } from '../../src/node/index.ts';
import { writeText } from '../../src/node/output.ts';
import { interruptibly } from '../interrupt.ts';
import { warn } from '../messages.ts';
import { protectInputs } from '../output.ts';
import { readScene } from '../scenes/read-scene.ts';

const EXAMPLE = `
A scene needs only its array. For example:
  { "array": "line:4x0.05", "seconds": 20, "seed": 1,
    "room": { "size": [6, 5, 3], "rt60": 0.5 },
    "talkers": [{ "azimuthDeg": 60, "distance": 1.5 }],
    "noises": [{ "field": "diffuse", "kind": "babble", "snrDb": 0 }] }`;

export function register(program: Command): void {
  program
    .command('simulate')
    .description('render a scene: the mixture, its parts, the impulse responses and the true pitch')
    .argument('<scene>', 'a JSON file')
    .requiredOption('-o, --output <folder>', 'where the files go')
    .addHelpText('after', EXAMPLE)
    .action(render);
}

async function render(scenePath: string, { output }: { output: string }): Promise<void> {
  const { simulate } = await import('../../sim/scene/simulate.ts');
  const { scene, files } = await readScene(scenePath);
  const simulation = await aboutFile(scenePath, () => interruptibly(() => simulate(scene)));
  const results = Object.entries(resultsOf(simulation)).map(([name, content]) => ({
    path: join(output, name),
    content,
  }));
  protectInputs(
    files,
    results.map(({ path }) => path),
  );
  for (const { path, content } of results) {
    await (typeof content === 'string' ? writeText(path, content) : writeAudio(path, content));
  }
  simulation.talkers.forEach(({ pitchSource }, index) => {
    if (pitchSource !== 'tracked') return;
    warn(`talkers[${index}] has no labels, so pitch.csv holds the track of the clean speech, which is an estimate.`);
  });
}

function resultsOf({ mixture, speech, noise, dry, pitch, array, talkers, room, gain }: Simulation) {
  const rirName = (talker: number) => (talker === 0 ? 'rir.wav' : `rir-${talker}.wav`);
  const truth = {
    rahmonic: manifest.version,
    gain,
    room,
    talkers: talkers.map((talker, index) => ({ ...talker, rir: rirName(index) })),
  };
  const rounded = (_: string, value: unknown) => (typeof value === 'number' ? Number(value.toPrecision(7)) : value);
  return {
    'mixture.wav': mixture,
    'speech.wav': speech,
    'noise.wav': noise,
    'dry.wav': dry,
    ...Object.fromEntries(talkers.map(({ rir }, index) => [rirName(index), rir])),
    'pitch.csv': formatTrack(pitch),
    'microphones.json': formatArray(array, 'json'),
    'truth.json': `${JSON.stringify(truth, rounded, 2)}\n`,
  };
}
