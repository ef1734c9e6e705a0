import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { Readable, Writable } from 'node:stream';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { encodeWav } from '../../src/formats/encode-wav.ts';
import { wavHeader } from '../../src/formats/wav-header.ts';
import { openAudio, readAudio, writeAudio } from '../../src/node/index.ts';
import { scratchFolder } from '../support/files.ts';
import { lacks } from '../support/programs.ts';

/** Every channel differs, and every sample is exact in 16 bits. */
function recording(channelCount = 3, length = 9001, sampleRate = 16000) {
  const sample = (channel, i) => Math.round(30000 * Math.sin(0.02 * (channel + 1) * i + (i * i) / 9e3)) / 32768 + 0;
  const channels = Array.from({ length: channelCount }, (_, c) =>
    Float32Array.from({ length }, (_, i) => sample(c, i)),
  );
  return { sampleRate, channels };
}

const ffmpeg = (...args) => execFileSync('ffmpeg', ['-v', 'error', ...args], { maxBuffer: 2 ** 26, stdio: 'pipe' });

function decodedByFfmpeg(path, channelCount) {
  const values = new Float32Array(new Uint8Array(ffmpeg('-i', path, '-f', 'f32le', '-')).buffer);
  return Array.from({ length: channelCount }, (_, channel) => values.filter((_, i) => i % channelCount === channel));
}

function largestDifference(channels, expected) {
  expect(channels.map((samples) => samples.length)).toEqual(expected.map((samples) => samples.length));
  return Math.max(...channels.map((x, c) => x.reduce((most, v, i) => Math.max(most, Math.abs(v - expected[c][i])), 0)));
}

async function read(source, raw?) {
  const warnings = [];
  const input = source instanceof Uint8Array ? Readable.from([source]) : source;
  return { ...(await readAudio(input, { raw, onWarning: (message) => warnings.push(message) })), warnings };
}

function withSizes(wav, riffSize, dataSize) {
  const bytes = Buffer.from(wav);
  bytes.writeUInt32LE(riffSize, 4);
  bytes.writeUInt32LE(dataSize, bytes.indexOf('data') + 4);
  return bytes;
}

function chunk(name, body) {
  const bytes = Buffer.from(`${name}????${body}`, 'latin1');
  bytes.writeUInt32LE(body.length, 4);
  return bytes;
}

