export type { AudioFormat, AudioStream } from '../formats/audio-stream.ts';
export type { SampleFormat } from '../formats/pcm.ts';
export type { TrackColumn } from '../formats/track-layout.ts';
export type { StoredTrack } from '../formats/track-reader.ts';
export type { TrackOptions } from '../formats/track-text.ts';
export type { TrackFormat } from '../formats/track-writer.ts';
export type { Destination } from './output.ts';
export { readArray } from './read-array.ts';
export {
  type AudioReader,
  type AudioSource,
  openAudio,
  type ReadOptions,
  readAudio,
  type StoredAudio,
} from './read-audio.ts';
export { readTrack, writeTrack } from './text-files.ts';
export { type Container, type WriteOptions, writeAudio, writeAudioStream } from './write-audio.ts';
