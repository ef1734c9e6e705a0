import * as Plot from '@observablehq/plot';
import { drawFigure, type Figure, HALF_WIDTH, logFrequencyScale, SERIES_COLOURS } from './figure.ts';

/** One curve over frequency. */
export interface Curve {
  name: string;
  values: ArrayLike<number>;
  /** With `high`, a shaded band such as two percentiles. */
  low?: ArrayLike<number>;
  high?: ArrayLike<number>;
}

export interface FrequencyPlot {
  title: string;
  /** With its unit, as in "Directivity index (dB)". */
  label: string;
  /** Rising, above 0. */
  frequencies: ArrayLike<number>;
  curves: Curve[];
}

export function curveStyles(curves: Curve[]) {
  return curves.map(({ name }, index) => ({ name, colour: SERIES_COLOURS[index % SERIES_COLOURS.length] }));
}

/** Curves against a logarithmic frequency axis. Values that are not finite leave a gap. */
export function plotOverFrequency({ title, label, frequencies, curves }: FrequencyPlot): Figure {
  const hz = Array.from(frequencies);
  const legend = curveStyles(curves);
  const column = (values: ArrayLike<number>) => Array.from(values, (value) => (Number.isFinite(value) ? value : NaN));
  const bands = curves.map(
    ({ low, high }, index) =>
      low &&
      high &&
      Plot.areaY(hz, { x: hz, y1: column(low), y2: column(high), fill: legend[index].colour, opacity: 0.15 }),
  );
  const lines = curves.map(({ values }, index) =>
    Plot.line(hz, { x: hz, y: column(values), stroke: legend[index].colour }),
  );
  return drawFigure({
    title,
    width: HALF_WIDTH,
    height: 220,
    x: { ...logFrequencyScale(hz[0], hz[hz.length - 1]), grid: true },
    y: { label, grid: true, nice: true, ticks: 6 },
    marks: [bands, lines],
    legend,
  });
}
