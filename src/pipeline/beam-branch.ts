import type { Block } from '../dsp/audio.ts';
import type { Delayed, Stage } from '../dsp/stage.ts';
import { InverseStft, type Spectra, Stft, type StftLayout, stftLayout } from '../dsp/stft.ts';
import { frontEnd } from './front-end.ts';
import { hasFrontEnd, type Setup } from './setup.ts';

/**
 * Offline, long frames hold more of a room's response, which a null on another talker needs. Shorter ones let
 * dereverberation start sooner after the direct sound, which counts for more when everyone is kept.
 */
const OFFLINE_FRAME_SECONDS = { apart: 0.056, together: 0.048 };

export function offlineLayout(sampleRate: number, talkers: keyof typeof OFFLINE_FRAME_SECONDS): StftLayout {
  const frameSeconds = OFFLINE_FRAME_SECONDS[talkers];
  return stftLayout({ sampleRate, frameSeconds, hopSeconds: frameSeconds / 4, window: 'hann' });
}

/** The stages from checked channels to the beam's spectra in `layout`. Its latency is in samples. */
export function beamBranch(setup: Setup, layout: StftLayout, next: Stage<Spectra>): Delayed<Block> {
  if (setup.live || !hasFrontEnd(setup)) return inOneStft(setup, layout, next);
  const long = offlineLayout(setup.sampleRate, setup.talker === undefined ? 'together' : 'apart');
  const reframed = new Stft(layout, 1, 'covering', next);
  const { stage, latency } = inOneStft(setup, long, new InverseStft(long, 1, reframed));
  return { stage, latency: latency + layout.window.length - 1 };
}

function inOneStft(setup: Setup, layout: StftLayout, next: Stage<Spectra>): Delayed<Block> {
  const { stage, latency } = frontEnd({ ...setup, layout }, next);
  const stft = new Stft(layout, setup.channelCount, 'covering', stage);
  return { stage: stft, latency: latency * layout.hop + layout.window.length - 1 };
}
