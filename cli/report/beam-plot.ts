import * as Plot from '@observablehq/plot';
import { toRadians } from '../../arrays/index.ts';
import { drawFigure, type Figure, formatHertz, HALF_WIDTH, MARGIN } from './figure.ts';
import { drawHeatMap } from './heat-map.ts';
import { type Curve, curveStyles } from './line-plot.ts';

export interface BeamPatternPlot {
  title: string;
  /** Both rise in equal steps. */
  azimuthsDeg: ArrayLike<number>;
  frequencies: ArrayLike<number>;
  /** A row for each frequency, with 0 dB in the steered direction. */
  gainsDb: readonly ArrayLike<number>[];
}

export interface PolarPlot {
  title: string;
  /** Once round the circle. */
  azimuthsDeg: ArrayLike<number>;
  /** Gains in decibels, with 0 dB in the steered direction. */
  curves: Curve[];
}

const RANGE_DB = 30;

/** A beam's gain over azimuth and frequency. */
export function plotBeamPattern({ title, azimuthsDeg, frequencies, gainsDb }: BeamPatternPlot): Figure {
  const [left, right] = cellEdges(azimuthsDeg);
  const stepDeg = right - left > 200 ? 60 : 30;
  const ticks = Array.from({ length: 720 / stepDeg + 1 }, (_, step) => step * stepDeg - 360);
  return drawHeatMap({
    title,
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

/** A beam's gain round the x-y plane, with a curve for each of a few frequencies or layouts. */
export function plotPolarPattern({ title, azimuthsDeg, curves }: PolarPlot): Figure {
  const height = 300;
  const reach = 1.2 * RANGE_DB;
  const halfWidth = (reach * (HALF_WIDTH - MARGIN.left - MARGIN.right)) / height;
  const point = (azimuthDeg: number, gainDb: number) => {
    const radius = Math.max(0, gainDb + RANGE_DB);
    return [radius * Math.cos(toRadians(azimuthDeg)), radius * Math.sin(toRadians(azimuthDeg))];
  };
  const round = (stepDeg: number) => Array.from({ length: 360 / stepDeg }, (_, step) => step * stepDeg);
  const ringsDb = [0, -10, -20];
  const grid = { stroke: '#bbb', strokeWidth: 0.8, curve: 'linear-closed' } as const;
  const legend = curveStyles(curves);
  return drawFigure({
    title,
    width: HALF_WIDTH,
    height,
    x: { domain: [-halfWidth, halfWidth] },
    y: { domain: [-reach, reach] },
    marks: [
      ringsDb.map((gainDb) =>
        Plot.line(
          round(3).map((azimuthDeg) => point(azimuthDeg, gainDb)),
          grid,
        ),
      ),
      round(30).map((azimuthDeg) => Plot.line([[0, 0], point(azimuthDeg, 0)], grid)),
      Plot.text(
        round(30).map((azimuthDeg) => point(azimuthDeg, 4)),
        { text: round(30).map((angle) => `${angle}°`) },
      ),
      curves.map(({ values }, index) =>
        Plot.line(
          Array.from(azimuthsDeg, (azimuthDeg, step) => point(azimuthDeg, values[step])),
          { stroke: legend[index].colour, curve: 'linear-closed' },
        ),
      ),
      Plot.text(
        ringsDb.map((gainDb) => point(255, gainDb - 1)),
        {
          text: ringsDb.map((gainDb) => `${gainDb} dB`.replace('-', '−')),
          fontSize: 10,
          fill: '#555',
          stroke: 'white',
        },
      ),
    ],
    legend,
  });
}

/** Where the cells begin and end that are centred on equally spaced values. */
function cellEdges(centres: ArrayLike<number>): [number, number] {
  const [first, last] = [centres[0], centres[centres.length - 1]];
  const half = (last - first) / (centres.length - 1) / 2;
  return [first - half, last + half];
}
