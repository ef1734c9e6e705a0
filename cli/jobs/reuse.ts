import type { StreamFormat } from '../../src/dsp/audio.ts';
import type { Warn } from '../../src/formats/audio-stream.ts';

/**
 * Gives a thread's next recording the streaming object of its last, if they have one format. Building another would cost
 * more than a short recording does, and would undo V8's optimising. A process has one job, so `make` must not vary.
 */
export class Reuse<Stream extends { reset(): void }> {
  private last?: StreamFormat & { stream: Stream; onWarning: Warn };

  streamFor({ sampleRate, channelCount }: StreamFormat, onWarning: Warn, make: (onWarning: Warn) => Stream): Stream {
    if (this.last?.sampleRate === sampleRate && this.last.channelCount === channelCount) {
      this.last.stream.reset();
      this.last.onWarning = onWarning;
    } else {
      this.last = { sampleRate, channelCount, onWarning, stream: make((message) => this.last?.onWarning(message)) };
    }
    return this.last.stream;
  }
}
