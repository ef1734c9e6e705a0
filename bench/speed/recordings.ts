import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { simulate } from '../../sim/index.ts';
import { peak } from '../../sim/signals.ts';
import { type Audio, type Block, scale } from '../../src/dsp/audio.ts';
import { resample } from '../../src/dsp/resampler.ts';
import { writeAudioStream } from '../../src/node/index.ts';
import { readSpeechFolder } from '../support/speech.ts';

/** A talker in diffuse noise, heard by a ring of microphones. */
export interface Recording {
  channelCount: number;
  seconds: number;
  sampleRate: number;
  /** Left out, nothing reflects. */
  rt60?: number;
  isClean?: boolean;
  /** More than one hold a conversation. */
  talkerCount?: number;
}

/** A recording as a 16-bit file. */
export interface RecordingFile extends Recording {
  container?: 'wav' | 'raw';
  /** For a program that takes one rate only. */
  resampledTo?: number;
}

const PIECE_SECONDS = 30;
/** A longer recording repeats its pieces. */
const MAX_DISTINCT_SAMPLES = 8e7;
const MAX_PIECES = 20;
const SNR_DB = 10;
const PEAK = 0.5;

export function ringOf(channelCount: number): string {
  return `ring:${channelCount}x${channelCount > 16 ? 0.25 : 0.1}`;
}

/** Makes the benchmarks' audio from a folder of speech, or else from the synthetic voice. */
export class Recordings {
  private readonly speechFolder?: string;
  readonly folder: string;
  private speech?: Float32Array[];

  constructor(speechFolder?: string) {
    this.speechFolder = speechFolder;
    const source = speechFolder
      ? createHash('sha256').update(resolve(speechFolder)).digest('hex').slice(0, 8)
      : 'voice';
    this.folder = join(tmpdir(), `rahmonic-bench-${source}`);
  }

  /** The file's path. It is kept for the next run. */
  async file(file: RecordingFile): Promise<string> {
    const {
      channelCount,
      seconds,
      sampleRate,
      rt60 = 0,
      isClean,
      talkerCount = 1,
      container = 'wav',
      resampledTo = sampleRate,
    } = file;
    const name = `${channelCount}ch-${seconds}s-${sampleRate}-${resampledTo}Hz-rt${rt60}-${talkerCount}${isClean ? '-clean' : ''}.${container}`;
    const path = join(this.folder, name);
    if (existsSync(path)) return path;
    console.error(`Simulating ${path}`);
    const format = { sampleRate: resampledTo, channelCount, frameCount: seconds * resampledTo };
    await writeAudioStream(path, { ...format, sampleFormat: 'int16', blocks: this.pieces(file, resampledTo) });
    return path;
  }

  /** A recording that is short enough to be held whole. The seed also chooses the speech. */
  async audio(
    { channelCount, seconds, sampleRate, rt60, isClean, talkerCount = 1 }: Recording,
    seed = 1,
  ): Promise<Audio> {
    const talkers = await Array.fromAsync({ length: talkerCount }, async (_, talker) => ({
      azimuthDeg: 60 + 100 * talker,
      distance: 1.8,
      speech: await this.speechFor(seconds, seed + 5 * talker),
    }));
    const { channels } = simulate({
      array: channelCount > 1 ? ringOf(channelCount) : { microphones: [[0, 0, 0]] },
      sampleRate,
      seconds,
      seed,
      room: rt60 ? { rt60 } : undefined,
      talkers,
      overlap: talkerCount > 1 ? 0.2 : undefined,
      noises: isClean
        ? []
        : [
            { kind: 'speech-shaped', snrDb: rt60 ? 2 * SNR_DB : SNR_DB },
            { field: 'sensor', snrDb: 4 * SNR_DB },
          ],
    }).mixture;
    scale(channels, PEAK / peak(channels));
    return { sampleRate, channels };
  }

  private async *pieces(recording: Recording, toRate: number): AsyncGenerator<Block> {
    const seconds = Math.min(PIECE_SECONDS, recording.seconds);
    const affordable = Math.ceil(MAX_DISTINCT_SAMPLES / (seconds * recording.sampleRate * recording.channelCount));
    const pieces: Block[] = [];
    for (let start = 0; start < recording.seconds; start += seconds) {
      const index = Math.round(start / seconds) % Math.min(MAX_PIECES, affordable);
      pieces[index] ??= resample(await this.audio({ ...recording, seconds }, index + 1), toRate).channels;
      yield pieces[index].map((samples) => samples.subarray(0, (recording.seconds - start) * toRate));
    }
  }

  /** The folder's files, one after another from the `first`th. */
  private async speechFor(seconds: number, first: number): Promise<Audio | undefined> {
    if (!this.speechFolder) return undefined;
    const sampleRate = 16_000;
    const options = { sampleRate, seconds: PIECE_SECONDS, count: 2 * MAX_PIECES };
    this.speech ??= (await readSpeechFolder(this.speechFolder, options)).map(({ samples }) => samples);
    const joined = new Float32Array(Math.ceil(seconds * sampleRate));
    for (let file = 2 * first, filled = 0; filled < joined.length; file++) {
      const samples = this.speech[file % this.speech.length].subarray(0, joined.length - filled);
      joined.set(samples, filled);
      filled += samples.length || 1;
    }
    return { sampleRate, channels: [joined] };
  }
}
