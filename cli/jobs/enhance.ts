import type { Block } from '../../src/dsp/audio.ts';
import { Resampler } from '../../src/dsp/resampler.ts';
import { SampleQueue } from '../../src/dsp/sample-queue.ts';
import { sink } from '../../src/dsp/stage.ts';
import { defaultPostFilter } from '../../src/enhance/default/index.ts';
import { BEHIND_A_BEAM } from '../../src/enhance/default/settings.ts';
import type { AudioStream } from '../../src/formats/audio-stream.ts';
import type { SampleFormat } from '../../src/formats/pcm.ts';
import type { Target } from '../../src/node/output.ts';
import { type Container, writeAudioStream } from '../../src/node/write-audio.ts';
import { type EnhanceOptions, Enhancer } from '../../src/pipeline/enhance.ts';
import type { PitchContour } from '../../src/pitch/track.ts';
import { warnOfDropped } from '../messages.ts';
import { beamOnThread } from './beam-thread.ts';
import type { Job, JobContext, JobKind } from './job.ts';
import { Reuse } from './reuse.ts';

export interface EnhanceJob extends Job {
  options: EnhanceOptions;
  container?: Container;
  sampleFormat?: SampleFormat;
}

export const kind: JobKind<EnhanceJob> = {
  run: (job, audio, target, context) => writeEnhanced(...shared(job, audio, context), target, context),
  check: ({ options }, format) => void new Enhancer({ ...options, ...format }),
  extensionFor: ({ container }, input) => `.${container ?? (/\.flac$/i.test(input) ? 'flac' : 'wav')}`,
};

const TRACK_MISMATCH_SECONDS = 1;
/** Below this, starting a thread costs more than it saves. */
const LEAST_SHARED_SECONDS = 30;
const enhancers = new Reuse<Enhancer>();

/** A long recording's beam is made on a spare core, which leaves this thread a job on one channel. */
function shared(
  job: EnhanceJob,
  audio: AudioStream,
  { hasSpareCore, onWarning }: JobContext,
): [EnhanceJob, AudioStream] {
  const { pitch, method, fmin, fmax, model, maxAttenuationDb, loudnessLufs, outputRate, ...front } = job.options;
  const isLong = (audio.frameCount ?? 0) >= LEAST_SHARED_SECONDS * audio.sampleRate;
  const hearsBeamAlone = !front.preset && !front.beamOnly && (method ?? 'robust') === 'robust';
  if (!hasSpareCore || !isLong || !hearsBeamAlone || front.live || audio.channelCount === 1) return [job, audio];
  const postFilter = defaultPostFilter(BEHIND_A_BEAM);
  const options = { pitch, fmin, fmax, model, maxAttenuationDb, loudnessLufs, outputRate, postFilter, live: false };
  return [{ ...job, options }, beamOnThread(audio, front, onWarning)];
}

/** Enhances a recording into one channel, and writes the samples as soon as they are known. */
async function writeEnhanced(job: EnhanceJob, audio: AudioStream, target: Target, context: JobContext) {
  const { onWarning, report } = context;
  const { sampleRate, channelCount, startSeconds = 0 } = audio;
  const { outputRate = sampleRate, pitch: givenPitch } = job.options;
  const isTrack = typeof givenPitch === 'object';
  const pitch = isTrack
    ? { ...givenPitch, time: Float64Array.from(givenPitch.time, (time) => time - startSeconds) }
    : (givenPitch ?? (job.options.beamOnly && !report ? 'own' : undefined));
  const enhancer = enhancers.streamFor(
    audio,
    onWarning,
    (warn) => new Enhancer({ ...job.options, pitch, sampleRate, channelCount, onWarning: warn }),
  );
  // The report sets the result beside the input, at the input's rate.
  const shown =
    report &&
    new Resampler(
      { channelCount: 1, fromRate: outputRate, toRate: sampleRate },
      sink(([samples]) => report.addOutput(samples)),
    );
  // The enhancer's short pieces are written together.
  const ready = new SampleQueue(1, outputRate);
  const takeReady = () => {
    const samples = ready.view(0, 0, ready.end);
    ready.reset();
    return [samples];
  };
  let sampleCount = 0;
  const onSamples = (samples: Float32Array) => {
    ready.add([samples]);
    shown?.push([samples]);
    sampleCount += samples.length;
  };

  async function* blocks(): AsyncGenerator<Block> {
    for await (const block of audio.blocks) {
      enhancer.push(block, onSamples, report?.addFrame);
      yield takeReady();
    }
    enhancer.flush(onSamples, report?.addFrame);
    shown?.flush();
    yield takeReady();
  }

  const { container, sampleFormat } = job;
  const frameCount = audio.frameCount && Math.ceil((audio.frameCount * outputRate) / sampleRate);
  await writeAudioStream(
    target,
    { ...audio, sampleRate: outputRate, channelCount: 1, frameCount, blocks: blocks() },
    { container, sampleFormat, onWarning },
  );
  warnOfDropped(enhancer, onWarning);
  if (isTrack) compareEnds(givenPitch, startSeconds + sampleCount / outputRate, job, context);
}

/** After `--end`, the track may well go on. */
function compareEnds({ time }: PitchContour, audioEnd: number, job: Job, { onWarning }: JobContext): void {
  const end = time[time.length - 1] ?? 0;
  if (Math.abs(end - audioEnd) <= TRACK_MISMATCH_SECONDS || (job.end !== undefined && end > audioEnd)) return;
  onWarning(
    `The track ends after ${end} s and the audio after ${audioEnd.toFixed(2)} s; check that they belong together.`,
  );
}
