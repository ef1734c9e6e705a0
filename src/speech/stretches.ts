import type { Stage } from '../dsp/stage.ts';
import { type SpeechFrame, VERDICT } from './frame.ts';

/** How frames of speech become stretches. */
export interface StretchOptions {
  /** Added at both ends of a stretch. Default 0.03. */
  paddingSeconds?: number;
  /** Shorter speech is dropped. Default 0.1. */
  minSpeechSeconds?: number;
  /** A shorter pause does not end a stretch. Default 0.3. */
  minPauseSeconds?: number;
}

/** Speech began or ended at `time`, in seconds. It is told once the speech or the pause has lasted long enough. */
export interface SpeechEvent {
  type: 'start' | 'end';
  time: number;
}

/** Log odds, well above even, since bridging pauses adds to every false alarm. Speech must be likelier to begin than to go on, so that a doubtful frame does not switch it on and off. */
const THRESHOLDS = { begin: 2.5, goOn: 1 };

/** Finds where speech starts and ends in the speech model's frames. Stretches never overlap, however they are padded. */
export class StretchFinder implements Stage<SpeechFrame> {
  private readonly minPause: number;
  private readonly padding: number;
  private readonly minSpeech: number;
  private readonly next: Stage<SpeechEvent>;
  /** The first and the latest frame of speech in the open stretch. */
  private start?: number;
  private end = 0;
  private isSpeaking = false;
  private isTold = false;

  constructor(options: StretchOptions, next: Stage<SpeechEvent>) {
    const { paddingSeconds = 0.03, minSpeechSeconds = 0.1, minPauseSeconds = 0.3 } = options;
    for (const [name, value] of Object.entries({ paddingSeconds, minSpeechSeconds, minPauseSeconds })) {
      if (!(Number.isFinite(value) && value >= 0))
        throw new RangeError(`Expected ${name} to be 0 or more, but got ${value}.`);
    }
    this.padding = paddingSeconds;
    this.minSpeech = minSpeechSeconds;
    this.minPause = Math.max(minPauseSeconds, 2 * paddingSeconds);
    this.next = next;
  }

  push({ time, verdict, isSilent }: SpeechFrame): void {
    this.isSpeaking = !isSilent && verdict[VERDICT.speech] > (this.isSpeaking ? THRESHOLDS.goOn : THRESHOLDS.begin);
    if (!this.isSpeaking) {
      if (time - this.end > this.minPause) this.close();
      return;
    }
    this.start ??= time;
    this.end = time;
    if (this.isTold || time - this.start < this.minSpeech) return;
    this.isTold = true;
    this.next.push({ type: 'start', time: Math.max(0, this.start - this.padding) });
  }

  flush(): void {
    this.close();
    this.next.flush();
  }

  reset(): void {
    this.start = undefined;
    this.isSpeaking = false;
    this.isTold = false;
    this.next.reset();
  }

  private close(): void {
    if (this.isTold) this.next.push({ type: 'end', time: this.end + this.padding });
    this.start = undefined;
    this.isTold = false;
  }
}
