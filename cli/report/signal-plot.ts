import * as Plot from '@observablehq/plot';
import { powerToDb } from '../../src/dsp/decibels.ts';
import type { PitchContour } from '../../src/pitch/track.ts';
import { drawFigure, type Figure, FULL_WIDTH, logFrequencyScale, SERIES_COLOURS } from './figure.ts';
import { COLOUR_BAR_MARGIN, drawHeatMap } from './heat-map.ts';
import { LOWEST_HZ, ROW_COUNT, type Spectrogram } from './spectrogram.ts';

const RANGE_DB = 60;
const TRACK_COLOUR = '#19e6ff';
const REFERENCE_COLOUR = '#c4c4c4';

/** Frames further apart in time or pitch than these are not joined by a line. The enhancer's frames are. */
const MAX_JOINED_SECONDS = 0.035;
const MAX_JOINED_OCTAVES = 0.3;

export interface SpectrogramPanel {
  title: string;
  spectrogram: Spectrogram;
  track?: PitchContour;
}

/** Spectrograms on one colour scale, so that their levels compare, each with its track on top. */
export function plotSpectrograms(panels: SpectrogramPanel[]): Figure[] {
  const columns = panels.flatMap(({ spectrogram }) => spectrogram.columns);
  const peak = Math.max(...columns.map((column) => Math.max(...column)));
  return panels.map(({ title, spectrogram, track }) => {
    const highestHz = spectrogram.sampleRate / 2;
    const points = track ? linePoints(track, spectrogram.span[1], LOWEST_HZ) : [];
    return drawHeatMap({
      title,
      width: FULL_WIDTH,
      height: 210,
      x: timeScale(spectrogram.span),
      y: logFrequencyScale(LOWEST_HZ, highestHz),
      marks: [
        Plot.line(points, { stroke: '#002b36', strokeWidth: 3.2, strokeOpacity: 0.75 }),
        Plot.line(points, { stroke: TRACK_COLOUR, strokeWidth: 1.6 }),
      ],
      columnCount: spectrogram.columns.length,
      rowCount: ROW_COUNT,
      levelDb: (column, row) => powerToDb(spectrogram.columns[column][row] / (peak || 1)),
      rangeDb: RANGE_DB,
      colourLabel: 'Level (dB)',
    });
  });
}

/** The track alone, over its reference if there is one, on the time axis of the spectrograms. */
export function plotPitch(track: PitchContour, span: [number, number], reference?: PitchContour): Figure {
  const [tracked, truth] = [track, reference].map((contour) => (contour ? linePoints(contour, span[1]) : []));
  const pitches = [...tracked, ...truth].map(([, hz]) => hz).filter(Number.isFinite);
  const domain = pitches.length > 0 ? [0.9 * Math.min(...pitches), 1.1 * Math.max(...pitches)] : [60, 600];
  return drawFigure({
    title: pitches.length > 0 ? 'Pitch' : 'Pitch: no frame is voiced',
    width: FULL_WIDTH,
    height: 170,
    marginRight: COLOUR_BAR_MARGIN,
    x: timeScale(span),
    y: { label: 'Pitch (Hz)', domain, ticks: 5, grid: true },
    marks: [
      Plot.line(truth, { stroke: REFERENCE_COLOUR, strokeWidth: 5 }),
      Plot.line(tracked, { stroke: SERIES_COLOURS[0], strokeWidth: 1.8 }),
    ],
    legend: reference && [
      { name: 'tracked', colour: SERIES_COLOURS[0] },
      { name: 'true', colour: REFERENCE_COLOUR },
    ],
  });
}

function timeScale(domain: [number, number]): Plot.ScaleOptions {
  return { label: 'Time (s)', domain, tickFormat: '~f' };
}

/** The voiced frames up to a time, with a gap wherever the line must break. A lone frame is drawn as a dot. */
function linePoints({ time, f0 }: PitchContour, endSeconds: number, lowestHz = 0): number[][] {
  const points: number[][] = [];
  for (let frame = 0; frame < time.length && time[frame] <= endSeconds; frame++) {
    if (!(f0[frame] > lowestHz)) continue;
    const isJoined =
      time[frame] - time[frame - 1] < MAX_JOINED_SECONDS &&
      Math.abs(Math.log2(f0[frame] / f0[frame - 1])) < MAX_JOINED_OCTAVES;
    if (!isJoined) points.push([time[frame], Number.NaN]);
    points.push([time[frame], f0[frame]]);
  }
  return points;
}
