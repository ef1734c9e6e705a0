import type { Block, StreamFormat } from '../dsp/audio.ts';
import { Resampler } from '../dsp/resampler.ts';
import type { Stage } from '../dsp/stage.ts';
import { type Spectra, Stft, type StftLayout, stftLayout } from '../dsp/stft.ts';

/** Up to this rate, transforming the whole band costs less than resampling it. */
const MAX_DIRECT_RATE = 16_000;
const RESAMPLER_REACH = 6;

/** The frames for finding a direction; a longer hop costs accuracy in noise. The finder works on any others too. */
export function directionLayout(inputRate: number): StftLayout {
  const sampleRate = inputRate > MAX_DIRECT_RATE ? 8000 : inputRate;
  return stftLayout({ sampleRate, frameSeconds: 0.032, hopSeconds: 0.024, window: 'root-hann' });
}

/** Turns a stream's blocks into the frames of a layout. */
export function directionFrames(format: StreamFormat, layout: StftLayout, next: Stage<Spectra>): Stage<Block> {
  const { sampleRate: fromRate, channelCount } = format;
  const stft = new Stft(layout, channelCount, 'centred', next);
  return new Resampler({ channelCount, fromRate, toRate: layout.sampleRate, reach: RESAMPLER_REACH }, stft);
}
