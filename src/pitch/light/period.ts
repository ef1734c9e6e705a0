import { TINY, type Vector, type Vectors } from '../../kernels/vectors.ts';
import type { LightSettings } from './settings.ts';

/** A pitch, and the normalised correlation of the frame with itself a whole number of its periods later. */
export interface Period {
  hz: number;
  correlation: number;
}

/**
 * The exact pitch near a rough one, from the lag at which the middle of the frame best repeats. A steady note repeats at
 * its period however few of them the frame holds, whereas its spectral peaks push each other aside.
 */
export function refinePeriod(v: Vectors, frame: Vector, roughHz: number, settings: LightSettings): Period {
  const { sampleRate, minLagSeconds, correlationSeconds } = settings;
  const refineShare = Math.max(settings.refineShare, settings.refineHz / roughHz);
  const periods = Math.ceil(minLagSeconds * roughHz);
  const roughLag = (periods * sampleRate) / roughHz;
  const room = v.length(frame) - roughLag * (1 + refineShare);
  const length = Math.round(Math.min(room, Math.max(correlationSeconds * sampleRate, 2 * roughLag)));
  const start = Math.round(Math.min(room - length, (v.length(frame) - length - roughLag) / 2));
  const early = v.slice(frame, start, length);
  const earlyEnergy = v.dot(early, early);
  const correlationAt = (lag: number) => {
    const late = v.slice(frame, start + lag, length);
    return v.dot(early, late) / Math.sqrt(earlyEnergy * v.dot(late, late) + TINY);
  };

  const first = Math.floor(roughLag * (1 - refineShare));
  let [before, middle] = [correlationAt(first - 1), correlationAt(first)];
  const best = { hz: roughHz, correlation: 0 };
  for (let lag = first; lag < roughLag * (1 + refineShare) + 1; lag++) {
    const after = correlationAt(lag + 1);
    if (middle > 0 && middle >= before && middle > after) {
      // A cosine through the three values. A parabola would pull the peak towards the nearest sample.
      const step = Math.acos(Math.max(-0.9, (before + after) / (2 * middle)));
      const phase = Math.atan((after - before) / (2 * middle * Math.sin(step)));
      const correlation = Math.min(1, middle / Math.cos(phase));
      if (correlation > best.correlation) {
        best.hz = (periods * sampleRate) / (lag + phase / step);
        best.correlation = correlation;
      }
    }
    before = middle;
    middle = after;
  }
  return best;
}
