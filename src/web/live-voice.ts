import { allocateChannels, type Block } from '../dsp/audio.ts';
import { Random } from '../dsp/random.ts';
import { Enhancer } from '../pipeline/enhance.ts';
import type { PitchFrame } from '../pitch/track.ts';
import type { ProcessorMessage, VoiceSettings } from './protocol.ts';

/** What browsers give, and so the enhancer to have ready when the settings do not say. */
const USUAL_CHANNEL_COUNT = 2;
const WARM_UP_SECONDS = 1;

/**
 * The enhancer as Web Audio needs it: a block out for each block in, at a constant delay, whatever becomes of the input.
 */
export class LiveVoice {
  private readonly sampleRate: number;
  private readonly settings: VoiceSettings;
  private readonly post: (message: ProcessorMessage) => void;
  readonly latencySamples: number;
  private enhancer: Enhancer;
  private channelCount: number;
  /** The context's time at the enhancer's first sample. */
  private startTime?: number;
  private silence?: Block;
  /** A ring of enhanced samples. It is sized by the first block, and starts with the delay's worth of zeros. */
  private queue = new Float32Array(0);
  private readIndex = 0;
  private writeIndex: number;

  constructor(sampleRate: number, settings: VoiceSettings, post: (message: ProcessorMessage) => void) {
    this.sampleRate = sampleRate;
    this.settings = settings;
    this.post = post;
    this.channelCount = expectedChannelCount(settings);
    this.enhancer = this.makeEnhancer(settings);
    this.warmUp();
    this.latencySamples = this.enhancer.latencySamples;
    this.writeIndex = this.latencySamples;
  }

  /** `time` is the context's at the block's first sample. */
  render(input: Block, output: Float32Array, time: number): void {
    if (this.queue.length === 0) this.queue = new Float32Array(this.latencySamples + output.length);
    // An input that has ended or is disconnected comes as no channel or as one of zeros, which is no new format.
    if (input.length !== this.channelCount && !input.every(isSilent)) this.restart(input.length);
    this.startTime ??= time;
    this.silence ??= allocateChannels(this.channelCount, output.length);
    this.enhancer.push(input.length === this.channelCount ? input : this.silence, this.enqueue, this.postPitch);
    for (let index = 0; index < output.length; index++) {
      output[index] = this.queue[this.readIndex++];
      if (this.readIndex === this.queue.length) this.readIndex = 0;
    }
  }

  /** The first blocks would be late while the code is compiled, so a spare enhancer meets them before the stream does. */
  private warmUp(): void {
    const { sampleRate, channelCount } = this;
    const random = new Random(1);
    const spare = new Enhancer({ ...this.settings, sampleRate, channelCount, live: true });
    const noise = Array.from({ length: channelCount }, () =>
      random.noise(Math.round(WARM_UP_SECONDS * sampleRate), 0.1),
    );
    spare.push(noise, () => {});
  }

  private restart(channelCount: number): void {
    this.enhancer.flush(this.enqueue, this.postPitch);
    this.channelCount = channelCount;
    this.startTime = undefined;
    this.silence = undefined;
    try {
      this.enhancer = this.makeEnhancer(this.settings);
    } catch (error) {
      const { array, channels, azimuthDeg, elevationDeg, beamformer, ...blind } = this.settings;
      this.enhancer = this.makeEnhancer(blind);
      this.warn(`${(error as Error).message} Until the input fits, all its channels are used without a geometry.`);
    }
  }

  private makeEnhancer(settings: VoiceSettings): Enhancer {
    const { sampleRate, channelCount } = this;
    return new Enhancer({ ...settings, sampleRate, channelCount, live: true, onWarning: this.warn });
  }

  private readonly enqueue = (samples: Float32Array): void => {
    for (let index = 0; index < samples.length; index++) {
      this.queue[this.writeIndex++] = samples[index];
      if (this.writeIndex === this.queue.length) this.writeIndex = 0;
    }
  };

  private readonly postPitch = ({ time, f0, confidence, guess }: PitchFrame): void =>
    this.post({ type: 'pitch', pitch: { time: (this.startTime ?? 0) + time, f0, confidence, guess } });

  private readonly warn = (message: string): void => this.post({ type: 'warning', message });
}

function expectedChannelCount({ array, channels = array?.channels }: VoiceSettings): number {
  if (channels) return array?.streamChannelCount ?? Math.max(USUAL_CHANNEL_COUNT - 1, ...channels) + 1;
  return array?.microphones?.length ?? USUAL_CHANNEL_COUNT;
}

function isSilent(samples: Float32Array): boolean {
  return samples.every((sample) => sample === 0);
}
