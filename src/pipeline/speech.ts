import { type AudioInput, type Block, type StreamFormat, toAudio } from '../dsp/audio.ts';
import { checkOptions, type OptionNames } from '../dsp/options.ts';
import { sink } from '../dsp/stage.ts';
import { speechLayout } from '../speech/grid.ts';
import { type SpeechEvent, StretchFinder, type StretchOptions } from '../speech/stretches.ts';
import { type CheckedInput, checkedInput } from './checked-input.ts';
import { FORMAT_NAMES, FRONT_END_NAMES } from './option-names.ts';
import { type FrontEndOptions, setUp } from './setup.ts';
import { analysisChain, analysisRate, type ModelOptions } from './speech-chain.ts';

/** Settings of `findSpeech` and `SpeechDetector`. None is needed. */
export interface SpeechOptions extends FrontEndOptions, ModelOptions, StretchOptions {}

/** A stretch of speech, in seconds. */
export interface SpeechStretch {
  start: number;
  end: number;
}

const NAMES: OptionNames<SpeechOptions> = {
  ...FRONT_END_NAMES,
  model: true,
  paddingSeconds: true,
  minSpeechSeconds: true,
  minPauseSeconds: true,
};

/**
 * The stretches in which anyone speaks or sings, in a recording of any number of microphones.
 *
 * @example
 * for (const { start, end } of findSpeech(audio)) console.log(start, end);
 */
export function findSpeech(audio: AudioInput, options: SpeechOptions = {}): SpeechStretch[] {
  const { sampleRate, channels } = toAudio(audio);
  checkOptions('findSpeech', options, NAMES);
  const detector = new SpeechDetector({
    ...options,
    live: options.live ?? false,
    sampleRate,
    channelCount: channels.length,
  });
  const stretches: SpeechStretch[] = [];
  const onEvent = pairEvents((stretch) => stretches.push(stretch));
  detector.push(channels, onEvent);
  detector.flush(onEvent);
  return stretches;
}

/** Turns each start and the end after it into a stretch. */
export function pairEvents(onStretch: (stretch: SpeechStretch) => void): (event: SpeechEvent) => void {
  let start = 0;
  return ({ type, time }) => {
    if (type === 'start') start = time;
    else onStretch({ start, end: time });
  };
}

/** Tells when speech starts and ends in a stream, in flat memory. The result does not depend on how the stream is cut. */
export class SpeechDetector {
  private readonly input: CheckedInput;
  private onEvent?: (event: SpeechEvent) => void;

  constructor(options: StreamFormat & SpeechOptions) {
    checkOptions('SpeechDetector', options, { ...FORMAT_NAMES, ...NAMES });
    const setup = setUp(options);
    // The last frames reach past the input's end.
    const events = sink<SpeechEvent>(({ type, time }) =>
      this.onEvent?.({ type, time: Math.min(time, this.input.sampleCount / setup.sampleRate) }),
    );
    const model = { layout: speechLayout(analysisRate(setup)), weights: options.model };
    this.input = checkedInput(
      options,
      setup,
      analysisChain(setup, model, { stage: new StretchFinder(options, events), latency: 0 }).stage,
    );
  }

  /** How many samples of a live stream were not finite, and were taken as zero. */
  get droppedSamples(): number {
    return this.input.droppedSamples;
  }

  /** Takes a block of any length, and calls `onEvent` with each start and end that it makes sure. */
  push(block: Block, onEvent: (event: SpeechEvent) => void): void {
    this.onEvent = onEvent;
    this.input.push(block);
  }

  /** Takes what is sent to the loudspeaker, in the format of `playback`, no later than the block that is recorded meanwhile. */
  pushPlayback(block: Block): void {
    this.input.pushPlayback(block);
  }

  /** Ends the stream, and with it any open stretch. */
  flush(onEvent: (event: SpeechEvent) => void): void {
    this.onEvent = onEvent;
    this.input.flush();
  }

  /** Starts a new stream. */
  reset(): void {
    this.input.reset();
  }
}
