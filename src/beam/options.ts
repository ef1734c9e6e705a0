import type { MicrophoneArray } from '../../arrays/index.ts';
import type { StftLayout } from '../dsp/stft.ts';

/** Settings of an `AdaptiveBeam`. */
export interface AdaptiveBeamOptions {
  layout: StftLayout;
  channelCount: number;
  /** How long frames wait, so that their beam is also learnt from what follows them. 0 is live. */
  lookAheadSeconds: number;
  /** Seconds by which the talker reaches each channel. Without them, the beam finds and follows the talkers itself. */
  delays?: ArrayLike<number>;
  /** With a microphone for each channel. It is not needed, but helps to follow a talker who moves. */
  array?: MicrophoneArray;
}
