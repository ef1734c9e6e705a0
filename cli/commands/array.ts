import { type Command, Option } from 'commander';
import { isArrayName } from '../../arrays/index.ts';
import { GOALS } from '../../sim/layout/goals.ts';
import { readArray } from '../../src/node/index.ts';
import { choiceOption, countFlag, numberFlag } from '../flags.ts';
import { exportLayout } from '../layouts/export.ts';
import { type ArrayFlags, lengthFlag, sectorFlag } from '../layouts/flags.ts';
import { protectInputs } from '../output.ts';

const SEARCH_FLAGS = ['count', 'outline', 'spacing', 'measure', 'steps'] as const;

export function register(program: Command): void {
  program
    .command('array')
    .description('describe a layout, compare several on the same simulated scenes, or search for the best')
    .argument('[array...]', 'presets such as respeaker-usb, shapes such as ring:6x0.046, or JSON, CSV or XML files')
    .option('--scene <file>', 'your room, talkers and noises; by default a meeting room with babble')
    .option('--trials <count>', 'scenes for each layout; 8 by default, and more narrow the intervals', countFlag)
    .option('--no-scenes', 'give only what follows from the geometry')
    .option('--azimuths <from:to>', 'where talkers may be, such as 30:150; all round by default', sectorFlag)
    .option('--azimuth <degrees>', 'the one direction in which the fixed beams are judged', numberFlag)
    .option('--elevation <degrees>', 'of those directions, up from the x-y plane', numberFlag)
    .option('--optimise', 'search for a layout, and compare it with the ring and the line of its size')
    .addOption(new Option('--optimize').implies({ optimise: true }).hideHelp())
    .option('--count <microphones>', 'search: how many', countFlag)
    .option('--outline <shape>', 'search: circle:RADIUS, rectangle:WIDTHxHEIGHT, or a file of corners')
    .option('--spacing <length>', 'search: the least distance between two microphones; 10mm by default', lengthFlag)
    .addOption(
      choiceOption('--measure <name>', 'search: what to raise; worst-directivity by default', Object.keys(GOALS)),
    )
    .option('--steps <count>', 'search: the layouts to try; 2000 by default', countFlag)
    .option('--json', 'give every figure as JSON')
    .option('-o, --output <file>', 'by default standard output')
    .option('--report <file>', 'also write an HTML report, or its first figure if the name ends in .svg')
    .option('--export <file>', 'save the named layout and stop, or save the found one: .json, .csv or Acoular .xml')
    .action(run);
}

async function run(names: string[], flags: ArrayFlags): Promise<void> {
  if (!flags.optimise) {
    const stray = SEARCH_FLAGS.find((name) => flags[name] !== undefined);
    if (stray) throw new Error(`--${stray} belongs to a search; add --optimise.`);
    if (names.length === 0) throw new Error('Name an array, such as ring:6x0.046, or search for one with --optimise.');
  }
  if (flags.optimise || !flags.export) return (await import('../layouts/run.ts')).runStudy(names, flags);
  if (names.length > 1) throw new Error(`--export saves one layout, but ${names.length} were named.`);
  protectInputs(isArrayName(names[0]) ? [] : names, [flags.export]);
  await exportLayout(await readArray(names[0]), flags.export);
}
