import { execFileSync } from 'node:child_process';
import { Readable } from 'node:stream';
import { describe, expect, it } from 'vitest';
import { Random } from '../../src/dsp/random.ts';
import { readAudio } from '../../src/node/index.ts';
import { lacks } from '../support/programs.ts';

const read = (bytes) => readAudio(Readable.from([bytes]), { onWarning: (message) => expect.fail(message) });
const firstDifference = (channels, expected) =>
  expected.map((x, c) =>
    x.length === channels[c].length ? x.findIndex((v, i) => Math.fround(v) !== channels[c][i]) : 'length',
  );

/** Related channels of whole numbers: a tone, then silence, then coarse steps, then noise at full scale. */
function integers(bits, channelCount, length) {
  const random = new Random(bits);
  const sample = (channel, i) => {
    const tone = 0.6 * Math.sin(i / 9) + 0.2 * Math.sin(i / (2 + channel)) * (i % 2000 < 1000);
    const value = [tone, 0, Math.round(tone * 4) / 8, random.uniform(-1, 1)][Math.floor((4 * i) / length)];
    return Math.floor(value * 2 ** (bits - 1)) + 0;
  };
  return Array.from({ length: channelCount }, (_, c) => Float64Array.from({ length }, (_, i) => sample(c, i)));
}

describe.skipIf(lacks('flac'))("FLAC from the format's own encoder", () => {
  it.each([
    [8, 1, '-0'],
    [12, 2, '-8'],
    [15, 2, '-5 -b 192'],
    [16, 2, '-l 32 -b 1000 -r 15'],
    [20, 3, '-5 -b 16'],
    [24, 8, '-b 65535'],
    [32, 2, '-8'],
  ])('is exact with %i bits in %i channels, %s', async (bits, channelCount, flags) => {
    const length = channelCount === 8 ? 270_000 : 20_001;
    const channels = integers(bits, channelCount, length);
    const size = Math.ceil(bits / 8);
    const samples = Buffer.alloc(length * channelCount * size);
    channels.forEach((values, c) => {
      for (const [i, value] of values.entries())
        samples.writeIntLE(value * 2 ** (8 * size - bits), (i * channelCount + c) * size, size);
    });
    // WAV's single bytes have no sign.
    if (size === 1) samples.set(samples.map((byte) => byte ^ 128));
    const header = Buffer.from(`RIFF....WAVEfmt ${'\0'.repeat(44)}data....`);
    const fields = [
      [4, 60 + samples.length],
      [16, 40],
      [20, 0xfffe + channelCount * 2 ** 16],
      [24, 11_025],
      [28, 11_025 * channelCount * size],
      [32, channelCount * size + 8 * size * 2 ** 16],
      [36, 22 + bits * 2 ** 16],
      [44, 1],
      [48, 0x100000],
      [52, 0xaa000080],
      [56, 0x719b3800],
      [64, samples.length],
    ];
    for (const [at, value] of fields) header.writeUInt32LE(value, at);
    const args = `-s --lax --channel-map=none ${flags} -c -`.split(' ');
    const audio = await read(
      execFileSync('flac', args, { input: Buffer.concat([header, samples]), maxBuffer: 2 ** 26, stdio: 'pipe' }),
    );
    const expected = channels.map((values) => values.map((value) => value / 2 ** (bits - 1)));
    expect(firstDifference(audio.channels, expected)).toEqual(channels.map(() => -1));
  });
});

describe('FLAC as no current encoder writes it', () => {
  const bitsOf = (...fields) =>
    fields.map(([value, count]) => BigInt.asUintN(count, BigInt(value)).toString(2).padStart(count, '0')).join('');
  const bytesOf = (bits) => Buffer.from(bits.match(/.{1,8}/g).map((byte) => Number.parseInt(byte.padEnd(8, '0'), 2)));
  function withCrc(bytes, width, polynomial) {
    let crc = 0;
    for (const byte of bytes) {
      crc ^= byte << (width - 8);
      for (let bit = 0; bit < 8; bit++) crc = ((crc << 1) ^ (crc >> (width - 1) ? polynomial : 0)) % 2 ** width;
    }
    return Buffer.concat([bytes, bytesOf(bitsOf([crc, width]))]);
  }
  /** One channel of 16 bits, with the old variable blocks: numbered by their first sample, yet flagged as fixed. */
  const frame = (first, length, subframe) => {
    const header = withCrc(bytesOf(bitsOf([0xfff8, 16], [6, 4], [0, 4], [0, 8], [first, 8], [length - 1, 8])), 8, 7);
    return withCrc(Buffer.concat([header, bytesOf(subframe)]), 16, 0x8005);
  };

  it('is read with old variable blocks, unpacked residuals, and a frame larger than its samples', async () => {
    const info = bytesOf(
      bitsOf([0x80, 8], [34, 24], [16, 16], [20, 16], [0, 48], [8000, 20], [0, 3], [15, 5], [53, 36], [0, 128]),
    );
    const frames = [
      frame(0, 20, bitsOf([0, 8], [-8192, 16])),
      frame(20, 17, bitsOf([0x12, 8], [100, 16], [0, 6], [15, 4], [3, 5], ...Array(16).fill([-2, 3]))),
      frame(37, 16, bitsOf([0x10, 8], [0, 10], ...Array(16).fill([1, 2001]))),
    ];
    const { channels } = await read(Buffer.concat([Buffer.from('fLaC'), info, ...frames]));
    const expected = [
      ...Array(20).fill(-8192),
      ...Array.from({ length: 17 }, (_, i) => 100 - 2 * i),
      ...Array(16).fill(1000),
    ];
    expect(Array.from(channels[0], (sample) => sample * 32768)).toEqual(expected);
  });
});
