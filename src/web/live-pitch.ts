import type { Block } from '../dsp/audio.ts';
import { type Stage, sink } from '../dsp/stage.ts';
import { type LightFrame, lightPitchChain } from '../pitch/light/tracker.ts';
import type { PitchRange } from '../pitch/track.ts';
import type { Renderer } from './processor.ts';
import type { Post } from './protocol.ts';
import { SoundingChannel } from './sounding-channel.ts';

/** The pitch node's work: the light tracker on the first channel that has sound. */
export class LivePitch implements Renderer {
  readonly latencySamples: number;
  private readonly tracker: Stage<Block>;
  private readonly channel: SoundingChannel;
  /** The context's time at the tracker's first sample. */
  private startTime?: number;

  constructor(sampleRate: number, range: Partial<PitchRange>, post: Post) {
    const postPitch = (frame: LightFrame) =>
      post({ type: 'event', name: 'pitch', detail: { ...frame, time: (this.startTime ?? 0) + frame.time } });
    const { stage, latency } = lightPitchChain({ ...range, sampleRate }, sink(postPitch));
    this.tracker = stage;
    this.latencySamples = latency;
    this.channel = new SoundingChannel(sampleRate);
  }

  render([input]: readonly Block[], output: Float32Array, time: number): void {
    this.startTime ??= time;
    this.tracker.push([this.channel.take(input, input[0]?.length ?? output.length)]);
  }
}
