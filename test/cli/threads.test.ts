import { expect, it } from 'vitest';
import { simulate } from '../../sim/index.ts';
import { encodeWav } from '../../src/formats/encode-wav.ts';
import { readAudio } from '../../src/node/index.ts';
import { commandLine } from '../support/cli.ts';
import { scratchFolder } from '../support/files.ts';
import { snrDb } from '../support/signals.ts';

const rahmonic = commandLine();
const { mixture } = simulate({ array: 'ring:3x0.05', sampleRate: 8000, seconds: 32, noises: [{ snrDb: 10 }] });
mixture.channels[2].fill(0);

it('enhances a long recording on two threads as it does on one, with the same warnings', async () => {
  const file = scratchFolder();
  const input = file('in.wav', encodeWav(mixture));
  const [one, two] = [1, 2].map((jobs) => rahmonic(['enhance', input, '--jobs', jobs, '-o', file(`${jobs}.wav`)]));
  expect([two.status, two.stderr]).toEqual([0, one.stderr]);
  expect(two.stderr).toMatch(/channel 2/i);
  const [[usual], [shared]] = (await Promise.all([1, 2].map((jobs) => readAudio(file(`${jobs}.wav`))))).map(
    ({ channels }) => channels,
  );
  expect(shared.length).toBe(usual.length);
  expect(snrDb(usual, shared)).toBeGreaterThan(35);
});

it("reports the other thread's refusal as its own", () => {
  const file = scratchFolder();
  const { status, stderr } = rahmonic([
    'enhance',
    file('in.wav', encodeWav(mixture)),
    '--jobs',
    2,
    '--array',
    'ami',
    '-o',
    file('out.wav'),
  ]);
  expect([status, stderr]).toEqual([1, expect.stringMatching(/^[^\n]*\b8\b[^\n]*\n$/)]);
});
