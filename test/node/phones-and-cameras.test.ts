import { execFileSync } from 'node:child_process';
import { createReadStream, readFileSync, renameSync } from 'node:fs';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { encodeWav } from '../../src/formats/encode-wav.ts';
import { readAudio } from '../../src/node/index.ts';
import { scratchFolder } from '../support/files.ts';
import { lacks } from '../support/programs.ts';
import { snrDb } from '../support/signals.ts';

const RATE = 48_000;
const tones = (count) =>
  Array.from({ length: count }, (_, c) =>
    new Float32Array(RATE).map((_, i) => 0.3 * Math.sin(0.01 * (c + 1) * i + (i * i) / 1e7)),
  );

function convert(name, flags = '', channelCount = 2, file = scratchFolder()) {
  const source = file('source.wav', encodeWav({ sampleRate: RATE, channels: tones(channelCount) }));
  execFileSync('ffmpeg', ['-v', 'error', '-i', source, ...flags.split(' ').filter(Boolean), file(name)]);
  return file(name);
}

async function read(source, options = {}) {
  const warnings = [];
  return { ...(await readAudio(source, { ...options, onWarning: (text) => warnings.push(text) })), warnings };
}

function expectTones({ sampleRate, channels, warnings }, count) {
  expect([sampleRate, channels.length, warnings]).toEqual([RATE, count, []]);
  expect(Math.abs(channels[0].length - RATE)).toBeLessThan(2048);
  for (const [c, tone] of tones(count).entries())
    expect(snrDb(tone.subarray(0, 40_000), channels[c].subarray(0, 40_000))).toBeGreaterThan(12);
}

afterEach(() => vi.unstubAllEnvs());

describe.skipIf(lacks('ffmpeg'))("phones' and cameras' files", () => {
  const PICTURE = '-f lavfi -i color=s=32x32:d=1';

  it.each([['-memo: 1.m4a'], ['memo.mp3'], ['memo.ogg'], ['memo.opus'], ['memo.webm'], ['clip.mp4', PICTURE]])(
    'are read in time, channel by channel: %s',
    async (name, flags) => expectTones(await read(convert(name, flags)), 2),
  );

  it.each(['aac', 'wma', 'caf', 'au', 'w64', 'wv', 'avi', 'mts', 'mxf'])('are known as .%s', async (extension) => {
    const { channels } = await read(convert(`take.${extension}`, extension === 'mxf' ? PICTURE : ''));
    expect(channels.map(({ length }) => length / RATE)).toEqual([expect.closeTo(1, 0), expect.closeTo(1, 0)]);
  });

  it.each(['memo.m4a', 'memo.opus'])('are read from a pipe: %s', async (name) => {
    expectTones(await read(createReadStream(convert(name), { highWaterMark: 1000 })), 2);
  });

  it("give all the channels of a camera's tracks, or say that some were left", async () => {
    const tracks = [0, 1, 2].map((c) => `[0]pan=mono|c0=c${c}`).join(';');
    const path = convert('clip.mov', `-filter_complex ${tracks} -c:a pcm_s16le`, 3);
    expectTones(await read(path), 3);
    expect((await read(createReadStream(path))).warnings).toEqual([expect.stringContaining('first of its 3')]);
  });

  it('are read in part', async () => {
    expect((await read(convert('memo.mp3'), { start: 0.1, end: 0.2 })).channels[0]).toHaveLength(4800);
  });

  it.skipIf(process.platform !== 'linux')('are read under a name that is not UTF-8', async () => {
    const file = scratchFolder();
    renameSync(convert('memo.m4a', '', 2, file), Buffer.from(file('é.m4a'), 'latin1'));
    expectTones(await read(file('\udce9.m4a')), 2);
  });

  it('get a sentence when they are cut off or silent films', async () => {
    const file = scratchFolder();
    const cut = (path) => file('cut', readFileSync(path).subarray(0, 6000));
    await expect(read(cut(convert('memo.m4a')))).rejects.toThrow(/cut: ffmpeg could not read it \(moov atom not found/);
    expect((await read(cut(convert('memo.webm')))).warnings).toEqual([expect.stringContaining('damaged or missing')]);
    await expect(read(convert('film.mp4', `${PICTURE} -an`))).rejects.toThrow(/no sound track/);
  });

  it('say what to install', async () => {
    const path = convert('memo.mp3');
    vi.stubEnv('PATH', scratchFolder()());
    await expect(read(path)).rejects.toThrow(/memo.mp3: .*needs ffmpeg.*apt install ffmpeg/);
  });
});
