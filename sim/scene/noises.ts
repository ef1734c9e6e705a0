import type { Block } from '../../src/dsp/audio.ts';
import { dbToAmplitude } from '../../src/dsp/decibels.ts';
import type { Random } from '../../src/dsp/random.ts';
import { segmentalSnr } from '../../src/metrics/snr.ts';
import { diffuse, mixingLength } from '../noise/diffuse.ts';
import { noiseSources } from '../noise/sources.ts';
import type { Propagation, Venue } from '../room/propagation.ts';
import { combine, loudestChannel, meanPower } from '../signals.ts';
import type { PlannedNoise } from './plan.ts';

/** One noise at the microphones, at an arbitrary level. A point noise comes with its propagation. */
export function renderNoise(noise: PlannedNoise, venue: Venue, random: Random, propagation?: Propagation): Block {
  const { microphones, sampleRate, length } = venue;
  const sound = noise.recording ? loudestChannel(noise.recording, sampleRate) : (noise.kind ?? 'white');
  const sources = (count: number, extra: number) => noiseSources(sound, count, length + extra, sampleRate, random);
  // It starts early, so that the room is already full of it.
  if (propagation) return propagation.render(sources(1, propagation.responses[0].length)[0]);
  if (noise.field === 'sensor') return sources(microphones.length, 0);
  const independent = sources(microphones.length, mixingLength({ microphones }, sampleRate));
  return diffuse(independent, { microphones }, sampleRate, noise.field === 'cylindrical' ? 'cylindrical' : 'spherical');
}

/** The factor that brings a noise to its SNR. */
export function noiseGain(
  { snrDb, snrMeasure }: PlannedNoise,
  speech: Block,
  noise: Block,
  sampleRate: number,
): number {
  const levelling = Math.sqrt(meanPower(speech) / meanPower(noise));
  if (snrMeasure === 'plain') return levelling * dbToAmplitude(-snrDb);
  const [levelled] = combine([speech[0]], noise, levelling);
  return levelling * dbToAmplitude(segmentalSnr(speech[0], levelled, sampleRate) - snrDb);
}
