import type { Block } from '../dsp/audio.ts';
import { LiveVoice } from './live-voice.ts';
import { PROCESSOR_NAME, type ProcessorMessage } from './protocol.ts';

// The audio thread's globals, which TypeScript's DOM library leaves out.
declare const sampleRate: number;
declare const currentTime: number;
declare const AudioWorkletProcessor: new () => { port: MessagePort };
declare function registerProcessor(name: string, processor: new (options: AudioWorkletNodeOptions) => object): void;

class VoiceProcessor extends AudioWorkletProcessor {
  private voice?: LiveVoice;

  constructor({ processorOptions }: AudioWorkletNodeOptions) {
    super();
    const post = (message: ProcessorMessage) => this.port.postMessage(message);
    this.port.onmessage = () => {
      this.voice = undefined;
    };
    // A browser hides what a processor's constructor throws, so the cause is sent instead.
    try {
      this.voice = new LiveVoice(sampleRate, processorOptions, post);
      post({ type: 'ready', latency: this.voice.latencySamples / sampleRate });
    } catch (error) {
      post({ type: 'failed', message: (error as Error).message });
    }
  }

  process(inputs: Block[], outputs: Block[]): boolean {
    this.voice?.render(inputs[0], outputs[0][0], currentTime);
    return this.voice !== undefined;
  }
}

registerProcessor(PROCESSOR_NAME, VoiceProcessor);
