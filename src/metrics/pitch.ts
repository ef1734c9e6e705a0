import { checkOptions } from '../dsp/options.ts';
import { checkContour, contourReader } from '../pitch/contour.ts';
import type { PitchContour } from '../pitch/track.ts';

/** The tallies behind the pitch measures. They add up over files. */
export interface PitchErrorCounts {
  /** Reference frames that are labelled voiced or unvoiced. */
  frames: number;
  voicedFrames: number;
  grossErrors: number;
  voicingErrors: number;
  frameErrors: number;
  /** The squared relative errors of the voiced frames without a gross error, summed. */
  fineSquares: number;
}

/** How far a track is from its reference. Each is a share from 0 to 1, or NaN when no frame counts towards it. */
export interface PitchErrors {
  /** Voiced frames whose pitch is off by more than the tolerance, whatever the track's voicing (Gerkmann 2010, eq. 2.61). */
  grossErrorRate: number;
  /** The relative RMS error of the other voiced frames (eq. 2.62). */
  fineRmse: number;
  /** Frames with the wrong voicing. */
  voicingErrorRate: number;
  /** Frames with the wrong voicing, or voiced and more than 20 % off. */
  frameErrorRate: number;
  counts: PitchErrorCounts;
}

/** A track to be scored. Without `guess`, a voiced frame that it calls unvoiced is also a gross error. */
export type ScoredContour = PitchContour & { guess?: ArrayLike<number> };

const FRAME_ERROR_TOLERANCE = 0.2;

/**
 * Scores a track at the times of its reference. Reference frames with a negative `f0` are uncertain and left out.
 * `tolerance` is the θ of the gross error rate.
 */
export function pitchErrors(
  track: ScoredContour,
  reference: PitchContour,
  options: { tolerance?: number } = {},
): PitchErrors {
  checkOptions('pitchErrors', options, { tolerance: true });
  const { tolerance = 0.1 } = options;
  checkContour(track, 'track');
  checkContour(reference, 'reference');
  const voicedPitchAt = contourReader(track.time, track.f0);
  const guessAt = contourReader(track.time, track.guess ?? track.f0);
  const counts = noCounts();
  for (let frame = 0; frame < reference.time.length; frame++) {
    const truth = reference.f0[frame];
    if (truth < 0) continue;
    const isVoiced = truth > 0;
    const wrongVoicing = voicedPitchAt(reference.time[frame]) > 0 !== isVoiced;
    const error = isVoiced ? Math.abs(guessAt(reference.time[frame]) - truth) / truth : 0;
    counts.frames++;
    if (isVoiced) counts.voicedFrames++;
    if (error > tolerance) counts.grossErrors++;
    else counts.fineSquares += error ** 2;
    if (wrongVoicing) counts.voicingErrors++;
    if (wrongVoicing || error > FRAME_ERROR_TOLERANCE) counts.frameErrors++;
  }
  return fromCounts(counts);
}

/** The errors of several files taken as one, in which every frame weighs the same. */
export function poolPitchErrors(files: readonly PitchErrors[]): PitchErrors {
  const pooled = noCounts();
  for (const { counts } of files) {
    for (const name of Object.keys(pooled) as (keyof PitchErrorCounts)[]) pooled[name] += counts[name];
  }
  return fromCounts(pooled);
}

function noCounts(): PitchErrorCounts {
  return { frames: 0, voicedFrames: 0, grossErrors: 0, voicingErrors: 0, frameErrors: 0, fineSquares: 0 };
}

function fromCounts(counts: PitchErrorCounts): PitchErrors {
  return {
    grossErrorRate: counts.grossErrors / counts.voicedFrames,
    fineRmse: Math.sqrt(counts.fineSquares / (counts.voicedFrames - counts.grossErrors)),
    voicingErrorRate: counts.voicingErrors / counts.frames,
    frameErrorRate: counts.frameErrors / counts.frames,
    counts,
  };
}
