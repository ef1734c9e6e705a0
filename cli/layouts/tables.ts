import type { MicrophoneArray } from '../../arrays/index.ts';
import type { BeamFigures, FixedBeamformer, LayoutMeasures, LayoutScores, MicrophoneErrors } from '../../sim/index.ts';
import { type Estimate, isClearlyAbove } from '../../sim/layout/interval.ts';
import { meanOf } from '../../src/dsp/sums.ts';
import { formatTable } from '../text-table.ts';

/** All that `array` finds out. */
export interface Study {
  sceneFile?: string;
  microphoneErrors?: MicrophoneErrors;
  layouts: Layout[];
}

export interface Layout {
  array: MicrophoneArray;
  measures: LayoutMeasures;
  scores?: LayoutScores;
}

/** A table for the terminal or the report, with the sentences that explain it. */
export interface NotedTable {
  table: string[][];
  notes: string[];
}

const SCORES = [
  { name: 'snrGainDb', heading: 'SNR gain (dB)', factor: 1, decimals: 1, isHighBetter: true },
  { name: 'estoi', heading: 'ESTOI', factor: 1, decimals: 2, isHighBetter: true },
  { name: 'grossErrorRate', heading: 'pitch errors (%)', factor: 100, decimals: 1, isHighBetter: false },
  { name: 'directionErrorDeg', heading: 'direction error (°)', factor: 1, decimals: 1, isHighBetter: false },
] as const;

export const FIGURE_LABELS: Record<keyof BeamFigures, string> = {
  directivityDb: 'Directivity index (dB)',
  whiteNoiseGainDb: 'White-noise gain (dB)',
  beamWidthDeg: 'Beam width (°)',
  sideLobeDb: 'Highest side lobe (dB)',
};

const SHAPE_NAMES = ['point', 'line', 'plane', 'solid'];
const OCTAVES_HZ = [250, 500, 1000, 2000, 4000, 8000];

/** One table for several layouts; for a single one, also its microphones and beams. */
export function formatStudy(study: Study): string {
  const [first, ...others] = study.layouts;
  const details =
    others.length > 0 ? [] : [positionTable(first.array), beamTable(first.measures, study.microphoneErrors)];
  return [comparisonTable(study), ...details]
    .map(({ table, notes }) => formatTable(table) + notes.map((note) => `  ${note}\n`).join(''))
    .join('\n');
}

export function comparisonTable({ layouts, sceneFile }: Study): NotedTable {
  const scores = layouts.flatMap((layout) => layout.scores ?? []);
  const columns = scores.length > 0 ? SCORES : [];
  const headings = ['layout', 'mics', 'shape', 'size (mm)', 'aliasing (Hz)', 'DI (dB)'];
  const rows = layouts.map(({ array, measures }, index) => [
    array.name ?? '',
    `${array.microphones.length}`,
    SHAPE_NAMES[measures.dimensions],
    fixed(1000 * measures.aperture, 0),
    fixed(measures.aliasingHz, 0),
    fixed(meanDirectivityDb(measures), 1),
    ...columns.map((column) => scoreCell(column, scores, index)),
  ]);
  const { azimuthDeg } = layouts[0].measures.look;
  const notes = [`DI: the superdirective beam's mean directivity index from 250 to 4000 Hz, towards ${azimuthDeg}°.`];
  if (scores.length > 0) {
    const where = sceneFile ?? 'a 6 × 5 × 3 m room with RT60 0.4 s and babble at 0 dB';
    notes.push(`Means ± 95 % intervals over ${scores[0].estoi.trials.length} scenes of ${where}.`);
  }
  if (scores.length > 1) notes.push('A * marks a layout that beats each other one beyond chance, scene by scene.');
  if (layouts.some(({ measures }) => measures.dimensions === 1)) {
    notes.push(`A line cannot tell front from back${scores.length > 0 ? '; its direction error forgives that' : ''}.`);
  }
  return { table: [[...headings, ...columns.map(({ heading }) => heading)], ...rows], notes };
}

function scoreCell(
  { name, factor, decimals, isHighBetter }: (typeof SCORES)[number],
  scores: LayoutScores[],
  index: number,
) {
  const own = scores[index][name];
  if (!Number.isFinite(own.mean)) return '-';
  const beats = (other: Estimate) => (isHighBetter ? isClearlyAbove(own, other) : isClearlyAbove(other, own));
  const isBest = scores.length > 1 && scores.every((other, at) => at === index || beats(other[name]));
  return `${isBest ? '* ' : ''}${fixed(factor * own.mean, decimals)} ± ${fixed(factor * own.margin, decimals)}`;
}

function meanDirectivityDb({ frequencies, beams }: LayoutMeasures): number {
  const inBand = beams.superdirective.directivityDb.filter(
    (_, row) => frequencies[row] >= 250 && frequencies[row] <= 4000,
  );
  return meanOf(inBand);
}

function positionTable({ microphones, channels, streamChannelCount }: MicrophoneArray): NotedTable {
  const rows = microphones.map((position, index) => [
    `${channels?.[index] ?? index}`,
    ...position.map((metres) => fixed(1000 * metres, 1)),
  ]);
  const notes = streamChannelCount ? [`The device's stream has ${streamChannelCount} channels.`] : [];
  return { table: [['channel', 'x (mm)', 'y (mm)', 'z (mm)'], ...rows], notes };
}

export function beamTable({ beams, frequencies, look, mirror }: LayoutMeasures, errors?: MicrophoneErrors): NotedTable {
  const rows = OCTAVES_HZ.map((hz) => frequencies.indexOf(hz));
  const beamRows = (beamformer: FixedBeamformer) => {
    const { percentiles, ambiguousDeg, ...figures } = beams[beamformer];
    const line = (label: string, values: number[]) => [`  ${label}`, ...rows.map((row) => fixed(values[row], 1))];
    const lines = Object.entries(FIGURE_LABELS).map(([name, label]) => line(label, figures[name as keyof BeamFigures]));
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
  if (errors) notes.push(describeErrors(errors));
  const headings = ['Hz', ...OCTAVES_HZ.map(String)];
  return { table: [headings, ...beamRows('delay-and-sum'), ...beamRows('superdirective')], notes };
}

export function describeErrors({ gainDb = 0, phaseDeg = 0, position = 0 }: MicrophoneErrors): string {
  return `The microphones' errors have deviations of ${gainDb} dB, ${phaseDeg}° and ${fixed(1000 * position, 1)} mm.`;
}

function fixed(value: number, decimals: number): string {
  return Number.isFinite(value) ? (Number(value.toFixed(decimals)) + 0).toFixed(decimals) : '-';
}
