import type { Block } from '../../src/dsp/audio.ts';
import { dbToAmplitude } from '../../src/dsp/decibels.ts';
import { Random } from '../../src/dsp/random.ts';
import { segmentalSnr } from '../../src/metrics/snr.ts';
import { diffuse, mixingLength } from '../noise/diffuse.ts';
import { noiseSources } from '../noise/sources.ts';
import { combine, loudestChannel, meanPower } from '../signals.ts';
import type { Acoustics } from './acoustics.ts';
import type { PlannedNoise } from './plan.ts';
import type { Source } from './stems.ts';

/** One noise, at an arbitrary level. */
export function soundNoise(noise: PlannedNoise, { venue, propagate }: Acoustics, random: Random): Source {
  const { microphones, sampleRate, length } = venue;
  const sound = noise.recording ? loudestChannel(noise.recording, sampleRate) : (noise.kind ?? 'white');
  // The seed of `random.fork()`, kept so that each rendering is the same.
  const seed = Math.floor(random.uniform(0, 2 ** 32));
  const sources = (count: number, extra: number) =>
    noiseSources(sound, count, length + extra, sampleRate, new Random(seed));
  if (noise.route) {
    const { responses, render, renderDirect } = propagate(noise.route);
    // It starts early, so that the room is already full of it.
    const [signal] = sources(1, responses[0].length);
    return { image: () => render(signal), dry: () => renderDirect(signal) };
  }
  if (noise.field === 'sensor') return { image: () => sources(microphones.length, 0) };
  const independent = () => sources(microphones.length, mixingLength(microphones, sampleRate));
  const field = noise.field === 'cylindrical' ? 'cylindrical' : 'spherical';
  return { image: () => diffuse(independent(), microphones, sampleRate, field) };
}

/** The factor that brings a noise to its SNR. */
export function noiseGain(
  { snrDb, snrMeasure }: Pick<PlannedNoise, 'snrDb' | 'snrMeasure'>,
  speech: Block,
  noise: Block,
  sampleRate: number,
): number {
  const levelling = Math.sqrt(meanPower(speech) / meanPower(noise));
  if (snrMeasure === 'plain') return levelling * dbToAmplitude(-snrDb);
  const [levelled] = combine([speech[0]], noise, levelling);
  return levelling * dbToAmplitude(segmentalSnr(speech[0], levelled, sampleRate) - snrDb);
}
