import { join } from 'node:path';
import { RecordingReport } from '../../cli/report/index.ts';
import { TRACK_FORMATS } from '../../src/formats/track-writer.ts';
import { readAudio, readTrack, type TrackFormat, writeAudio, writeTrack } from '../../src/node/index.ts';
import { trackPitch } from '../../src/pipeline/pitch.ts';
import { type Door, recordingOf } from './door.ts';

const AUDIO_FORMATS = [
  ['wav', 'int16'],
  ['wav', 'int24'],
  ['wav', 'float32'],
  ['wav', 'mulaw'],
  ['flac', 'int16'],
] as const;
/** A TextGrid holds no pitch to read back. */
const WRITE_ONLY: TrackFormat[] = ['textgrid'];

/** Readers, writers and the report. */
export function fileDoors(): Door[] {
  const mono = recordingOf(1);
  const audioDoors = [mono, recordingOf(8, 48_000)].flatMap((recording) =>
    AUDIO_FORMATS.flatMap(([container, sampleFormat]) =>
      bothWays(`Audio() ${container} ${sampleFormat}`, recording, readAudio, (audio, scratch) => {
        const path = join(scratch, `audio.${container}`);
        return () => writeAudio(path, audio, { sampleFormat }).then(() => path);
      }),
    ),
  );
  const trackDoors = (Object.keys(TRACK_FORMATS) as TrackFormat[]).flatMap((format) =>
    bothWays(`Track() ${format}`, mono, readTrack, (audio, scratch) => {
      const [path, track] = [join(scratch, `track${TRACK_FORMATS[format].extension}`), trackPitch(audio)];
      return () => writeTrack(path, track).then(() => path);
    }).slice(0, WRITE_ONLY.includes(format) ? 1 : 2),
  );
  const reports = [mono, recordingOf(1, 48_000)].map((recording) => ({ name: 'report', recording, open: report }));
  return [...audioDoors, ...trackDoors, ...reports];
}

function bothWays(
  name: string,
  recording: Door['recording'],
  read: (path: string) => unknown,
  writer: (...input: Parameters<Door['open']>) => () => Promise<string>,
): Door[] {
  const reader: Door['open'] = async (audio, scratch) => {
    const path = await writer(audio, scratch)();
    return () => read(path);
  };
  return [
    { name: `write${name}`, recording, open: writer },
    { name: `read${name}`, recording, open: reader },
  ];
}

const report: Door['open'] = (audio, scratch) => {
  const { time, f0, confidence } = trackPitch(audio);
  const path = join(scratch, 'report.html');
  return () => {
    const recording = new RecordingReport({ path, title: 'Survey', sampleRate: audio.sampleRate });
    recording.addInput(audio.channels[0]);
    recording.addOutput(audio.channels[0]);
    for (const at of time.keys()) recording.addFrame({ time: time[at], f0: f0[at], confidence: confidence[at] });
    return recording.save();
  };
};
