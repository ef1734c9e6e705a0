import type { AudioStream } from '../../src/formats/audio-stream.ts';
import { excerpt } from '../../src/formats/excerpt.ts';
import { TrackExtras } from '../../src/formats/track-extras.ts';
import type { TrackColumn } from '../../src/formats/track-layout.ts';
import { csvHead } from '../../src/formats/track-tables.ts';
import { TRACK_FORMATS, type TrackFormat, TrackWriter, takesColumns } from '../../src/formats/track-writer.ts';
import { type Target, withOutput } from '../../src/node/output.ts';
import { type PitchOptions, PitchTracker } from '../../src/pipeline/pitch.ts';
import { pitchRange } from '../../src/pipeline/pitch-chain.ts';
import { setUp } from '../../src/pipeline/setup.ts';
import { PITCH_HOP_SECONDS, type PitchFrame } from '../../src/pitch/track.ts';
import { warnOfDropped } from '../messages.ts';
import type { Job, JobContext, JobKind } from './job.ts';
import { Reuse } from './reuse.ts';

export interface PitchJob extends Job {
  options: PitchOptions;
  format: TrackFormat;
  columns?: TrackColumn[];
}

export const kind: JobKind<PitchJob> = {
  run: writePitch,
  check: ({ options }, format) => void new PitchTracker({ ...options, ...format }),
  extensionFor: ({ format }) => TRACK_FORMATS[format].extension,
  longTableHead: ({ format, columns }) => (format === 'csv' ? `file,${csvHead(columns)}` : undefined),
};

const trackers = new Reuse<PitchTracker>();

/** Tracks a recording's pitch, and writes each frame as soon as it is known. */
async function writePitch(job: PitchJob, stretch: AudioStream, target: Target, context: JobContext) {
  const { name, onWarning, report } = context;
  const start = firstFrameTime(job.start);
  const audio = excerpt(stretch, { start });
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
  const model = options.model && 'own';
  const settings = { ...options, ...pitchRange(options), method, channels, beamformer, dereverberation, model };
  const { format, columns: asked = [] } = job;
  // A long table has one head for all its recordings.
  const namesTalkers =
    channels.length > 1 && method === 'robust' && !options.live && takesColumns(format) && !context.inLongTable;
  const columns = [...new Set<TrackColumn>(namesTalkers ? [...asked, 'talker'] : asked)];
  const writer = new TrackWriter(format, {
    file,
    settings: { ...settings, start: job.start, end: job.end },
    columns,
    start,
  });
  const extras = new TrackExtras(format, columns, { sampleRate, channelCount: channels.length, fmin: settings.fmin });
  const directions =
    job.format === 'jsonl' && array && channels.length > 1
      ? new (await import('./directions.ts')).DirectionLog({ ...options, array })
      : undefined;
  const onFrame = (frame: PitchFrame) => {
    const complete = extras.complete(frame);
    complete.azimuthDeg = directions?.azimuthAt(frame.time);
    complete.time += start;
    writer.add(complete);
    report?.addFrame(frame);
  };

  await withOutput(target, async (output) => {
    let sampleCount = 0;
    for await (const block of audio.blocks) {
      directions?.push(block);
      extras.push(channels.map((channel) => block[channel]));
      tracker.push(block, onFrame);
      sampleCount += block[0].length;
      await output.write(writer.take());
    }
    tracker.flush(onFrame);
    for (const bytes of writer.finish(start + sampleCount / sampleRate)) await output.write(bytes);
  });
  warnOfDropped(tracker, onWarning);
}

/** After `--start`, the frames are still those of the whole file. The margin is for a start that lies on one. */
function firstFrameTime(start = 0): number {
  const perSecond = Math.round(1 / PITCH_HOP_SECONDS);
  return Math.max(0, Math.ceil(start * perSecond - 1e-6)) / perSecond;
}
