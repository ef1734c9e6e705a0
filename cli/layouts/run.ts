import { basename } from 'node:path';
import { isArrayName, type MicrophoneArray } from '../../arrays/index.ts';
import { checkedScenes, compareLayouts, DEFAULT_TRIALS, MAX_TRIALS } from '../../sim/layout/compare.ts';
import type { Looks } from '../../sim/layout/looks.ts';
import { measureLayout } from '../../sim/layout/measures.ts';
import { DEFAULT_GOAL, DEFAULT_STEPS, optimiseLayout } from '../../sim/layout/optimise.ts';
import { type MicrophoneErrors, USUAL_ERRORS } from '../../sim/microphone-errors.ts';
import { checkTemplate, drawScene } from '../../sim/scene/draw.ts';
import type { Scene } from '../../sim/scene/scene.ts';
import { checkScene } from '../../sim/scene/schema.ts';
import { aboutFile } from '../../src/node/errors.ts';
import { readArray } from '../../src/node/index.ts';
import { interruptibly } from '../interrupt.ts';
import { checkTextName, protectInputs, writeResult } from '../output.ts';
import { startProgressBar } from '../progress.ts';
import { loadScene, mediaOf, readTemplate } from '../scenes/read-scene.ts';
import { checkExportName, exportLayout } from './export.ts';
import { type ArrayFlags, isOutlineName, readOutline } from './flags.ts';
import type { Study } from './study.ts';
import { formatStudy } from './tables.ts';

/** Stands in while a scene is read, before the layouts are known. */
const ANY_ARRAY = 'line:1x0.1';

/** Measures the named layouts, after any that a search finds, and writes the table and the report. */
export async function runStudy(names: string[], flags: ArrayFlags): Promise<void> {
  const named = await Array.fromAsync(new Set(names), async (name) => ({
    ...(await readArray(name)),
    name: labelOf(name, names),
  }));
  const { scenes, files = [] } = flags.scene ? await readScenes(flags.scene, flags.trials) : {};
  const outlines = flags.outline && !isOutlineName(flags.outline) ? [flags.outline] : [];
  protectInputs(
    [...names.filter((name) => !isArrayName(name)), ...files, ...outlines],
    [flags.output, flags.report, flags.export],
  );
  for (const path of [flags.output, flags.report]) checkTextName(path);
  if (flags.export) checkExportName(flags.export);

  const { azimuth: azimuthDeg, elevation: elevationDeg } = flags;
  const azimuthRangeDeg =
    flags.azimuths ?? (azimuthDeg === undefined ? undefined : ([azimuthDeg, azimuthDeg] as const));
  const microphoneErrors = (scenes && checkScene(scenes[0]).microphoneErrors) ?? USUAL_ERRORS;
  const options = { scene: scenes, trials: flags.trials, ...(flags.azimuths && { azimuthRangeDeg, elevationDeg }) };
  const check = (arrays: Scene['array'][]) => {
    const count = () => checkedScenes(arrays, options).flat().length;
    return flags.scene ? aboutFile(flags.scene, count) : flags.scenes ? count() : 0;
  };
  // A fault in the scenes should not wait for the search.
  if (flags.optimise) await check([ANY_ARRAY]);
  const arrays = [
    ...(flags.optimise ? await search(flags, { azimuthRangeDeg, elevationDeg }, microphoneErrors) : []),
    ...named,
  ];
  if (flags.export) await exportLayout(arrays[0], flags.export);
  const sceneCount = await check(arrays);

  // Percentiles take a hundred times as long as the rest, and the comparison table has no place for them.
  const percentiles = Boolean(arrays.length === 1 || flags.json || flags.report);
  const settings = { azimuthDeg, elevationDeg, azimuthRangeDeg, microphoneErrors, percentiles };
  const measures = interruptibly(() => arrays.map((array) => measureLayout(array, settings)));
  const compare = (onProgress: () => void) => compareLayouts(arrays, { ...options, onProgress });
  const scores = flags.scenes ? await withProgress(sceneCount, 'scenes', compare) : [];

  const layouts = arrays.map((array, index) => ({ array, measures: measures[index], scores: scores.at(index) }));
  const goal = flags.optimise ? (flags.measure ?? DEFAULT_GOAL) : undefined;
  const study: Study = { sceneFile: flags.scene, microphoneErrors, goal, layouts };
  if (flags.report) await writeResult((await import('./report.ts')).layoutReport(study, flags.report), flags.report);
  await writeResult(flags.json ? `${JSON.stringify(study)}\n` : formatStudy(study), flags.output);
}

async function search(flags: ArrayFlags, looks: Looks, microphoneErrors: MicrophoneErrors): Promise<MicrophoneArray[]> {
  const { count, spacing, measure, steps = DEFAULT_STEPS } = flags;
  if (!count || !flags.outline)
    throw new Error('--optimise needs --count and --outline, as in --count 6 --outline circle:50mm.');
  const options = {
    ...looks,
    count,
    outline: await readOutline(flags.outline),
    spacing,
    measure,
    steps,
    microphoneErrors,
  };
  const { best, ring, line } = await withProgress(steps, 'layouts', (onProgress) =>
    optimiseLayout({ ...options, onProgress }),
  );
  return [best, ring, line];
}

/** A scene with ranges gives a draw for each trial. */
async function readScenes(path: string, trials = DEFAULT_TRIALS): Promise<{ scenes: Scene[]; files: string[] }> {
  const { template: own, files } = await readTemplate(path);
  const template = { ...own, array: ANY_ARRAY };
  const draw = () =>
    checkTemplate(template)
      ? Array.from({ length: Math.min(trials, MAX_TRIALS) }, (_, trial) => drawScene(template, trial).scene)
      : [template as Scene];
  const named = await aboutFile(path, draw);
  const media = named.flatMap((scene) => mediaOf(scene, path).map(({ file }) => file));
  const scenes = await Array.fromAsync(named, (scene) => loadScene(scene, path));
  await aboutFile(path, () => checkScene(scenes[0]));
  return { scenes, files: [...files, ...media] };
}

async function withProgress<Result>(
  total: number,
  noun: string,
  work: (onProgress: () => void) => Result,
): Promise<Result> {
  const bar = await startProgressBar(total, noun);
  try {
    return interruptibly(() => work(() => bar?.increment()));
  } finally {
    bar?.stop();
  }
}

/** A file goes by its own name, unless another has the same. */
function labelOf(name: string, names: string[]): string {
  return names.some((other) => other !== name && basename(other) === basename(name)) ? name : basename(name);
}
