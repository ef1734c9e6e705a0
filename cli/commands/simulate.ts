import { type Command, InvalidArgumentError } from 'commander';
import type { Scene } from '../../sim/index.ts';
import { aboutFile } from '../../src/node/errors.ts';
import { shardFlag } from '../batch-flags.ts';
import { countFlag } from '../flags.ts';
import { interruptibly } from '../interrupt.ts';
import { warn } from '../messages.ts';
import { protectInputs } from '../output.ts';
import type { DataSetFlags } from '../scenes/data-set.ts';
import { RESULT_KINDS, type ResultKind, resultPaths } from '../scenes/results.ts';

const EXAMPLE = `
A scene needs only its array. Any number may be a range, and any value a choice:
  { "array": "line:4x0.05", "seconds": 20, "seed": 1,
    "room": { "size": [6, 5, 3], "rt60": { "from": 0.2, "to": 0.8 } },
    "talkers": [{ "azimuthDeg": 60, "distance": 1.5 }],
    "noises": [{ "kind": { "oneOf": ["babble", "pink"] }, "snrDb": 0 }] }`;

export function register(program: Command): void {
  program
    .command('simulate')
    .description(
      'render a scene or a data set: the mixture, its parts, the impulse responses, the true pitch and turns',
    )
    .argument('<scene>', 'a JSON file')
    .requiredOption('-o, --output <folder>', 'where the files go')
    .option('--only <list>', `write only these of ${RESULT_KINDS.join(', ')}`, kindsFlag)
    .option('--count <items>', 'draw a data set, with a folder an item; a second run does what is missing', countFlag)
    .option('--jobs <count>', 'items at a time; one a core by default', countFlag)
    .option('--shard <i/n>', 'do only the ith of n shares of the items, such as 3/8', shardFlag)
    .addHelpText('after', EXAMPLE)
    .action(render);
}

async function render(scenePath: string, flags: Omit<DataSetFlags, 'count'> & { count?: number }): Promise<void> {
  const { output: folder, only, count } = flags;
  if (flags.shard && !count) throw new Error('--shard divides a data set; add --count.');
  const { checkTemplate, drawScene } = await import('../../sim/scene/draw.ts');
  const { mediaOf, readTemplate } = await import('../scenes/read-scene.ts');
  const { template, files } = await readTemplate(scenePath, folder);
  const draws = await aboutFile(scenePath, () => checkTemplate(template));
  const first = draws || count ? await aboutFile(scenePath, () => drawScene(template, 0)) : undefined;
  if (count) return (await import('../scenes/data-set.ts')).renderDataSet(template, scenePath, { ...flags, count });

  const item = { scenePath, scene: template as Scene, ...first, folder, only };
  protectInputs([...files, ...mediaOf(item.scene, scenePath).map(({ file }) => file)], resultPaths(item.scene, item));
  const { renderItem } = await import('../scenes/worker.ts');
  for (const message of await renderItem(item, interruptibly)) warn(message);
}

function kindsFlag(text: string): ResultKind[] {
  const kinds = text.split(',').map((name) => RESULT_KINDS.find((kind) => kind === name.trim().toLowerCase()));
  if (kinds.every((kind) => kind !== undefined)) return kinds;
  throw new InvalidArgumentError(`Expected a list such as mixture,dry out of ${RESULT_KINDS.join(', ')}.`);
}
