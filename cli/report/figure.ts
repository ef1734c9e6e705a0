import * as Plot from '@observablehq/plot';
import { parseHTML } from 'linkedom';
import { Markup, markup } from './markup.ts';

/** A plot that stands alone: its title, axes and legend are all inside the SVG. */
export interface Figure {
  title: string;
  width: number;
  height: number;
  svg: Markup;
  /** How to read it, for the page around it. */
  caption?: string;
}

export const FULL_WIDTH = 960;
export const HALF_WIDTH = 470;

/** The plotting area within a figure, in pixels. */
export interface Frame {
  left: number;
  top: number;
  width: number;
  height: number;
}

export interface FigureOptions {
  title: string;
  caption?: string;
  width: number;
  /** Of the plotting area. */
  height: number;
  /** Room for a colour bar. */
  marginRight?: number;
  /** Both scales need a domain. A scale without a label gets no axis. */
  x: Plot.ScaleOptions;
  y: Plot.ScaleOptions;
  marks: Plot.Markish[];
  legend?: LegendEntry[];
  /** Drawn below the marks. */
  background?: (frame: Frame) => Markup;
}

export interface LegendEntry {
  name: string;
  colour: string;
}

/** Told apart in every kind of colour blindness. */
export const SERIES_COLOURS = ['#0072b2', '#d55e00', '#009e73', '#cc79a7', '#e69f00', '#56b4e9', '#000000'];
export const MARGIN = { left: 58, right: 18, top: 30, bottom: 42 };

/** A colour of its own for each series. Past the safe ones, hues follow each other by the golden angle. */
export function seriesColour(index: number): string {
  return SERIES_COLOURS[index] ?? `hsl(${(137.5 * index) % 360}, 60%, ${index % 2 ? 32 : 48}%)`;
}

const FONT = 'Helvetica, Arial, sans-serif';
const FONT_SIZE = 12;
/** There is no layout engine here to measure text with. */
const CHARACTER_WIDTH = 0.56 * FONT_SIZE;
const LEGEND_LINE = 18;
const LEGEND_SWATCH = 26;

/** Draws marks with the axes, type and margins that all figures share. */
export function drawFigure(options: FigureOptions): Figure {
  const { title, width, height, marginRight = MARGIN.right, x, y } = options;
  const frame = {
    left: MARGIN.left,
    top: MARGIN.top,
    width: width - MARGIN.left - marginRight,
    height,
  };
  const marginBottom = x.label ? MARGIN.bottom : 0;
  const plotHeight = MARGIN.top + frame.height + marginBottom;
  const axis = { labelAnchor: 'center', labelArrow: 'none', tickSize: 4 } as const;
  const plot = Plot.plot({
    document: parseHTML('<html></html>').document,
    width,
    height: plotHeight,
    marginLeft: MARGIN.left,
    marginRight,
    marginTop: MARGIN.top,
    marginBottom,
    x: x.label ? { ...axis, labelOffset: 36, ...x } : { axis: null, ...x },
    y: y.label ? { ...axis, labelOffset: 52, ...y } : { axis: null, ...y },
    marks: [...options.marks, x.label ? Plot.frame({ strokeWidth: 0.8 }) : null],
  });
  // Plot's style sheet would override the figure's own type and background.
  plot.querySelector('style')?.remove();
  const legend = drawLegend(options.legend ?? [], frame, plotHeight);
  const figure = toFigure(
    title,
    width,
    plotHeight + legend.height + 4,
    markup`<text x="${frame.left}" y="19" font-size="13" font-weight="bold">${shorten(title, 0.9 * frame.width)}</text>
${options.background?.(frame)}<g text-anchor="middle">${new Markup(plot.innerHTML)}</g>${legend.svg}`,
  );
  return { ...figure, caption: options.caption };
}

/** Panels one above the other, as one figure. */
export function stackFigures(title: string, panels: Figure[]): Figure {
  let height = 0;
  const placed = panels.map((panel) => {
    height += panel.height;
    return markup`<g transform="translate(0 ${height - panel.height})">${panel.svg}</g>`;
  });
  return toFigure(title, Math.max(...panels.map((panel) => panel.width)), height, markup`${placed}`);
}

function toFigure(title: string, width: number, height: number, content: Markup): Figure {
  const svg = markup`<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}"
role="img" aria-label="${title}" font-family="${FONT}" font-size="${FONT_SIZE}" color="#111" fill="currentColor">
<rect width="${width}" height="${height}" fill="white"/>${content}</svg>`;
  return { title, width, height, svg };
}

function drawLegend(entries: LegendEntry[], frame: Frame, top: number): { svg: Markup; height: number } {
  let x = 0;
  let height = entries.length > 0 ? LEGEND_LINE : 0;
  const drawn = entries.map(({ name, colour }) => {
    const label = shorten(name, frame.width - LEGEND_SWATCH);
    const width = LEGEND_SWATCH + label.length * CHARACTER_WIDTH;
    if (x > 0 && x + width > frame.width) [x, height] = [0, height + LEGEND_LINE];
    const place = `translate(${Math.round(frame.left + x)} ${top + height - LEGEND_LINE / 2})`;
    x += width + 14;
    return markup`<g transform="${place}"><path d="M0 0h20" stroke="${colour}" stroke-width="2.5"/>
<text x="${LEGEND_SWATCH}" y="4">${label}</text></g>`;
  });
  return { svg: markup`${drawn}`, height };
}

/** Keeps both ends, since file names tend to differ at either. */
function shorten(text: string, width: number): string {
  const characters = [...text];
  const half = Math.floor(width / CHARACTER_WIDTH / 2);
  if (characters.length <= 2 * half) return text;
  return [...characters.slice(0, half - 1), '…', ...characters.slice(-half)].join('');
}

/** 500, 1k, 2k: the labels of a frequency axis. */
export function formatHertz(hz: number): string {
  return hz < 1000 ? `${hz}` : `${hz / 1000}k`;
}

/** A logarithmic frequency axis with ticks at 1, 2 and 5 times the powers of ten. */
export function logFrequencyScale(low: number, high: number): Plot.ScaleOptions {
  const ticks = [10, 100, 1000, 10_000].flatMap((decade) => [decade, 2 * decade, 5 * decade]);
  return {
    // A true 'log' scale would drop the labels of some ticks.
    type: 'symlog',
    constant: 1e-3,
    label: 'Frequency (Hz)',
    domain: [low, high],
    ticks: ticks.filter((hz) => hz >= low && hz <= high),
    tickFormat: formatHertz,
  };
}
