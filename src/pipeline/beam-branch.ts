import type { Block } from '../dsp/audio.ts';
import { type Delayed, fork, type Stage, thin } from '../dsp/stage.ts';
import { InverseStft, type Spectra, Stft, type StftLayout, stftLayout, thinnedLayout } from '../dsp/stft.ts';
import { RecordedNoise } from '../enhance/tuned/recorded-noise.ts';
import type { Feed } from './feed.ts';
import { frontEnd } from './front-end.ts';
import { hasFrontEnd, type Setup } from './setup.ts';

/** What else is told of the beam, besides the post-filter. */
export interface BeamListeners {
  /** Gets its samples. */
  onBeam?: Stage<Block>;
  /** Gets the noise that went into it. */
  recordedNoise?: Feed;
}

/** Offline, long frames hold more of a room's response, and so make better beams. */
export function offlineLayout(sampleRate: number): StftLayout {
  return stftLayout({ sampleRate, frameSeconds: 0.064, hopSeconds: 0.016, window: 'hann' });
}

export const DEREVERBERATION_TOP_HZ = 8000;

/** The stages from checked channels to the beam's spectra in `layout`. Its latency is in samples. */
export function beamBranch(
  setup: Setup,
  layout: StftLayout,
  listeners: BeamListeners,
  next: Stage<Spectra>,
): Delayed<Block> {
  const { onBeam, recordedNoise } = listeners;
  if (setup.live || !hasFrontEnd(setup)) {
    return inOneStft(setup, layout, recordedNoise, onBeam ? fork(new InverseStft(layout, 1, onBeam), next) : next);
  }
  const long = offlineLayout(setup.sampleRate);
  const reframed = new Stft(layout, 1, 'covering', next);
  const rebuilt = new InverseStft(long, 1, onBeam ? fork(onBeam, reframed) : reframed);
  const { stage, latency } = inOneStft(setup, long, recordedNoise, rebuilt);
  return { stage, latency: latency + layout.window.length - 1 };
}

function inOneStft(
  setup: Setup,
  layout: StftLayout,
  recordedNoise: Feed | undefined,
  next: Stage<Spectra>,
): Delayed<Block> {
  const { stage, latency } = frontEnd({ ...setup, layout, dereverberationTopHz: DEREVERBERATION_TOP_HZ }, next);
  const metered = recordedNoise ? fork(noiseMeter(setup, layout, recordedNoise), stage) : stage;
  const stft = new Stft(layout, setup.channelCount, 'covering', metered);
  return { stage: stft, latency: latency * layout.hop + layout.window.length - 1 };
}

/** It takes only frames that do not overlap. */
function noiseMeter({ channelCount }: Setup, layout: StftLayout, feed: Feed): Stage<Spectra> {
  const step = Math.round(layout.window.length / layout.hop);
  const thinned = thinnedLayout(layout, step);
  feed.hopSeconds = thinned.hopSeconds;
  return thin(step, new RecordedNoise(thinned, channelCount, feed));
}
