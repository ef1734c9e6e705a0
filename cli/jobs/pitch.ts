import type { AudioStream } from '../../src/formats/audio-stream.ts';
import { LONG_CSV_HEAD } from '../../src/formats/track-tables.ts';
import { TRACK_FORMATS, type TrackFormat, TrackWriter } from '../../src/formats/track-writer.ts';
import { type Target, withOutput } from '../../src/node/output.ts';
import { type PitchOptions, PitchTracker } from '../../src/pipeline/pitch.ts';
import { pitchRange } from '../../src/pipeline/pitch-chain.ts';
import { setUp } from '../../src/pipeline/setup.ts';
import type { PitchFrame } from '../../src/pitch/track.ts';
import { warnOfDropped } from '../messages.ts';
import type { Job, JobContext, JobKind } from './job.ts';
import { Reuse } from './reuse.ts';

export interface PitchJob extends Job {
  options: PitchOptions;
  format: TrackFormat;
}

export const kind: JobKind<PitchJob> = {
  run: writePitch,
  check: ({ options }, format) => void new PitchTracker({ ...options, ...format }),
  extensionFor: ({ format }) => TRACK_FORMATS[format].extension,
  longTableHead: ({ format }) => (format === 'csv' ? LONG_CSV_HEAD : undefined),
};

const trackers = new Reuse<PitchTracker>();

/** Tracks a recording's pitch, and writes each frame as soon as it is known. */
async function writePitch(job: PitchJob, audio: AudioStream, target: Target, context: JobContext) {
  const { name, onWarning, report } = context;
  const { sampleRate, channelCount } = audio;
  const options = { ...job.options, sampleRate, channelCount };
  const tracker = trackers.streamFor(
    audio,
    onWarning,
    (warn) => new PitchTracker({ ...options, runnersUp: job.format === 'pitch', onWarning: warn }),
  );
  const file = job.format === 'json' || context.inLongTable ? name : undefined;
  const { indices: channels, array, beamformer, dereverberation } = setUp(options);
  const method = options.method ?? 'robust';
  const settings = { ...options, ...pitchRange(options), method, channels, beamformer, dereverberation };
  const writer = new TrackWriter(job.format, { file, settings });
  const directions =
    job.format === 'jsonl' && array && channels.length > 1
      ? new (await import('./directions.ts')).DirectionLog({ ...options, array })
      : undefined;
  const onFrame = (frame: PitchFrame) => {
    writer.add(directions ? { ...frame, azimuthDeg: directions.azimuthAt(frame.time) } : frame);
    report?.addFrame(frame);
  };

  await withOutput(target, async (output) => {
    let sampleCount = 0;
    for await (const block of audio.blocks) {
      directions?.push(block);
      tracker.push(block, onFrame);
      sampleCount += block[0].length;
      await output.write(writer.take());
    }
    tracker.flush(onFrame);
    for (const bytes of writer.finish(sampleCount / sampleRate)) await output.write(bytes);
  });
  warnOfDropped(tracker, onWarning);
}