describe.skipIf(lacks('ffmpeg'))('against ffmpeg', () => {
  const source = (file) => file('source.wav', encodeWav(recording(4)));

  it.each([
    ...['u8', 's16le', 's24le', 's32le', 'f32le', 'f64le', 'alaw', 'mulaw'].map((codec) => `wav -c pcm_${codec}`),
    ...['s8', 'u8', 's16be', 's16le', 's24be', 's32be', 'f32be', 'f64be', 'alaw', 'mulaw'].map(
      (c) => `aiff -c pcm_${c}`,
    ),
    'wav -c pcm_s24le -rf64 always',
    'wav -write_bext 1 -metadata description=odd',
    'flac -sample_fmt s16',
    'flac -sample_fmt s32',
  ])('reads %s, from a file and as written to a pipe', async (flags) => {
    const file = scratchFolder();
    const convert = ['-i', source(file), '-af', 'volume=0.9', '-f', ...flags.split(' ')];
    ffmpeg(...convert, file('saved'));
    const expected = decodedByFfmpeg(file('saved'), 4);
    for (const audio of [await read(file('saved')), await read(ffmpeg(...convert, '-'))]) {
      expect(audio).toMatchObject({ sampleRate: 16000, warnings: [] });
      expect(largestDifference(audio.channels, expected)).toBe(0);
    }
  });

  it.each([
    ['wav', 'uint8', 2 ** -8],
    ['wav', 'alaw', 2 ** -6],
    ['wav', 'mulaw', 2 ** -6],
    ...['int16', 'int24', 'int32', 'float32', 'float64'].map((format) => ['wav', format, 0]),
    ['flac', 'int16', 0],
    ['flac', 'int24', 0],
  ])('writes %s with %s samples, to a file and to a pipe', async (container, sampleFormat, tolerance) => {
    const file = scratchFolder();
    for (const audio of [recording(1), recording(5)]) {
      const parts = [];
      const pipe = new Writable({ write: (part, _, done) => done(void parts.push(part)) });
      await writeAudio(pipe, audio, { container, sampleFormat });
      await writeAudio(file(`out.${container}`), audio, { sampleFormat });
      for (const path of [file(`out.${container}`), file('piped', Buffer.concat(parts))]) {
        const decoded = decodedByFfmpeg(path, audio.channels.length);
        expect(largestDifference(decoded, audio.channels)).toBeLessThanOrEqual(tolerance);
        const ours = await read(path);
        expect(ours).toMatchObject({ sampleFormat, warnings: [] });
        expect(largestDifference(ours.channels, decoded)).toBe(0);
      }
    }
  });

  it('writes an RF64 header past 4 GiB, as long as the plain one that it replaces', async () => {
    const format = { sampleRate: 48000, channelCount: 8, sampleFormat: 'int24' };
    const header = wavHeader(format, 48000 * 7200, true);
    expect(header.length).toBe(wavHeader(format, Infinity, true).length);
    const path = scratchFolder()('long.wav', Buffer.concat([header, Buffer.alloc(24000)]));
    expect(decodedByFfmpeg(path, 8)[0]).toHaveLength(1000);
    expect((await read(path)).warnings).toEqual([expect.stringContaining('of the 7200.000 s')]);
  });

  it.each(['neither', 'COMM', 'SSND'])('reads an AIFF whole when %s counts its samples', async (finished) => {
    const file = scratchFolder();
    ffmpeg('-i', source(file), file('whole.aiff'));
    const bytes = readFileSync(file('whole.aiff'));
    if (finished !== 'COMM') bytes.writeUInt32BE(0, bytes.indexOf('COMM') + 10);
    if (finished !== 'SSND') bytes.writeUInt32BE(8, bytes.indexOf('SSND') + 4);
    const audio = await read(bytes);
    expect(largestDifference(audio.channels, recording(4).channels)).toBe(0);
    expect(audio.warnings).toEqual(finished === 'neither' ? [expect.stringContaining('longer than its header')] : []);
  });

  it("does not take an AIFF's last chunks for audio", async () => {
    const file = scratchFolder();
    ffmpeg('-i', source(file), '-write_id3v2', 1, '-metadata', 'title=Take 3', file('tagged.aiff'));
    expect(await read(file('tagged.aiff'))).toMatchObject({ channels: recording(4).channels, warnings: [] });
  });

  it('reads a cut-off AIFF as far as it goes', async () => {
    const file = scratchFolder();
    ffmpeg('-i', source(file), file('whole.aiff'));
    const audio = await read(readFileSync(file('whole.aiff')).subarray(0, -8 * 1001));
    expect(audio.channels[0]).toHaveLength(8000);
    expect(audio.warnings).toEqual([expect.stringContaining('cut off')]);
  });
});

