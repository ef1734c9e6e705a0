import type { Block, StreamFormat } from '../../dsp/audio.js';
import { Resampler } from '../../dsp/resampler.js';
import type { Stage } from '../../dsp/stage.js';
import { type Spectra, Stft, type StftLayout, stftLayout } from '../../dsp/stft.js';

const RESAMPLER_REACH = 8;

/** The frames that suit direction finding best. The finder works on any others too. */
export function directionLayout(): StftLayout {
  return stftLayout({ sampleRate: 8000, frameSeconds: 0.032, hopSeconds: 0.016, window: 'hann' });
}

/** Turns a stream's blocks into the frames of a layout. */
export function directionFrames(format: StreamFormat, layout: StftLayout, next: Stage<Spectra>): Stage<Block> {
  const { sampleRate: fromRate, channelCount } = format;
  const stft = new Stft(layout, channelCount, 'centred', next);
  return new Resampler({ channelCount, fromRate, toRate: layout.sampleRate, reach: RESAMPLER_REACH }, stft);
}
