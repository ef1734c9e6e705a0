import type { Block } from '../dsp/audio.ts';
import { checkChoice } from '../dsp/choices.ts';
import { fork, type Stage } from '../dsp/stage.ts';
import { checkContour, contourReader } from '../pitch/contour.ts';
import { RobustTracker } from '../pitch/robust/tracker.ts';
import { PITCH_HOP_SECONDS, type PitchContour, type PitchFrame } from '../pitch/track.ts';
import type { SpeechFrame } from '../speech/frame.ts';
import { speechLayout } from '../speech/grid.ts';
import { drivingPitch, PitchFeed, type PitchSource } from './feed.ts';
import { type EstimatorOptions, PITCH_METHODS, pitchChain, pitchRange } from './pitch-chain.ts';
import type { Setup } from './setup.ts';

/** What drives the post-filter. */
export interface DrivingOptions extends EstimatorOptions {
  /** A track to drive the post-filter, or `own` for its own cepstral peak search. By default `method` tracks the pitch. */
  pitch?: PitchContour | 'own';
}

/** Where the pitch comes from, and the tracker that supplies it, if any, under the branch that it listens to. */
export interface PitchBranch {
  source: PitchSource;
  onChannels?: Stage<Block>;
  onSpeech?: Stage<SpeechFrame>;
  /** Samples for which the audio waits for its pitch. */
  latency: number;
}

/** Supplies the pitch for a post-filter whose frames are `frameLength` long. A tracker also hands its frames to `frames`. */
export function pitchBranch(
  setup: Setup,
  options: DrivingOptions,
  frameLength: number,
  frames: Stage<PitchFrame>,
): PitchBranch {
  const { pitch, method = 'robust', fmin, fmax } = options;
  const { sampleRate, live } = setup;
  checkChoice('method', PITCH_METHODS, method);
  if (pitch)
    return { source: pitch === 'own' ? known(() => ({ f0: undefined, confidence: 1 })) : given(pitch), latency: 0 };

  const feed = new PitchFeed();
  const hop = Math.ceil(PITCH_HOP_SECONDS * sampleRate);
  if (method !== 'robust') {
    const { stage, latency } = pitchChain(setup, { method, fmin, fmax }, fork(frames, feed));
    // Live, a frame takes the newest pitch that is sure to be there when the frame is complete.
    if (live) feed.lagSeconds = (latency + 2 + (hop - frameLength) / 2) / sampleRate;
    return { source: feed, onChannels: stage, latency: live ? 0 : latency + hop };
  }
  const settings = { ...pitchRange(options), layout: speechLayout(sampleRate), live };
  const tracker = new RobustTracker(settings, live ? frames : fork(frames, feed));
  if (!live) return { source: feed, onSpeech: tracker, latency: tracker.latencySamples + hop };
  const provisional = known(() => {
    const { candidates, strengths } = tracker.provisional();
    return drivingPitch(candidates[0], strengths[0]);
  });
  return { source: provisional, onSpeech: tracker, latency: 0 };
}

const known = (at: PitchSource['at']): PitchSource => ({ has: () => true, at });

function given(contour: PitchContour): PitchSource {
  if (typeof contour !== 'object') throw new TypeError(`Expected pitch to be 'own' or a track, but got '${contour}'.`);
  checkContour(contour, 'track');
  const read = contourReader(contour.time, contour.f0);
  return known((seconds) => drivingPitch(read(seconds), 1));
}
