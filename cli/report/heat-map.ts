import * as Plot from '@observablehq/plot';
import { encode } from 'fast-png';
import { drawFigure, type Figure, type FigureOptions, type Frame } from './figure.ts';
import { dataUrl, type Markup, markup } from './markup.ts';

export interface HeatMapOptions extends Omit<FigureOptions, 'background' | 'marginRight'> {
  columnCount: number;
  rowCount: number;
  /** Decibels up to 0. Columns count from the left and rows from the bottom. */
  levelDb(column: number, row: number): number;
  /** A multiple of 10. */
  rangeDb: number;
  colourLabel: string;
}

export const COLOUR_BAR_MARGIN = 78;

/** More shades would only make the images of noise larger. */
const SHADES = 64;

/** Draws levels as one embedded image under vector axes and marks, with a colour bar. */
export function drawHeatMap(options: HeatMapOptions): Figure {
  const { columnCount, rowCount, levelDb, rangeDb } = options;
  const brightness = (column: number, row: number) => 1 + levelDb(column, row) / rangeDb;
  return drawFigure({
    ...options,
    marginRight: COLOUR_BAR_MARGIN,
    background: (frame) => markup`${image(frame, columnCount, rowCount, brightness)}${colourBar(frame, options)}`,
  });
}

function colourBar(frame: Frame, { rangeDb, colourLabel }: HeatMapOptions): Markup {
  const bar = { ...frame, left: frame.left + frame.width + 12, width: 10 };
  const right = bar.left + bar.width;
  const ticks = Array.from({ length: rangeDb / 10 + 1 }, (_, step) => {
    const y = bar.top + (bar.height * 10 * step) / rangeDb;
    return markup`<path d="M${right} ${y}h4" stroke="currentColor"/>
<text x="${right + 7}" y="${y + 4}">${step === 0 ? 0 : `−${10 * step}`}</text>`;
  });
  return markup`${image(bar, 1, SHADES, (_, row) => row / (SHADES - 1))}${ticks}
<text transform="translate(${right + 46} ${bar.top + bar.height / 2}) rotate(-90)" text-anchor="middle">${colourLabel}</text>`;
}

function image(frame: Frame, width: number, height: number, brightness: (column: number, row: number) => number) {
  const data = new Uint8Array(width * height).map((_, pixel) => {
    const value = brightness(pixel % width, height - 1 - Math.floor(pixel / width));
    return Math.round((SHADES - 1) * Math.max(0, Math.min(1, value)));
  });
  const png = encode({ width, height, data, channels: 1, palette: palette() });
  // The prefixed attribute is the one that older drawing programs read.
  return markup`<image x="${frame.left}" y="${frame.top}" width="${frame.width}" height="${frame.height}"
preserveAspectRatio="none" xmlns:xlink="http://www.w3.org/1999/xlink" xlink:href="${dataUrl('image/png', png)}"/>`;
}

/** Magma brightens evenly, so it also reads in grey print. */
function palette(): number[][] {
  const scale = Plot.scale({ color: { type: 'linear', scheme: 'magma', domain: [0, SHADES - 1] } });
  return Array.from({ length: SHADES }, (_, shade) => [...Buffer.from(scale.apply(shade).slice(1), 'hex')]);
}
