import * as Plot from '@observablehq/plot';
import { powerToDb } from '../../src/dsp/decibels.ts';
import type { PitchContour } from '../../src/pitch/track.ts';
import { drawFigure, type Figure, FULL_WIDTH, logFrequencyScale, stackFigures } from './figure.ts';
import { COLOUR_BAR_MARGIN, drawHeatMap } from './heat-map.ts';
import type { CaptionedFigure } from './page.ts';
import { LOWEST_HZ, peakOf, RANGE_DB, ROW_COUNT, type Spectrogram } from './spectrogram.ts';
import { isJoined } from './viewer/data.ts';

const TRACK_COLOUR = '#19e6ff';
const REFERENCE_COLOUR = '#c4c4c4';
const MAX_COLUMNS = 2000;
const MAX_FRAMES = 4000;

export interface Panel {
  title: string;
  spectrogram: Spectrogram;
  /** It may have no frames. */
  track: PitchContour;
  colour: string;
}

/** Spectrograms on one colour scale, each with its track on top, and under them the tracks alone. */
export function plotRecording(panels: Panel[], startSeconds = 0, reference?: PitchContour): CaptionedFigure {
  for (const { spectrogram } of panels) spectrogram.mergeDownTo(MAX_COLUMNS);
  const peak = peakOf(panels.map(({ spectrogram }) => spectrogram));
  const tracked = panels.filter(({ track }) => track.time.length > 0);
  const figures = panels.map((panel) => plotSpectrogram(panel, peak, startSeconds));
  if (tracked.length > 0) figures.push(plotPitch(tracked, startSeconds, reference));
  const caption =
    'Brighter is louder; where the pitch is right, its line runs along the lowest of the stacked harmonics.';
  return { ...stackFigures('Spectrograms', figures), caption };
}

function plotSpectrogram({ title, spectrogram, track }: Panel, peak: number, startSeconds: number): Figure {
  const points = linePoints(track, startSeconds, LOWEST_HZ);
  return drawHeatMap({
    title: track.time.length > 0 ? `${title}, with the pitch track` : title,
    width: FULL_WIDTH,
    height: 210,
    x: timeScale(spectrogram, startSeconds),
    y: logFrequencyScale(LOWEST_HZ, spectrogram.sampleRate / 2),
    marks: [
      Plot.line(points, { stroke: '#002b36', strokeWidth: 3.2, strokeOpacity: 0.75 }),
      Plot.line(points, { stroke: TRACK_COLOUR, strokeWidth: 1.6 }),
    ],
    columnCount: spectrogram.columns.length,
    rowCount: ROW_COUNT,
    levelDb: (column, row) => powerToDb(spectrogram.columns[column][row] / peak),
    rangeDb: RANGE_DB,
    colourLabel: 'Level (dB)',
  });
}

function plotPitch(panels: Panel[], startSeconds: number, reference?: PitchContour): Figure {
  const lines = panels.map(({ title, track, colour }) => ({
    name: panels.length > 1 ? title : 'tracked',
    colour,
    points: linePoints(track, startSeconds),
    strokeWidth: 1.8,
  }));
  if (reference) {
    lines.unshift({
      name: 'true',
      colour: REFERENCE_COLOUR,
      points: linePoints(reference, startSeconds),
      strokeWidth: 5,
    });
  }
  const pitches = lines.flatMap(({ points }) => points.map(([, hz]) => hz)).filter(Number.isFinite);
  const domain = pitches.length > 0 ? [0.9 * Math.min(...pitches), 1.1 * Math.max(...pitches)] : [60, 600];
  return drawFigure({
    title: pitches.length > 0 ? 'Pitch' : 'Pitch: no frame is voiced',
    width: FULL_WIDTH,
    height: 170,
    marginRight: COLOUR_BAR_MARGIN,
    x: timeScale(panels[0].spectrogram, startSeconds),
    y: { label: 'Pitch (Hz)', domain, ticks: 5, grid: true },
    marks: lines.map(({ points, colour, strokeWidth }) => Plot.line(points, { stroke: colour, strokeWidth })),
    legend: lines.length > 1 ? lines : undefined,
  });
}

function timeScale({ span }: Spectrogram, startSeconds: number): Plot.ScaleOptions {
  return { label: 'Time (s)', domain: span.map((time) => startSeconds + time), tickFormat: '~f' };
}

/** The voiced frames, thinned if they are many, with a gap wherever the line must break. A lone one is drawn as a dot. */
function linePoints(contour: PitchContour, startSeconds: number, lowestHz = 0): number[][] {
  const stride = Math.ceil(contour.time.length / MAX_FRAMES);
  const [time, f0] = [contour.time, contour.f0].map((column) =>
    Array.from(column).filter((_, at) => at % stride === 0),
  );
  return f0.flatMap((hz, frame) => {
    const point = [startSeconds + time[frame], hz];
    return !(hz > lowestHz) ? [] : isJoined({ time, f0 }, frame) ? [point] : [[point[0], Number.NaN], point];
  });
}
