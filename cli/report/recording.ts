import { dirname } from 'node:path';
import type { MicrophoneArray } from '../../arrays/index.ts';
import { vectors } from '../../src/kernels/vectors.ts';
import { aboutFile, aboutFileNow } from '../../src/node/errors.ts';
import type { PitchContour } from '../../src/pitch/track.ts';
import type { Tier } from '../../src/voice/intervals.ts';
import { writeResult } from '../output.ts';
import { type Assets, assetsBeside, assetsInPage, folderBeside } from './assets.ts';
import { leastCertain } from './doubts.ts';
import { SERIES_COLOURS } from './figure.ts';
import { plotLayout } from './layout-plot.ts';
import { renderReport, type Section } from './page.ts';
import { spectrogramPng, spectrogramTiles } from './pictures.ts';
import { plotRecording } from './signal-plot.ts';
import { Sound } from './sound.ts';
import { LOWEST_HZ, peakOf, RANGE_DB, Spectrogram } from './spectrogram.ts';
import { MAX_TILES_IN_VIEW, type ViewerData, type ViewerSound } from './viewer/data.ts';
import { renderViewer } from './viewer-page.ts';

export interface RecordingOptions {
  /** Ends in `.html`, or in `.svg` for the figure alone. */
  path: string;
  title: string;
  sampleRate: number;
  /** Where the sound starts in its file. It is added to every time that is shown. */
  startSeconds?: number;
  /** Shown under the title. */
  text?: string;
  inputLabel?: string;
  /** Stated on the page, except those that are undefined. */
  settings?: object;
  array?: MicrophoneArray;
  /** The true pitch, drawn under the track. */
  reference?: PitchContour;
}

/** With more samples than this in all, about 20 MB, the sounds and pictures lie in a folder beside the page. */
const MAX_SAMPLES_IN_PAGE = 10e6;
const OVERVIEW_COLUMNS = 8192;
const PEAKS = { maxCount: 200_000, minSeconds: 0.0005 };

/** Watches a recording of any length go by, with what is made of it, and saves a page in which to see and hear it. */
export class RecordingReport {
  private readonly options: RecordingOptions;
  private readonly sounds = new Map<string, Sound>();
  private readonly input: Sound;
  private readonly tiers: Tier[] = [];

  constructor(options: RecordingOptions) {
    this.options = options;
    this.input = this.sound(options.inputLabel ?? 'Input');
  }

  /** The sound of this name, which gets a spectrogram and a player. Its samples and frames count from time 0. */
  sound(name: string): Sound {
    const { path } = this.options;
    return this.sounds.getOrInsertComputed(name, () => aboutFileNow(path, () => new Sound(name, dirname(path))));
  }

  /** The next samples of one microphone. */
  readonly addInput = (samples: Float32Array): void => this.input.push(samples);

  /** The next enhanced samples. */
  readonly addOutput = (samples: Float32Array): void => this.sound('Enhanced').push(samples);

  /** The next frame of the recording's one track. It is drawn on the last sound, so that the first is seen as it is. */
  readonly addFrame: Sound['addFrame'] = (frame) => this.input.addFrame(frame);

  /** Labelled intervals or turns, with the times of the whole file. */
  addTiers(tiers: readonly Tier[]): void {
    const { startSeconds = 0 } = this.options;
    for (const { name, intervals } of tiers) {
      const shown = intervals
        .filter(({ label }) => label.trim() !== '')
        .map(({ start, end, label }) => ({ start: start - startSeconds, end: end - startSeconds, label }));
      this.tiers.push({ name, intervals: shown });
    }
  }

