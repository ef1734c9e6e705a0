import * as Plot from '@observablehq/plot';
import { drawFigure, type Figure, HALF_WIDTH, logFrequencyScale, seriesColour } from './figure.ts';

/** One curve over frequency or azimuth. */
export interface Curve {
  name: string;
  values: ArrayLike<number>;
  /** With `high`, a shaded band such as two percentiles. */
  low?: ArrayLike<number>;
  high?: ArrayLike<number>;
}

export interface FrequencyPlot {
  title: string;
  caption: string;
  /** With its unit, as in "Directivity index (dB)". */
  label: string;
  /** Rising, above 0. */
  frequencies: ArrayLike<number>;
  curves: Curve[];
}

/** Curves against a logarithmic frequency axis. */
export function plotOverFrequency({ frequencies, ...plot }: FrequencyPlot): Figure {
  const hz = Array.from(frequencies);
  return plotCurves(plot, hz, logFrequencyScale(hz[0], hz[hz.length - 1]));
}

/** Curves against rising azimuths. */
export function plotOverAzimuth({
  azimuthsDeg,
  ...plot
}: Omit<FrequencyPlot, 'frequencies'> & { azimuthsDeg: number[] }): Figure {
  const domain = [azimuthsDeg[0] - 5, azimuthsDeg[azimuthsDeg.length - 1] + 5];
  return plotCurves(plot, azimuthsDeg, { label: 'Look (°)', domain, ticks: 7 });
}

/** Values that are not finite leave a gap. */
function plotCurves(
  { title, caption, label, curves }: Omit<FrequencyPlot, 'frequencies'>,
  x: number[],
  scale: Plot.ScaleOptions,
): Figure {
  const legend = curves.map(({ name }, index) => ({ name, colour: seriesColour(index) }));
  const column = (values: ArrayLike<number>) => Array.from(values, (value) => (Number.isFinite(value) ? value : NaN));
  const bands = curves.map(
    ({ low, high }, index) =>
      low && high && Plot.areaY(x, { x, y1: column(low), y2: column(high), fill: legend[index].colour, opacity: 0.15 }),
  );
  const lines = curves.map(({ values }, index) =>
    Plot.line(x, { x, marker: x.length === 1 ? 'dot' : undefined, y: column(values), stroke: legend[index].colour }),
  );
  return drawFigure({
    title,
    caption,
    width: HALF_WIDTH,
    height: 220,
    x: { ...scale, grid: true },
    y: { label, grid: true, nice: true, ticks: 6 },
    marks: [bands, lines],
    legend,
  });
}