describe('WAV as recorders leave it', () => {
  const audio = recording(2, 8000);
  const wav = encodeWav(audio);
  const expectWhole = (found, warnings = []) => {
    expect(largestDifference(found.channels, audio.channels)).toBe(0);
    expect(found.warnings).toEqual(warnings.map((words) => expect.stringContaining(words)));
  };

  it('is read as far as it goes when cut off in the middle of a frame, with a warning', async () => {
    const found = await read(wav.subarray(0, 44 + 4 * 4000 + 3));
    expect(found.channels[1]).toEqual(audio.channels[1].slice(0, 4000));
    expect(found.warnings).toEqual([expect.stringContaining('cut off: read 0.250 s of the 0.500 s')]);
  });

  it.each([0, 4000, 4001])('is read whole when its header counts only %i bytes', async (size) => {
    expectWhole(await read(withSizes(wav, 36 + size, size)), ['longer than its header']);
  });

  it.each([0xffffffff, 0x7ffff000, 0x80000000])('is read to its end when a pipe left the size %i', async (size) => {
    expectWhole(await read(withSizes(wav, Math.min(size + 36, 0xffffffff), size)));
  });

  it('is read whole when only the outer size is short', async () => {
    expectWhole(await read(withSizes(wav, 1000, 32000)));
  });

  it.each(['iXML', 'LIST', 'cue '])('does not take a %s chunk after the samples for audio', async (name) => {
    const bytes = Buffer.concat([wav, chunk(name, 'x'.repeat(300)), chunk('_PMX', 'x'.repeat(40))]);
    expectWhole(await read(withSizes(bytes, bytes.length - 8, 32000)));
    expectWhole(await read(bytes));
  });

  it.each(['\0', ''])('passes over a chunk of odd size followed by %j', async (padding) => {
    expectWhole(
      await read(Buffer.concat([wav.slice(0, 12), chunk('bext', 'odd'), Buffer.from(padding), wav.slice(12)])),
    );
  });

  it('says so when a second file follows on the same pipe', async () => {
    expectWhole(await read(Buffer.concat([wav, wav])), ['More data follows']);
  });

  it('gives the same samples wherever the reads stop', async () => {
    const cuts = fc.uniqueArray(fc.oneof(fc.nat(60), fc.nat(wav.length)), { maxLength: 30 });
    const property = fc.asyncProperty(cuts, async (places) => {
      const edges = [0, ...places.sort((a, b) => a - b), wav.length];
      expectWhole(await read(Readable.from(edges.slice(1).map((end, i) => wav.subarray(edges[i], end)))));
    });
    await fc.assert(property, { seed: 1, numRuns: 30 });
  });

  it('is read or refused in a plain sentence, whatever happens to its header', async () => {
    const short = encodeWav(recording(3, 50));
    const property = fc.asyncProperty(fc.nat(67), fc.nat(255), fc.nat(short.length), async (at, byte, length) => {
      for (const bytes of [short.with(at, byte), short.slice(0, length)]) {
        const outcome = await read(bytes).then(({ channels }) => `${channels.length} channels.`, String);
        expect(outcome).toMatch(/^(\d+ channels|Error: input: [A-Z].*)\.$/);
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it('refuses a thousand channels from the header alone', async () => {
    const header = wavHeader({ sampleRate: 16000, channelCount: 1000, sampleFormat: 'float32' }, 1e6, false);
    await expect(read(header)).rejects.toThrow(/channels, but got 1000.*transposed/);
  });
});

describe('FLAC', () => {
  async function flacOf(audio) {
    const path = scratchFolder()('take.flac');
    await writeAudio(path, audio, { sampleFormat: 'int16' });
    return readFileSync(path);
  }

  it.each([1, 4096, 4097])('keeps all of %i samples', async (length) => {
    const audio = recording(2, length);
    expect(await read(await flacOf(audio))).toMatchObject({ channels: audio.channels, warnings: [] });
  });

  it('keeps a silent ending, and passes over tags before and after', async () => {
    const audio = recording(1, 20000);
    audio.channels[0].fill(0, 5000);
    const tags = [Buffer.from('ID3\x04\0\0\0\0\0\x05hello'), Buffer.from('TAG'.padEnd(128))];
    const found = await read(Buffer.concat([tags[0], await flacOf(audio), tags[1]]));
    expect(largestDifference(found.channels, audio.channels)).toBe(0);
    expect(found.warnings).toEqual([]);
  });

  it('passes over an APEv2 tag with a picture in it', async () => {
    const audio = recording(2, 5000);
    const found = await read(Buffer.concat([await flacOf(audio), Buffer.from('APETAGEX'.padEnd(100_000, 'x'))]));
    expect(found).toMatchObject({ channels: audio.channels, warnings: [] });
  });

  it('is read up to the last whole frame when cut off', async () => {
    const found = await read((await flacOf(recording(2, 9001))).subarray(0, -100));
    expect(found.channels[0]).toHaveLength(8192);
    expect(found.warnings).toEqual([expect.stringContaining('cut off')]);
  });

  it('refuses damage in the middle, which would shift later times', async () => {
    const bytes = await flacOf(recording(2, 60000));
    bytes[bytes.length >> 2] ^= 0x10;
    await expect(read(bytes)).rejects.toThrow(/damaged at \d\.\d+ s/);
  });

  it('names WAV as the remedy for what it cannot hold', async () => {
    for (const audio of [recording(9), recording(1, 100, 11025), recording(1, 0)]) {
      await expect(flacOf(audio)).rejects.toThrow(/write WAV/);
    }
  });
});

describe('other sources', () => {
  it('reads raw samples, and reports a last frame that is not whole', async () => {
    const audio = recording(2, 100);
    const found = await read(encodeWav(audio).subarray(44, -2), {
      sampleRate: 8000,
      channelCount: 2,
      sampleFormat: 'int16',
    });
    expect(found.channels[1]).toEqual(audio.channels[1].slice(0, 99));
    expect(found.warnings).toEqual([expect.stringContaining('middle of a frame')]);
  });

  it("reads arecord's S24_LE whatever its fourth byte holds", async () => {
    const bytes = new Uint8Array(Uint32Array.of(0x00400000, 0xffc00000, 0x00c00000).buffer);
    const { channels } = await read(bytes, { sampleRate: 8000, channelCount: 1, sampleFormat: 'int24in32' });
    expect([...channels[0]]).toEqual([0.5, -0.5, -0.5]);
  });

  it('reads any stretch, and says where it starts', async () => {
    const audio = recording(2, 80_000);
    const path = scratchFolder()('take.wav', encodeWav(audio));
    const property = fc.asyncProperty(fc.nat(79_999), fc.integer({ min: 1, max: 90_000 }), async (first, count) => {
      const stretch = { start: first / 16000, end: (first + count) / 16000 };
      const expected = audio.channels.map((samples) => samples.subarray(first, first + count));
      expect(largestDifference((await readAudio(path, stretch)).channels, expected)).toBe(0);
      await using reader = await openAudio([path, path], stretch);
      expect(reader).toMatchObject({ startSeconds: stretch.start, frameCount: expected[0].length });
    });
    await fc.assert(property, { seed: 1, numRuns: 10 });
    await expect(readAudio(path, { start: 6 })).rejects.toThrow(/take.wav: The recording ends at 5.000 s/);
    await expect(readAudio(path, { start: 2, end: 1 })).rejects.toThrow(/later end/);
  });

  it('refuses a misspelt option, and null for the options', async () => {
    await expect(readAudio('take.wav', { onwarning() {} })).rejects.toThrow(/did you mean 'onWarning'/);
    await expect(openAudio('take.wav', null)).rejects.toThrow(/options of openAudio as an object/);
    await expect(writeAudio('take.wav', recording(), { format: 'flac' })).rejects.toThrow(/no option 'format'/);
  });

  it('does not take a WAV header for raw samples', async () => {
    const audio = recording(6, 100);
    const found = await read(encodeWav(audio), { sampleRate: 16000, channelCount: 6, sampleFormat: 'int16' });
    expect(found.channels).toEqual(audio.channels);
  });

  it('joins a file for each microphone, whatever their formats', async () => {
    const file = scratchFolder();
    const { channels } = recording(3, 70000);
    await writeAudio(file('a.flac'), { sampleRate: 16000, channels: channels.slice(0, 1) }, { sampleFormat: 'int16' });
    await writeAudio(file('b.wav'), { sampleRate: 16000, channels: channels.slice(1) }, { sampleFormat: 'int24' });
    const joined = await read([file('a.flac'), file('b.wav')]);
    expect(joined.sampleFormat).toBe('int24');
    expect(largestDifference(joined.channels, channels)).toBe(0);
  });

  it('refuses to join files of different lengths or rates', async () => {
    const file = scratchFolder();
    const [first, short, fast] = [recording(1, 900), recording(1, 800), recording(1, 900, 48000)].map((audio, i) =>
      file(`${i}.wav`, encodeWav(audio)),
    );
    await expect(openAudio([first, short])).rejects.toThrow(/900 and 800 samples/);
    await expect(openAudio([first, fast])).rejects.toThrow(/16000 and 48000 Hz/);
    await expect(read([first, file('cut.wav', readFileSync(first).subarray(0, 500))])).rejects.toThrow(
      /cut.wav ends before/,
    );
  });
});

describe('writing', () => {
  it.each(['a.wav uint8', 'a.wav mulaw', 'a.wav int16', 'a.wav int24', 'a.wav int32', 'a.flac int16', 'a.flac int24'])(
    'stops at full scale and says so: %s',
    async (choice) => {
      const [name, sampleFormat] = choice.split(' ');
      const path = scratchFolder()(name);
      const warnings = [];
      const channels = [Float32Array.of(1, -1, 1.5, -1.5, 3e9, -3e38)];
      await writeAudio(
        path,
        { sampleRate: 8000, channels },
        { sampleFormat, onWarning: (text) => warnings.push(text) },
      );
      expect(largestDifference((await read(path)).channels, [channels[0].map(Math.sign)])).toBeLessThan(0.02);
      expect(warnings).toEqual([expect.stringContaining('4 samples')]);
    },
  );

  it('writes through a link, even to a file that is yet to be made', async () => {
    const file = scratchFolder();
    symlinkSync('store/take.wav', file('link.wav'));
    for (const length of [3, 5]) {
      await writeAudio(file('link.wav'), recording(1, length));
      expect((await read(file('store/take.wav'))).channels[0]).toHaveLength(length);
    }
  });

  it('refuses ragged, transposed and non-finite channels, and leaves the old file alone', async () => {
    const file = scratchFolder();
    const write = (channels) => writeAudio(file('old.wav', 'precious'), { sampleRate: 16000, channels });
    await expect(write([new Float32Array(5), new Float32Array(4)])).rejects.toThrow(/equally long/);
    await expect(write(recording(1000, 2).channels)).rejects.toThrow(/transposed/);
    const late = new Float32Array(96001).with(96000, NaN);
    await expect(write([new Float32Array(96001), late])).rejects.toThrow(/NaN in channel 1 at 6.000 s/);
    expect(readdirSync(file())).toEqual(['old.wav']);
    expect(readFileSync(file('old.wav'), 'utf8')).toBe('precious');
  });

  it('refuses to put WAV under the name of another format', async () => {
    await expect(writeAudio(scratchFolder()('take.mp3'), recording())).rejects.toThrow(/\.wav, \.flac/);
  });
});
