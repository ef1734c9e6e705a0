import type { Block } from '../dsp/audio.ts';
import { checkChoice } from '../dsp/choices.ts';
import { adapt, fork, type Stage } from '../dsp/stage.ts';
import { coveringCentre, type Spectra, type StftLayout } from '../dsp/stft.ts';
import { robustFrameSeconds } from '../pitch/robust/grid.ts';
import { RoughTracker } from '../pitch/robust/rough-tracker.ts';
import type { PitchContour, PitchFrame } from '../pitch/track.ts';
import { Feed } from './feed.ts';
import { type EstimatorOptions, PITCH_METHODS, type PitchChain, pitchChain, pitchRange } from './pitch-chain.ts';
import { drivingPitch, givenPitch, OWN_PITCH, type PitchSource } from './pitch-source.ts';
import { hasFrontEnd, type Setup } from './setup.ts';

/** What drives the post-filter. */
export interface DrivingOptions extends EstimatorOptions {
  /** A track to drive the post-filter, or `own` for its own cepstral peak search. By default `method` tracks the pitch. */
  pitch?: PitchContour | 'own';
}

/** Where the pitch comes from, and the tracker that supplies it, if any, with the branch that it listens to. */
export interface PitchBranch {
  source: PitchSource;
  onChannels?: Stage<Block>;
  onBeam?: Stage<Block>;
  /** Gets the post-filter's own frames. */
  onSpectra?: Stage<Spectra>;
  /** Samples for which the audio waits for its pitch. */
  latency: number;
}

/** Supplies the pitch for a post-filter in the given layout. A tracker also hands its frames to `frames`. */
export function pitchBranch(
  setup: Setup,
  { pitch, method = 'robust', fmin, fmax }: DrivingOptions,
  layout: StftLayout,
  frames: Stage<PitchFrame>,
): PitchBranch {
  checkChoice('method', PITCH_METHODS, method);
  if (pitch) return { source: pitch === 'own' ? OWN_PITCH : givenPitch(pitch), latency: 0 };
  const { sampleRate, window, hop } = layout;
  // The robust tracker listens to the finished beam, which saves it a front end of its own.
  const isOnBeam = method === 'robust' && hasFrontEnd(setup);
  const heard: Setup = isOnBeam ? { ...setup, channelCount: 1, dereverberation: 'off' } : setup;
  const source = new Feed();
  const listen = ({ stage }: PitchChain) => (isOnBeam ? { onBeam: stage } : { onChannels: stage });
  if (setup.live) {
    const tracker = pitchChain(heard, { method, fmin, fmax }, frames, source);
    // A frame takes the newest provisional pitch that is sure to be there when the frame is complete.
    const age = tracker.provisionalLatency + 2 + (isOnBeam ? window.length - hop : 0) - window.length / 2;
    source.hopSeconds = tracker.provisionalHopSeconds;
    source.lagSeconds = age / sampleRate + source.hopSeconds / 2;
    return { source, ...listen(tracker), latency: 0 };
  }
  const decided = fork(frames, adapt(source, drivingPitch));
  const range = pitchRange({ fmin, fmax });
  if (method === 'robust' && window.length / sampleRate >= robustFrameSeconds(range)) {
    const onSpectra = new RoughTracker(layout, range, decided);
    source.hopSeconds = layout.hopSeconds;
    source.lagSeconds = coveringCentre(layout, 0);
    return { source, onSpectra, latency: onSpectra.latencyFrames * hop };
  }
  const tracker = pitchChain(heard, { method, ...range }, decided);
  return { source, ...listen(tracker), latency: tracker.latency + Math.ceil(source.hopSeconds * sampleRate) };
}
