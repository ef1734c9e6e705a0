import { existsSync, readdirSync } from 'node:fs';
import { join, parse } from 'node:path';
import { resample } from '../../src/dsp/resampler.ts';
import { readAudio, readTrack } from '../../src/node/index.ts';
import type { PitchContour } from '../../src/pitch/track.ts';

/** One file of clean speech. */
export interface Utterance {
  name: string;
  sampleRate: number;
  /** The file's first channel. */
  samples: Float32Array;
  /** From NAME.f0.csv beside it: `time,f0`, with 0 for unvoiced and a negative value for uncertain. */
  labels?: PitchContour;
}

export interface SpeechFolderOptions {
  /** By default each file's own. */
  sampleRate?: number;
  /** Longer files and their labels are cut here. */
  seconds?: number;
  /** At most this many files, spread evenly over the folder. */
  count?: number;
}

/** Reads the WAV, FLAC and AIFF files of a folder, in the order of their names. */
export async function readSpeechFolder(folder: string, options: SpeechFolderOptions = {}): Promise<Utterance[]> {
  const { seconds = Number.POSITIVE_INFINITY } = options;
  if (!existsSync(folder)) throw new Error(`There is no folder ${folder}; name one that holds recordings of speech.`);
  const files = readdirSync(folder)
    .filter((file) => /^[^.].*\.(wav|flac|aiff?)$/i.test(file))
    .sort();
  if (files.length === 0) throw new Error(`${folder} holds no WAV, FLAC or AIFF file.`);
  const count = Math.min(options.count ?? files.length, files.length);
  const utterances: Utterance[] = [];
  for (let index = 0; index < count; index++) {
    const file = files[Math.floor((index * files.length) / count)];
    const { name } = parse(file);
    const audio = await readAudio(join(folder, file));
    const first = { ...audio, channels: [audio.channels[0].subarray(0, seconds * audio.sampleRate)] };
    const { sampleRate, channels } = resample(first, options.sampleRate ?? audio.sampleRate);
    const labelPath = join(folder, `${name}.f0.csv`);
    const labels = existsSync(labelPath) ? await readLabels(labelPath, channels[0].length / sampleRate) : undefined;
    utterances.push({ name, sampleRate, samples: channels[0], labels });
  }
  return utterances;
}

/** The same for a benchmark that needs every file's pitch. */
export async function readLabelledSpeech(
  folder: string,
  options?: SpeechFolderOptions,
): Promise<Required<Utterance>[]> {
  return (await readSpeechFolder(folder, options)).map(({ labels, ...rest }) => {
    if (!labels)
      throw new Error(`${rest.name} has no pitch labels; put them beside it as ${rest.name}.f0.csv (time,f0).`);
    return { ...rest, labels };
  });
}

async function readLabels(path: string, seconds: number): Promise<PitchContour> {
  const { time, f0 } = await readTrack(path);
  const times = Array.from(time).filter((at) => at < seconds);
  return { time: times, f0: Array.from(f0).slice(0, times.length) };
}
