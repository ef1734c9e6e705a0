import { dbToPower } from '../../src/dsp/decibels.ts';
import type { Turn } from '../../src/metrics/diarization.ts';
import { meanPower } from '../signals.ts';

export const FRAMES_PER_SECOND = 100;
/** Sound counts as speech within this range of its loud frames. */
const SPEECH_RANGE_DB = 30;
const LOUD_QUANTILE = 0.98;
/** Shorter pauses do not end a turn, as in NIST's references. */
const BRIDGED_FRAMES = 30;

/** The power of each 10 ms. */
export function framePowers(samples: Float32Array, sampleRate: number): Float32Array {
  const edge = (frame: number) => Math.round((frame * sampleRate) / FRAMES_PER_SECOND);
  const length = Math.max(1, Math.floor((samples.length * FRAMES_PER_SECOND) / sampleRate));
  return Float32Array.from({ length }, (_, frame) => meanPower([samples.subarray(edge(frame), edge(frame + 1))]));
}

/** The power above which a frame of clean speech counts as spoken. */
export function speechThreshold(powers: Float32Array): number {
  const sounding = powers.filter((power) => power > 0).sort();
  return (sounding[Math.floor(LOUD_QUANTILE * sounding.length)] ?? 0) * dbToPower(-SPEECH_RANGE_DB);
}

/** The stretches in which clean speech is spoken. */
export function spokenTurns(name: string, powers: Float32Array, threshold = speechThreshold(powers)): Turn[] {
  const stretches: [number, number][] = [];
  powers.forEach((power, frame) => {
    if (!(power > threshold)) return;
    const last = stretches.at(-1);
    if (last && frame - last[1] < BRIDGED_FRAMES) last[1] = frame + 1;
    else stretches.push([frame, frame + 1]);
  });
  return stretches.map(([start, end]) => ({ name, start: start / FRAMES_PER_SECOND, end: end / FRAMES_PER_SECOND }));
}
