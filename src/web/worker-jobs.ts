import { type Audio, type Block, MAX_BLOCK_LENGTH, type StreamFormat } from '../dsp/audio.ts';
import { type EnhanceOptions, Enhancer } from '../pipeline/enhance.ts';
import { type InspectOptions, Inspector } from '../pipeline/inspect.ts';
import { type LocateOptions, Locator } from '../pipeline/locate.ts';
import { type PitchOptions, PitchTracker } from '../pipeline/pitch.ts';
import { type SeparatedTalker, type SeparateOptions, Separator, type SeparatorListener } from '../pipeline/separate.ts';
import { pairEvents, SpeechDetector, type SpeechOptions, type SpeechStretch } from '../pipeline/speech.ts';
import { VoiceMeter, type VoiceOptions } from '../pipeline/voice.ts';
import { type PitchFrame, TrackBuilder } from '../pitch/track.ts';

/** A one-call function in the form that takes its recording in blocks. */
interface Job<Result> {
  passCount?: number;
  push(block: Block): void;
  flush(): void;
  result(): Result;
}

/** What a job knows besides its options. One that looks far ahead tells `onOutput` how many seconds are finished. */
interface Recording {
  length: number;
  onOutput(seconds: number): void;
}

const JOBS = {
  enhance(options: StreamFormat & EnhanceOptions, { length, onOutput }: Recording): Job<Audio> {
    const enhancer = new Enhancer({ ...options, live: options.live ?? false });
    const { sampleRate, outputRate = sampleRate } = options;
    const enhanced = new Float32Array(Math.ceil((length * outputRate) / sampleRate));
    let written = 0;
    const collect = (samples: Float32Array) => {
      enhanced.set(samples, written);
      written += samples.length;
      onOutput(written / outputRate);
    };
    onOutput(0);
    return {
      push: (block) => enhancer.push(block, collect),
      flush: () => enhancer.flush(collect),
      result: () => ({ sampleRate: outputRate, channels: [enhanced] }),
    };
  },
  trackPitch(options: StreamFormat & PitchOptions, { onOutput }: Recording) {
    const tracker = new PitchTracker({ ...options, live: options.live ?? false });
    const track = new TrackBuilder();
    const collect = (frame: PitchFrame) => {
      track.add(frame);
      onOutput(frame.time);
    };
    onOutput(0);
    return {
      push: (block: Block) => tracker.push(block, collect),
      flush: () => tracker.flush(collect),
      result: () => track.build(),
    };
  },
  separate(options: StreamFormat & SeparateOptions, { length, onOutput }: Recording): Job<SeparatedTalker[]> {
    const separator = new Separator(options);
    const voices: { samples: Float32Array; track: TrackBuilder }[] = [];
    const voiceOf = (talker: number) => {
      voices[talker] ??= { samples: new Float32Array(length), track: new TrackBuilder() };
      return voices[talker];
    };
    const listener: SeparatorListener = {
      onSamples: (talker, samples, start) => voiceOf(talker).samples.set(samples, start),
      onFrame(talker, frame) {
        voiceOf(talker).track.add(frame);
        onOutput(frame.time);
      },
    };
    onOutput(0);
    return {
      push: (block) => separator.push(block, listener),
      flush: () => separator.flush(listener),
      result: () =>
        separator.talkers().map((talker, index) => {
          const { samples, track } = voiceOf(index);
          return { ...talker, audio: { sampleRate: options.sampleRate, channels: [samples] }, pitch: track.build() };
        }),
    };
  },
  findSpeech(options: StreamFormat & SpeechOptions): Job<SpeechStretch[]> {
    const detector = new SpeechDetector({ ...options, live: options.live ?? false });
    const stretches: SpeechStretch[] = [];
    const collect = pairEvents((stretch) => stretches.push(stretch));
    return {
      push: (block) => detector.push(block, collect),
      flush: () => detector.flush(collect),
      result: () => stretches,
    };
  },
  locate: (options: StreamFormat & LocateOptions) => new Locator({ ...options, live: options.live ?? false }),
  inspect: (options: StreamFormat & InspectOptions) => new Inspector(options),
  measureVoice: (options: StreamFormat & VoiceOptions) => new VoiceMeter(options),
};

export type JobName = keyof typeof JOBS;
export type JobResult<Name extends JobName> = ReturnType<ReturnType<(typeof JOBS)[Name]>['result']>;

/** The page's first message. Each later one is a block that the worker asked for. */
export interface JobRequest {
  name: JobName;
  options: StreamFormat;
  length: number;
  hearsWarnings: boolean;
}

export type WorkerMessage =
  | { type: 'read'; start: number; end: number }
  | { type: 'progress'; share: number }
  | { type: 'warning'; message: string }
  | { type: 'done'; result: unknown }
  | { type: 'failed'; error: Error };

interface Port {
  onmessage: ((event: MessageEvent) => void) | null;
  postMessage(message: WorkerMessage, options?: StructuredSerializeOptions): void;
}

/** The least progress that is worth a message. */
const PROGRESS_STEP = 0.01;

/** Does one job for the page. It asks for the recording block by block, so neither side copies all of it at once. */
export async function serveJob(port: Port): Promise<void> {
  const receive = <Data>() =>
    new Promise<Data>((resolve) => {
      port.onmessage = ({ data }) => resolve(data);
    });
  const request = await receive<JobRequest>();
  try {
    const result = await run(request, receive, (message) => port.postMessage(message));
    port.postMessage({ type: 'done', result }, { transfer: [...new Set(buffersOf(result))] });
  } catch (error) {
    port.postMessage({ type: 'failed', error: error as Error });
  }
}

/** A result's samples and columns are handed over rather than copied. */
function buffersOf(value: unknown): ArrayBufferLike[] {
  if (ArrayBuffer.isView(value)) return [value.buffer];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(buffersOf) : [];
}

async function run(
  { name, options, length, hearsWarnings }: JobRequest,
  receive: () => Promise<Block>,
  post: (message: WorkerMessage) => void,
): Promise<unknown> {
  const shares: { input: number; output?: number; told: number } = { input: 0, told: 0 };
  const tell = () => {
    const share = (shares.input + (shares.output ?? shares.input)) / 2;
    if (!(share >= shares.told + PROGRESS_STEP && share < 1)) return;
    shares.told = share;
    post({ type: 'progress', share });
  };
  const onOutput = (seconds: number) => {
    shares.output = Math.max(shares.output ?? 0, (seconds * options.sampleRate) / length);
    tell();
  };
  const onWarning = hearsWarnings ? (message: string) => post({ type: 'warning', message }) : undefined;
  const job: Job<unknown> = JOBS[name]({ ...options, onWarning } as never, { length, onOutput });
  const { passCount = 1 } = job;
  const read = (start: number) => {
    post({ type: 'read', start, end: start + MAX_BLOCK_LENGTH });
    return receive();
  };
  for (let pass = 0; pass < passCount; pass++) {
    // The page fetches the next block while this one is worked on.
    let coming = read(0);
    for (let start = 0; start < length; start += MAX_BLOCK_LENGTH) {
      const block = await coming;
      coming = read(start + MAX_BLOCK_LENGTH);
      job.push(block);
      shares.input = (pass + (start + block[0].length) / length) / passCount;
      tell();
    }
    await coming;
    job.flush();
  }
  return job.result();
}
