import type { MicrophoneArray } from '../../arrays/index.ts';
import type { BeamFigures, FixedBeamformer, LayoutMeasures, MicrophoneErrors } from '../../sim/index.ts';
import { GOALS } from '../../sim/layout/goals.ts';
import { LEAST_SEPARATION_DEG, type OverLooks } from '../../sim/layout/looks.ts';
import { formatTable } from '../text-table.ts';
import { deviceNotes } from './device.ts';
import { fixed, type Layout, SCORES, type Study } from './study.ts';
import { beatsAll, verdict } from './verdict.ts';

/** A table for the terminal or the report, with the sentences that explain it. */
export interface NotedTable {
  table: string[][];
  notes: string[];
}

/** With their units. */
export const FIGURE_NAMES: Record<keyof BeamFigures, [string, string]> = {
  directivityDb: ['Directivity index', 'dB'],
  whiteNoiseGainDb: ['White-noise gain', 'dB'],
  beamWidthDeg: ['Beam width', '°'],
  sideLobeDb: ['Highest side lobe', 'dB'],
};

const SHAPE_NAMES = ['point', 'line', 'plane', 'solid'];
const OCTAVES_HZ = [250, 500, 1000, 2000, 4000, 8000];

/** The verdict and one table; for a single layout also its microphones and beams, and for a found one its microphones. */
export function formatStudy(study: Study): string {
  const [first, ...others] = study.layouts;
  const isAlone = others.length === 0;
  const tables = [
    comparisonTable(study),
    ...(isAlone || study.goal ? [positionTable(first.array)] : []),
    ...(isAlone ? [beamTable(first.measures)] : []),
  ].map(({ table, notes }) => formatTable(table) + notes.map((note) => `  ${note}\n`).join(''));
  return [`${verdict(study).join('\n')}\n`, ...tables].join('\n');
}

export function comparisonTable({ layouts, sceneFile, goal, microphoneErrors }: Study): NotedTable {
  const [{ scores, measures }] = layouts;
  const columns = scores ? SCORES : [];
  const headings = ['layout', 'mics', 'shape', 'size (mm)', 'aliasing (Hz)', 'DI (dB)', 'rejection (dB)'];
  const both = ({ mean, worst }: OverLooks) => `${fixed(mean, 1)} / ${fixed(worst, 1)}`;
  const rows = layouts.map((layout) => [
    layout.array.name ?? '',
    `${layout.array.microphones.length}`,
    SHAPE_NAMES[layout.measures.dimensions],
    fixed(1000 * layout.measures.aperture, 0),
    fixed(layout.measures.aliasingHz, 0),
    both(layout.measures.overLooks.directivityDb),
    both(layout.measures.overLooks.rejectionDb),
    ...columns.map((column) => scoreCell(column, layout, layouts)),
  ]);
  const looks = measures.overLooks.azimuthsDeg.map((azimuthDeg) => `${fixed(azimuthDeg, 0)}°`);
  const where = sceneFile ?? 'a 6 × 5 × 3 m room with RT60 0.4 s and babble at 0 dB';
  const notes = [
    goal && `The search raised the ${GOALS[goal].label}.`,
    `DI and rejection: the mean / the worst over looks ${looks.length > 1 ? `from ${looks[0]} to` : 'at'} ${looks.at(-1)}, for the superdirective beam from 250 to 4000 Hz.`,
    `DI is its directivity index, and rejection that of a second talker ${LEAST_SEPARATION_DEG}° or more away.`,
    describeErrors(microphoneErrors),
    scores && `Means ± 95 % intervals over ${scores.estoi.trials.length} scenes of ${where}.`,
    scores && layouts.length > 1 && 'A * marks a layout that beats each other one beyond chance, scene by scene.',
    layouts.some(({ measures }) => measures.dimensions === 1) &&
      `A line cannot tell front from back${scores ? '; its direction error forgives that' : ''}.`,
  ].filter((note) => typeof note === 'string');
  return { table: [[...headings, ...columns.map(({ heading }) => heading)], ...rows], notes };
}

function scoreCell(score: (typeof SCORES)[number], layout: Layout, layouts: Layout[]): string {
  const { name, factor, decimals } = score;
  const { mean = NaN, margin = NaN } = layout.scores?.[name] ?? {};
  if (!Number.isFinite(mean)) return '-';
  return `${beatsAll(layout, layouts, score) ? '* ' : ''}${fixed(factor * mean, decimals)} ± ${fixed(factor * margin, decimals)}`;
}

function positionTable(array: MicrophoneArray): NotedTable {
  const { microphones, channels } = array;
  const rows = microphones.map((position, index) => [
    `${channels?.[index] ?? index}`,
    ...position.map((metres) => fixed(1000 * metres, 1)),
  ]);
  return { table: [['channel', 'x (mm)', 'y (mm)', 'z (mm)'], ...rows], notes: deviceNotes(array) };
}

export function beamTable({ beams, frequencies, look, mirror }: LayoutMeasures): NotedTable {
  const rows = OCTAVES_HZ.map((hz) => frequencies.indexOf(hz));
  const beamRows = (beamformer: FixedBeamformer) => {
    const { percentiles, ambiguousDeg, ...figures } = beams[beamformer];
    const line = (label: string, values: number[]) => [`  ${label}`, ...rows.map((row) => fixed(values[row], 1))];
    const lines = Object.entries(FIGURE_NAMES).map(([name, [title, unit]]) =>
      line(`${title} (${unit})`, figures[name as keyof BeamFigures]),
    );
    if (percentiles) lines.splice(1, 0, line('  5th percentile with errors', percentiles[5].directivityDb));
    return [
      [beamformer, ...rows.map(() => '')],
      ...lines,
      ['  Grating lobes', ...rows.map((row) => `${ambiguousDeg[row].length}`)],
    ];
  };
  const where = ({ azimuthDeg, elevationDeg }: typeof look) =>
    `azimuth ${fixed(azimuthDeg, 0)}° and elevation ${fixed(elevationDeg, 0)}°`;
  const notes = [`The beams look at ${where(look)}.`];
  if (where(mirror) !== where(look)) notes.push(`They hear ${where(mirror)} just as well.`);
  const headings = ['Hz', ...OCTAVES_HZ.map(String)];
  return { table: [headings, ...beamRows('delay-and-sum'), ...beamRows('superdirective')], notes };
}

export function describeErrors({ gainDb = 0, phaseDeg = 0, position = 0 }: MicrophoneErrors): string {
  return `The microphones' errors have deviations of ${gainDb} dB, ${phaseDeg}° and ${fixed(1000 * position, 1)} mm.`;
}