  /** Ends the recording, and writes the page with any further sections. */
  async save(sections: Section[] = []): Promise<void> {
    using opened = new DisposableStack();
    const { path, title, text, sampleRate, startSeconds, reference, array, settings } = this.options;
    const lanes = Array.from(this.sounds.values(), (sound, place): Lane => {
      const spectrogram = new Spectrogram(sampleRate, OVERVIEW_COLUMNS);
      for (const block of opened.use(sound).blocks()) spectrogram.push(block);
      spectrogram.flush();
      return { sound, spectrogram, track: sound.track, colour: SERIES_COLOURS[place % SERIES_COLOURS.length] };
    });
    const last = lanes[lanes.length - 1];
    if (lanes.slice(1).every(({ track }) => track.time.length === 0)) {
      [lanes[0].track, last.track, last.colour] = [last.track, lanes[0].track, lanes[0].colour];
    }
    const viewer = /\.svg$/i.test(path) ? [] : [await aboutFile(path, () => this.viewerSection(lanes))];
    const panels = lanes.map(({ sound, ...lane }) => ({ title: sound.name, ...lane }));
    const figure = {
      heading: 'The whole recording as a figure',
      figures: [plotRecording(panels, startSeconds, reference)],
    };
    const layout = array ? [{ heading: 'The array', figures: [plotLayout(array)] }] : [];
    const all = [{ text }, ...viewer, figure, ...sections, ...layout];
    await writeResult(renderReport({ title, sections: all, settings: { sampleRate, ...settings } }, path), path);
  }

  private async viewerSection(lanes: Lane[]): Promise<Section> {
    const { path, sampleRate, startSeconds = 0, reference } = this.options;
    const isLong = lanes.reduce((sum, { sound }) => sum + sound.length, 0) > MAX_SAMPLES_IN_PAGE;
    const assets = isLong ? assetsBeside(path, sampleRate) : assetsInPage(sampleRate);
    const duration = this.input.length / sampleRate;
    if (duration === 0) return { text: 'The recording is empty.' };
    const data: ViewerData = {
      startSeconds,
      duration,
      peaks: peaksOf(this.input, sampleRate),
      lowestHz: LOWEST_HZ,
      highestHz: sampleRate / 2,
      sounds: await Array.fromAsync(lanes.keys(), (place) => storeLane(lanes, place, assets)),
      reference: reference && { time: Array.from(reference.time), f0: Array.from(reference.f0) },
      tiers: this.tiers.map(({ name, intervals }) => ({
        name,
        intervals: intervals.filter(({ start, end }) => end >= 0 && start <= duration),
      })),
      doubts: leastCertain(lanes.map(({ track }) => track)),
    };
    return { content: renderViewer(data, RANGE_DB, isLong ? folderBeside(path) : undefined) };
  }
}

interface Lane extends Pick<ViewerSound, 'track' | 'colour'> {
  sound: Sound;
  spectrogram: Spectrogram;
}

/** All lanes have one gain and one colour scale, so that they compare by ear and by eye. */
async function storeLane(lanes: Lane[], place: number, assets: Assets): Promise<ViewerSound> {
  const { sound, spectrogram, track, colour } = lanes[place];
  const gain = 0.8 / (Math.max(...lanes.map(({ sound }) => sound.peak)) || 1);
  const peak = peakOf(lanes.map(({ spectrogram }) => spectrogram));
  const name = `sound-${place}`;
  const tiles = await Array.fromAsync(
    spectrogramTiles(sound, spectrogram.sampleRate, peak),
    async ({ png, ...stretch }, tile) => ({ ...stretch, url: await assets.addPicture(`${name}-${tile}.png`, png) }),
  );
  const [start, end] = spectrogram.span;
  const overview =
    tiles.length > MAX_TILES_IN_VIEW
      ? { start, end, url: await assets.addPicture(`${name}.png`, spectrogramPng(spectrogram.columns, peak)) }
      : undefined;
  return { name: sound.name, colour, url: await assets.addSound(`${name}.wav`, sound, gain), overview, tiles, track };
}

function peaksOf(sound: Sound, sampleRate: number): number[] {
  const length = Math.ceil(Math.max(sound.length / PEAKS.maxCount, PEAKS.minSeconds * sampleRate));
  return Array.from(sound.blocks(100 / (sound.peak || 1), length), (block) => {
    const v = vectors();
    return Math.round(v.maximum(v.abs(v.load(block))));
  });
}
