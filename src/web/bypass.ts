import type { Block } from '../dsp/audio.ts';
import { SampleQueue } from '../dsp/sample-queue.ts';
import { SoundingChannel } from './sounding-channel.ts';

/** Long enough to make no click, and short enough to seem at once. */
const FADE_SECONDS = 0.02;

/** Fades between the enhanced samples and a microphone's, which it delays alike. */
export class Bypass {
  isOn: boolean;
  private readonly latencySamples: number;
  private readonly step: number;
  private readonly microphone: SoundingChannel;
  private readonly queue: SampleQueue;
  /** The microphone's share of the output. */
  private share: number;

  constructor(sampleRate: number, latencySamples: number, isOn: boolean) {
    this.isOn = isOn;
    this.share = Number(isOn);
    this.latencySamples = latencySamples;
    this.step = 1 / (FADE_SECONDS * sampleRate);
    this.microphone = new SoundingChannel(sampleRate);
    this.queue = new SampleQueue(1, 2 * latencySamples);
  }

  /** Takes the microphones' block, and mixes into the enhanced block that is due meanwhile. */
  apply(microphones: Block, output: Float32Array): void {
    const { queue } = this;
    const samples = this.microphone.take(microphones, output.length);
    const start = queue.end - this.latencySamples;
    queue.discard(start);
    queue.add([samples]);
    if (!this.isOn && this.share === 0) return;
    queue.copyTo(samples, 0, start);
    const step = this.isOn ? this.step : -this.step;
    for (let index = 0; index < output.length; index++) {
      this.share = Math.min(1, Math.max(0, this.share + step));
      output[index] = (1 - this.share) * output[index] + this.share * samples[index];
    }
  }
}
