import { basename, extname } from 'node:path';
import type { Command } from 'commander';
import { isArrayName, type MicrophoneArray } from '../../arrays/index.ts';
import type { ComparisonOptions } from '../../sim/layout/compare.ts';
import { ARRAY_FORMATS, type ArrayFormat, formatArray } from '../../src/formats/array-writer.ts';
import { aboutFile } from '../../src/node/errors.ts';
import { readArray } from '../../src/node/index.ts';
import { countFlag, numberFlag } from '../flags.ts';
import { interruptibly } from '../interrupt.ts';
import type { Study } from '../layouts/tables.ts';
import { warn } from '../messages.ts';
import { protectInputs, writeResult } from '../output.ts';
import { startProgressBar } from '../progress.ts';
import { readScene } from '../scenes/read-scene.ts';

interface ArrayFlags {
  scene?: string;
  trials?: number;
  scenes: boolean;
  azimuth?: number;
  elevation?: number;
  json?: boolean;
  output?: string;
  report?: string;
  export?: string;
}

export function register(program: Command): void {
  program
    .command('array')
    .description('describe a layout, or compare several on the same simulated scenes')
    .argument('<array...>', 'presets such as respeaker-usb, shapes such as ring:6x0.046, or JSON, CSV or XML files')
    .option('--scene <file>', 'your room, talkers and noises; by default a meeting room with babble')
    .option('--trials <count>', 'scenes for each layout; 8 by default, and more narrow the intervals', countFlag)
    .option('--no-scenes', 'give only what follows from the geometry')
    .option('--azimuth <degrees>', 'where the fixed beams look; 90 by default', numberFlag)
    .option('--elevation <degrees>', 'the same, up from the x-y plane', numberFlag)
    .option('--json', 'give every figure as JSON')
    .option('-o, --output <file>', 'by default standard output')
    .option('--report <file>', 'also write an HTML report, or its first figure if the name ends in .svg')
    .option('--export <file>', 'only save the layout, as .json, .csv or Acoular .xml')
    .action((names: string[], flags: ArrayFlags) =>
      flags.export ? exportLayout(names, flags.export) : study(names, flags),
    );
}

async function exportLayout(names: string[], path: string): Promise<void> {
  if (names.length > 1) throw new Error(`--export saves one layout, but ${names.length} were named.`);
  const format = extname(path).slice(1).toLowerCase() as ArrayFormat;
  if (!ARRAY_FORMATS.includes(format))
    throw new Error(`Cannot export as ${path}; end the name in .json, .csv or .xml.`);
  protectInputs(filesAmong(names), [path]);
  const array = await readArray(names[0]);
  await writeResult(formatArray(array, format), path);
  if (format === 'xml' && array.channels?.some((channel, index) => channel !== index)) {
    warn(`Acoular's XML has no place for a channel map; the microphones are channels ${array.channels.join(', ')}.`);
  }
}

async function study(names: string[], flags: ArrayFlags): Promise<void> {
  const arrays: MicrophoneArray[] = [];
  for (const name of names) arrays.push({ ...(await readArray(name)), name: labelOf(name, names) });
  const { scene, files = [] } = flags.scene ? await readScene(flags.scene) : {};
  protectInputs([...filesAmong(names), ...files], [flags.output, flags.report]);

  const { checkedScenes, compareLayouts, DEFAULT_SCENE } = await import('../../sim/layout/compare.ts');
  const { measureLayout } = await import('../../sim/layout/measures.ts');
  const { formatStudy } = await import('../layouts/tables.ts');
  const options: ComparisonOptions = { scene, trials: flags.trials };
  const check = () => checkedScenes(arrays, options).flat().length;
  const sceneCount = flags.scene ? await aboutFile(flags.scene, check) : flags.scenes ? check() : 0;

  // Percentiles take a hundred times as long as the rest, and the comparison table has no place for them.
  const showsErrors = arrays.length === 1 || flags.json || flags.report;
  const microphoneErrors = showsErrors ? (scene?.microphoneErrors ?? DEFAULT_SCENE.microphoneErrors) : undefined;
  const look = { azimuthDeg: flags.azimuth, elevationDeg: flags.elevation };
  const measures = interruptibly(() => arrays.map((array) => measureLayout(array, { ...look, microphoneErrors })));

  const bar = flags.scenes ? await startProgressBar(sceneCount, 'scenes') : undefined;
  const compare = () => compareLayouts(arrays, { ...options, onProgress: () => bar?.increment() });
  const scores = flags.scenes ? interruptibly(compare) : [];
  bar?.stop();

  const layouts = arrays.map((array, index) => ({ array, measures: measures[index], scores: scores.at(index) }));
  const result: Study = { sceneFile: flags.scene, microphoneErrors, layouts };
  if (flags.report) {
    const { layoutReport } = await import('../layouts/report.ts');
    await writeResult(layoutReport(result, flags.report), flags.report);
  }
  await writeResult(flags.json ? `${JSON.stringify(result)}\n` : formatStudy(result), flags.output);
}

function filesAmong(names: string[]): string[] {
  return names.filter((name) => !isArrayName(name));
}

/** A file goes by its own name, unless another has the same. */
function labelOf(name: string, names: string[]): string {
  return names.filter((other) => basename(other) === basename(name)).length > 1 ? name : basename(name);
}
