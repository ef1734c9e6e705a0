import type { Block } from '../dsp/audio.ts';
import type { Post } from './protocol.ts';

// The audio thread's globals, which TypeScript's DOM library leaves out.
declare const sampleRate: number;
declare const currentTime: number;
declare const AudioWorkletProcessor: new () => { port: MessagePort };
declare function registerProcessor(name: string, processor: new (options: AudioWorkletNodeOptions) => object): void;

/** Web Audio's render quantum, for a node that has neither input nor output to tell it by. */
export const BLOCK_LENGTH = 128;

/** A node's work on the audio thread, apart from that thread's interfaces. */
export interface Renderer {
  readonly latencySamples: number;
  /** `time` is the context's at the block's first sample. An input that is not connected has no channel. */
  render(inputs: readonly Block[], output: Float32Array, time: number): void;
  update?(changes: object): void;
}

/** Runs a renderer for each node of this name. A node's messages are changes, or else "close". */
export function registerRenderer(
  name: string,
  kind: new (rate: number, settings: never, post: Post) => Renderer,
): void {
  class Processor extends AudioWorkletProcessor {
    private renderer?: Renderer;
    private readonly noOutput = new Float32Array(BLOCK_LENGTH);
    private readonly post: Post = (message) => this.port.postMessage(message);

    constructor({ processorOptions }: AudioWorkletNodeOptions) {
      super();
      this.answer(() => {
        this.renderer = new kind(sampleRate, processorOptions as never, this.post);
      });
      this.port.onmessage = ({ data }) => {
        if (data === 'close') this.renderer = undefined;
        else this.answer(() => this.renderer?.update?.(data));
      };
    }

    process(inputs: Block[], outputs: Block[]): boolean {
      this.renderer?.render(inputs, outputs[0]?.[0] ?? this.noOutput, currentTime);
      return this.renderer !== undefined;
    }

    /** A browser hides what a processor throws, so the cause is sent instead. */
    private answer(work: () => void): void {
      try {
        work();
        this.post({ type: 'done', latency: (this.renderer?.latencySamples ?? 0) / sampleRate });
      } catch (error) {
        const { name, message } = error as Error;
        this.post({ type: 'failed', error: { name, message } });
      }
    }
  }
  registerProcessor(name, Processor);
}
