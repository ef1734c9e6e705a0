import { type Figure, formatHertz, HALF_WIDTH } from './figure.ts';
import { drawHeatMap } from './heat-map.ts';

export interface BeamPatternPlot {
  title: string;
  /** Both rise in equal steps. */
  azimuthsDeg: ArrayLike<number>;
  frequencies: ArrayLike<number>;
  /** A row for each frequency, with 0 dB in the steered direction. */
  gainsDb: readonly ArrayLike<number>[];
}

const RANGE_DB = 30;

/** A beam's gain over azimuth and frequency. */
export function plotBeamPattern({ title, azimuthsDeg, frequencies, gainsDb }: BeamPatternPlot): Figure {
  const [left, right] = cellEdges(azimuthsDeg);
  const stepDeg = right - left > 200 ? 60 : 30;
  const ticks = Array.from({ length: 720 / stepDeg + 1 }, (_, step) => step * stepDeg - 360);
  return drawHeatMap({
    title,
    caption: 'Bright is heard and dark is removed. The upright stripe is the look; any other bright arc lets sound in.',
    width: HALF_WIDTH,
    height: 260,
    x: { label: 'Azimuth (°)', domain: [left, right], ticks: ticks.filter((tick) => tick >= left && tick <= right) },
    y: { label: 'Frequency (Hz)', domain: cellEdges(frequencies), tickFormat: formatHertz },
    marks: [],
    columnCount: azimuthsDeg.length,
    rowCount: frequencies.length,
    levelDb: (column, row) => gainsDb[row][column],
    rangeDb: RANGE_DB,
    colourLabel: 'Gain (dB)',
  });
}

/** Where the cells begin and end that are centred on equally spaced values. */
function cellEdges(centres: ArrayLike<number>): [number, number] {
  const [first, last] = [centres[0], centres[centres.length - 1]];
  const half = (last - first) / (centres.length - 1) / 2;
  return [first - half, last + half];
}
