import { spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream/promises';
import type { Block } from '../dsp/audio.ts';
import { type AudioReader, closable, pcmStream, type Warn } from '../formats/audio-stream.ts';
import { ByteReader } from '../formats/byte-reader.ts';
import { readWavHeader } from '../formats/wav-reader.ts';
import { systemPath } from './system-path.ts';

/** A file's path, or what is left of a pipe. */
type Source = string | ByteReader;

const MISSING =
  'Reading this kind of file needs ffmpeg on the path; install it with "apt install ffmpeg", "brew install ffmpeg" or "winget install ffmpeg".';
const TRACK_LINE = /^\[info\]\s+Stream #0:\d+\S*: Audio: (\w+).*?, (\d+ Hz)/;
/** The cache of a pipe reports that the pipe cannot seek, which is no fault. */
const ERROR_LINE = /^(?!\[cache @).*?\[(?:error|fatal)\] (.*)/;

/**
 * Has ffmpeg decode the sound of a file whose kind is known. Naming the kind keeps ffmpeg from taking the file for a
 * playlist, and so from opening any other. Cameras store a track for each input, and those are read side by side.
 */
export async function openWithFfmpeg(source: Source, kind: string, warn: Warn): Promise<AudioReader> {
  let run = startFfmpeg(source, kind, 1);
  const tracks = await run.tracks;
  if (tracks.length > 1 && typeof source === 'string' && new Set(tracks).size === 1) {
    await run.stop();
    run = startFfmpeg(source, kind, tracks.length);
  } else if (tracks.length > 1) {
    warn(
      `Only the first of its ${tracks.length} sound tracks was read; save any other as a file of its own with ffmpeg.`,
    );
  }

  async function* checked(blocks: AsyncIterable<Block>): AsyncGenerator<Block> {
    yield* blocks;
    const complaint = await run.finish();
    if (complaint) warn(`Part of the sound is damaged or missing (${complaint}), so later times may be off.`);
  }

  try {
    const reader = new ByteReader(run.output[Symbol.asyncIterator]());
    if ((await reader.peek(1)).length === 0) await run.finish();
    const stream = pcmStream(reader, await readWavHeader(reader, warn), warn);
    return closable({ ...stream, blocks: checked(stream.blocks) }, run.stop);
  } catch (error) {
    await run.stop();
    throw error;
  }
}

function startFfmpeg(source: Source, kind: string, trackCount: number) {
  const { input, stdin } = inputFor(source, kind);
  const flags = '-nostdin -hide_banner -nostats -loglevel level+info'.split(' ');
  const output = '-map_metadata -1 -c:a pcm_f32le -f wav pipe:1'.split(' ');
  const child = spawn('ffmpeg', [...flags, '-f', kind, ...input, ...pick(trackCount), ...output], {
    stdio: [stdin, 'pipe', 'pipe'],
  }) as ReturnType<typeof spawn> & { stdout: NodeJS.ReadStream; stderr: NodeJS.ReadStream };
  if (typeof stdin === 'number') closeSync(stdin);
  // A write fails when ffmpeg has ended, and its exit code then says why.
  if (typeof source !== 'string' && child.stdin) pipeline(rest(source), child.stdin).catch(() => {});

  const listed = Promise.withResolvers<string[]>();
  const tracks: string[] = [];
  let isListed = false;
  let complaint: string | undefined;
  createInterface(child.stderr).on('line', (line) => {
    const track = isListed ? null : TRACK_LINE.exec(line);
    if (track) tracks.push(track.slice(1).join());
    complaint ??= ERROR_LINE.exec(line)?.[1].replace(/\.$/, '');
    isListed ||= line.includes('Stream mapping:');
    if (isListed) listed.resolve(tracks);
  });
  child.on('error', (error: NodeJS.ErrnoException) =>
    listed.reject(error.code === 'ENOENT' ? new Error(MISSING) : error),
  );
  const ended = new Promise<number | null>((resolve) => child.on('close', resolve));
  ended.then(() => listed.resolve(tracks));

  return {
    output: child.stdout,
    /** Each sound track's codec and rate. */
    tracks: listed.promise,
    /** Waits for the end. Gives the first fault that ffmpeg got over, if any. */
    async finish(): Promise<string | undefined> {
      if ((await ended) === 0) return complaint;
      if (complaint?.includes('matches no streams')) throw new Error('It has no sound track; give another file.');
      throw new Error(`ffmpeg could not read it (${complaint ?? 'it was stopped'}); copy or record it again.`);
    },
    async stop(): Promise<void> {
      child.kill('SIGKILL');
      child.stdout.destroy();
      await ended;
    },
  };
}

function inputFor(source: Source, kind: string): { input: string[]; stdin: 'pipe' | 'ignore' | number } {
  if (typeof source !== 'string') {
    // An MP4's index may come last, so ffmpeg keeps what it has read in a temporary file.
    return {
      input: kind === 'mov' ? ['-read_ahead_limit', '-1', '-i', 'cache:pipe:0'] : ['-i', 'pipe:0'],
      stdin: 'pipe',
    };
  }
  const path = systemPath(source);
  // Node passes only UTF-8 to a program.
  if (typeof path !== 'string') return { input: ['-i', 'file:/dev/stdin'], stdin: openSync(path, 'r') };
  return { input: ['-i', `file:${path}`], stdin: 'ignore' };
}

/** Merging stops with the shortest track, so all but the first are padded. */
function pick(trackCount: number): string[] {
  if (trackCount === 1) return ['-map', '0:a:0'];
  const others = Array.from({ length: trackCount - 1 }, (_, index) => index + 1);
  const padded = others.map((track) => `[0:a:${track}]apad[t${track}];`).join('');
  return ['-filter_complex', `${padded}[0:a:0]${others.map((track) => `[t${track}]`).join('')}amerge=${trackCount}`];
}

async function* rest(reader: ByteReader): AsyncGenerator<Uint8Array> {
  for (;;) {
    const bytes = await reader.takeUnits(1, Infinity);
    if (bytes.length === 0) return;
    yield bytes.slice();
  }
}
