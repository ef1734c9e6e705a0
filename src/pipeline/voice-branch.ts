import type { Block, StreamFormat } from '../dsp/audio.ts';
import type { PitchFrame } from '../pitch/track.ts';
import type { VoiceAnalysis } from '../voice/analysis.ts';
import type { ChosenChannel } from '../voice/best-channel.ts';
import { Enhancer } from './enhance.ts';
import type { InputOptions } from './input.ts';
import { PitchTracker } from './pitch.ts';
import type { EstimatorOptions } from './pitch-chain.ts';

type OnFrame = (frame: PitchFrame) => void;
type Options = StreamFormat & InputOptions & Pick<EstimatorOptions, 'fmin' | 'fmax'>;

/** Brings one signal and its pitch from the stream to an analysis. */
export interface Branch {
  channel: number | 'beam';
  analysis: VoiceAnalysis;
  push(block: Block, onFrame?: OnFrame): void;
  flush(onFrame?: OnFrame): void;
}

/** A channel as it was recorded. Its pitch comes from all microphones, unless it is the talker's own. */
export function channelBranch(options: Options, { channel, isOwn }: ChosenChannel, analysis: VoiceAnalysis): Branch {
  const { sampleRate, channelCount, array, channels, onWarning, fmin, fmax } = options;
  const heard = isOwn ? { channels: [channel] } : { array, channels };
  const tracker = new PitchTracker({ sampleRate, channelCount, ...heard, fmin, fmax, onWarning, live: false });
  const handOn = (onFrame?: OnFrame) => (frame: PitchFrame) => {
    analysis.addPitch(frame.f0);
    onFrame?.(frame);
  };
  return {
    channel,
    analysis,
    push(block, onFrame) {
      analysis.addSamples(block[channel]);
      tracker.push(block, handOn(onFrame));
    },
    flush(onFrame) {
      tracker.flush(handOn(onFrame));
      analysis.flush();
    },
  };
}

/** The beam without the post-filter, whose changing gains would be measured as the voice's. */
export function beamBranch(options: Options, analysis: VoiceAnalysis): Branch {
  const { sampleRate, channelCount, array, channels, onWarning, fmin, fmax } = options;
  const beam = new Enhancer({ sampleRate, channelCount, array, channels, onWarning, beamOnly: true, live: false });
  const mono = channelBranch({ sampleRate, channelCount: 1, fmin, fmax }, { channel: 0, isOwn: true }, analysis);
  return {
    channel: 'beam',
    analysis,
    push: (block, onFrame) => beam.push(block, (samples) => mono.push([samples], onFrame)),
    flush(onFrame) {
      beam.flush((samples) => mono.push([samples], onFrame));
      mono.flush(onFrame);
    },
  };
}
