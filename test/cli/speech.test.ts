import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { syntheticVoice } from '../../sim/index.ts';
import { encodeWav } from '../../src/formats/encode-wav.ts';
import { parseTextGrid } from '../../src/formats/text-grid.ts';
import { commandLine } from '../support/cli.ts';
import { scratchFolder } from '../support/files.ts';
import { add, audioOf, noise, RATE } from '../support/signals.ts';

const rahmonic = commandLine();
const { samples } = syntheticVoice({
  sampleRate: RATE,
  seconds: 4,
  manner: 'held',
  contour: (time) => (time > 2 && time < 3 ? 100 + 20 * time : 0),
});
const wav = encodeWav(audioOf([add(samples, noise(samples.length, 0.01))]));
const near = (seconds) => expect.toSatisfy((value) => Math.abs(value - seconds) < 0.1);

it('gives the same stretch as CSV, JSON lines and a TextGrid, in the times of the whole file', () => {
  const file = scratchFolder();
  const flags = ['speech', file('a.wav', wav), '--start', 1, '--padding', 0.25];
  const [head, row] = rahmonic(flags).stdout.trim().split('\n');
  const [start, end] = row.split(',').map(Number);
  expect([head, start, end]).toEqual(['start,end', near(1.75), near(3.25)]);
  expect(JSON.parse(rahmonic([...flags, '--format', 'jsonl']).stdout)).toEqual({ start, end });
  rahmonic([...flags, '-o', file('found.TextGrid')]);
  const { tiers } = parseTextGrid(readFileSync(file('found.TextGrid'), 'utf8'));
  expect(tiers[0].intervals.filter(({ label }) => label)).toEqual([{ start, end, label: 'speech' }]);
});

it('names the file in a table of several, and a model that is none', () => {
  const file = scratchFolder();
  const inputs = [file('a.wav', wav), file('b.wav', wav)];
  expect(rahmonic(['speech', ...inputs]).stdout).toMatch(/^file,start,end\n.*a\.wav,[\d.,]+\n.*b\.wav,[\d.,]+\n$/);
  const { status, stderr } = rahmonic(['speech', inputs[0], '--model', file('model.json', '{}')]);
  expect([status, stderr]).toEqual([1, expect.stringMatching(/rahmonic-speech-model/)]);
});
