import { basename } from 'node:path';
import { noiseSources } from '../../sim/noise/sources.ts';
import { dbToAmplitude } from '../../src/dsp/decibels.ts';
import { Random } from '../../src/dsp/random.ts';
import { resample } from '../../src/dsp/resampler.ts';
import { stftLayout } from '../../src/dsp/stft.ts';
import { meanOf } from '../../src/dsp/sums.ts';
import { applyGains, periodograms, segmentalSnr } from '../../src/metrics/index.ts';
import { segmentEnergies } from '../../src/metrics/segments.ts';
import { readAudio } from '../../src/node/index.ts';
import { readSpeechFolder } from '../support/speech.ts';

export const SAMPLE_RATE = 16_000;
/** Noise alone that precedes each utterance and is not scored, so that the noise tracker has settled. */
const LEAD_IN_SAMPLES = 2 * SAMPLE_RATE;
const RUMBLE_HZ = 65;

export interface Corpus {
  utterances: Float32Array[];
  noises: Map<string, 'white' | 'pink' | Float32Array>;
}

export interface Mixture {
  speech: Float32Array;
  noise: Float32Array;
  noisy: Float32Array;
  leadIn: Float32Array;
  snrDb: number;
}

/**
 * The start of the cleanest files in a folder, and the noises that are given as `name=path` or as a path. An enhancer
 * rightly removes a "clean" file's own offset, hum and hiss, which would be scored as distortion.
 */
export async function loadCorpus(
  folder: string,
  noiseFiles: string[],
  talkers: number,
  seconds: number,
): Promise<Corpus> {
  const files = await readSpeechFolder(folder, { sampleRate: SAMPLE_RATE, seconds });
  const candidates = files.map(({ name, samples }) => {
    const speech = withoutRumble(audible(name, samples));
    return { speech, range: dynamicRange(speech) };
  });
  const cleanest = candidates.sort((a, b) => b.range - a.range).slice(0, talkers);
  const corpus: Corpus = { utterances: cleanest.map(({ speech }) => speech), noises: new Map() };
  corpus.noises.set('white', 'white').set('pink', 'pink');
  for (const file of noiseFiles) {
    const [, name = basename(file), path = file] = /^(\w+)=(.+)$/.exec(file) ?? [];
    corpus.noises.set(name, await readFirstChannel(path));
  }
  return corpus;
}

async function readFirstChannel(path: string): Promise<Float32Array> {
  const { sampleRate, channels } = await readAudio(path);
  return audible(path, resample({ sampleRate, channels: [channels[0]] }, SAMPLE_RATE).channels[0]);
}

function audible(name: string, samples: Float32Array): Float32Array {
  if (samples.every((sample) => sample === 0)) throw new Error(`${name} is silent, so it has no SNR; leave it out.`);
  return samples;
}

function withoutRumble(samples: Float32Array): Float32Array {
  const layout = stftLayout({ sampleRate: SAMPLE_RATE, frameSeconds: 0.128, hopSeconds: 0.032, window: 'hann' });
  const highPass = Float32Array.from({ length: layout.binCount }, (_, bin) => Number(bin * layout.binHz > RUMBLE_HZ));
  return applyGains(samples, layout, periodograms(samples, layout).fill(highPass));
}

/** The mean energy over that of the quietest twentieth. */
function dynamicRange(samples: Float32Array): number {
  const energies = segmentEnergies(samples, SAMPLE_RATE).sort();
  return meanOf(energies) / energies[Math.floor(energies.length / 20)];
}

/** An utterance in its own seeded stretch of a noise, at a segmental SNR. */
export function mix(
  speech: Float32Array,
  sound: 'white' | 'pink' | Float32Array,
  snrDb: number,
  seed: number,
): Mixture {
  const [source] = noiseSources(sound, 1, LEAD_IN_SAMPLES + speech.length, SAMPLE_RATE, new Random(seed));
  const added = (noise: Float32Array) => speech.map((sample, index) => sample + noise[LEAD_IN_SAMPLES + index]);
  const factor = dbToAmplitude(segmentalSnr(speech, added(source), SAMPLE_RATE) - snrDb);
  const scaled = source.map((sample) => factor * sample);
  const [leadIn, noise] = [scaled.subarray(0, LEAD_IN_SAMPLES), scaled.subarray(LEAD_IN_SAMPLES)];
  return { speech, noise, noisy: added(scaled), leadIn, snrDb };
}
