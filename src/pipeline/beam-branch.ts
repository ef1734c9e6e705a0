import type { Block } from '../dsp/audio.ts';
import type { Delayed, Stage } from '../dsp/stage.ts';
import { InverseStft, type Spectra, Stft, type StftLayout, stftLayout } from '../dsp/stft.ts';
import { frontEnd } from './front-end.ts';
import { hasFrontEnd, type Setup } from './setup.ts';

/** Offline, long frames hold more of a room's response, and so make better beams. */
export function offlineLayout(sampleRate: number): StftLayout {
  return stftLayout({ sampleRate, frameSeconds: 0.064, hopSeconds: 0.016, window: 'hann' });
}

export const DEREVERBERATION_TOP_HZ = 8000;

/** The stages from checked channels to the beam's spectra in `layout`. Its latency is in samples. */
export function beamBranch(setup: Setup, layout: StftLayout, next: Stage<Spectra>): Delayed<Block> {
  if (setup.live || !hasFrontEnd(setup)) {
    return inOneStft(setup, layout, next);
  }
  const long = offlineLayout(setup.sampleRate);
  const reframed = new Stft(layout, 1, 'covering', next);
  const rebuilt = new InverseStft(long, 1, reframed);
  const { stage, latency } = inOneStft(setup, long, rebuilt);
  return { stage, latency: latency + layout.window.length - 1 };
}

function inOneStft(setup: Setup, layout: StftLayout, next: Stage<Spectra>): Delayed<Block> {
  const { stage, latency } = frontEnd({ ...setup, layout, dereverberationTopHz: DEREVERBERATION_TOP_HZ }, next);
  const stft = new Stft(layout, setup.channelCount, 'covering', stage);
  return { stage: stft, latency: latency * layout.hop + layout.window.length - 1 };
}
