import type { MicrophoneArray } from '../../arrays/index.ts';
import type { Block, StreamFormat } from '../dsp/audio.ts';
import type { Stage } from '../dsp/stage.ts';
import type { PitchFrame, PitchRange } from '../pitch/track.ts';
import type { VoiceAnalysis } from '../voice/analysis.ts';
import { Enhancer } from './enhance.ts';
import { PitchTracker } from './pitch.ts';
import type { FrontEndOptions } from './setup.ts';

/** A channel that is measured. */
export interface MeasuredChannel {
  channel: number;
  /** It is a talker's own microphone, so its pitch is tracked on it alone. The others share that of all microphones. */
  isOwn: boolean;
  analysis: VoiceAnalysis;
}

/** Brings each measured channel as it is, and then its pitch, to its analysis. `onFrame` hears the first one's pitch. */
export function voiceChain(
  { array, ...options }: StreamFormat & PitchRange & { array?: MicrophoneArray },
  measured: readonly MeasuredChannel[],
  onFrame: (frame: PitchFrame) => void,
): Stage<Block> {
  const all = Array.from({ length: options.channelCount }, (_, channel) => channel);
  const groups = Map.groupBy(measured, ({ channel, isOwn }) => (isOwn ? channel : undefined));
  const trackers = Array.from(groups, ([own, group]) => ({
    tracker: new PitchTracker({
      ...options,
      ...(own === undefined ? { array, channels: all } : { channels: [own] }),
      playbackChannels: [],
      live: false,
    }),
    handOn(frame: PitchFrame) {
      for (const { analysis } of group) analysis.addPitch(frame.f0);
      if (group[0] === measured[0]) onFrame(frame);
    },
  }));
  return {
    push(block) {
      for (const { channel, analysis } of measured) analysis.addSamples(block[channel]);
      for (const { tracker, handOn } of trackers) tracker.push(block, handOn);
    },
    flush() {
      for (const { tracker, handOn } of trackers) tracker.flush(handOn);
      for (const { analysis } of measured) analysis.flush();
    },
    reset() {
      for (const { tracker } of trackers) tracker.reset();
      for (const { analysis } of measured) analysis.reset();
    },
  };
}

/** The beam without the post-filter, whose changing gains would be measured as the voice's. */
export function linearBeam(options: StreamFormat & FrontEndOptions, next: Stage<Block>): Stage<Block> {
  const beam = new Enhancer({ ...options, beamOnly: true, live: false });
  const handOn = (samples: Float32Array) => next.push([samples]);
  return {
    push: (block) => beam.push(block, handOn),
    flush() {
      beam.flush(handOn);
      next.flush();
    },
    reset() {
      beam.reset();
      next.reset();
    },
  };
}
