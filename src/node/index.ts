export type { AudioFormat, AudioStream } from '../formats/audio-stream.js';
export type { SampleFormat } from '../formats/pcm.js';
export type { StoredTrack } from '../formats/track-reader.js';
export type { TrackOptions } from '../formats/track-text.js';
export type { TrackFormat } from '../formats/track-writer.js';
export type { Destination } from './output.js';
export { readArray } from './read-array.js';
export {
  type AudioReader,
  type AudioSource,
  openAudio,
  type ReadOptions,
  readAudio,
  type StoredAudio,
} from './read-audio.js';
export { readTrack, writeTrack } from './text-files.js';
export { type Container, type WriteOptions, writeAudio, writeAudioStream } from './write-audio.js';
