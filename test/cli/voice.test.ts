import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import Papa from 'papaparse';
import { describe, expect, it } from 'vitest';
import { encodeWav } from '../../src/formats/encode-wav.ts';
import { formatTextGrid } from '../../src/index.ts';
import { commandLine } from '../support/cli.ts';
import { scratchFolder } from '../support/files.ts';
import { lacks } from '../support/programs.ts';
import { joined, mono, RATE, struckVowel, withNoise } from '../voice/vowels.ts';

const run = commandLine();
const SAMPLES = joined(0.5, ...[110, 220].map((f0) => struckVowel({ f0, seconds: 1 }).samples), 0.5);
const WAV = encodeWav(mono(withNoise(SAMPLES, 40)));
const PHONES = [
  { start: 0.1, end: 0.4, label: '=1+1' },
  { start: 0.6, end: 1.4, label: '@U' },
  { start: 1.6, end: 2.4, label: 'ɑː, "long"\n' },
];
const GRID = formatTextGrid({
  start: 0,
  end: 3,
  tiers: [
    { name: 'words', intervals: [{ start: 0.5, end: 2.5, label: 'oh' }] },
    { name: 'phones', intervals: PHONES },
  ],
});
const rowsOf = ({ stdout }) => Papa.parse(stdout, { header: true, skipEmptyLines: true }).data;
const pitchesOf = (result) => rowsOf(result).map(({ f0Median }) => f0Median && Math.round(f0Median / 10) * 10);

describe('rahmonic voice', () => {
  it('takes a folder with TextGrids to one table', () => {
    const file = scratchFolder();
    for (const name of ['a.wav', 'deep/b.wav']) file(name, WAV);
    file('a.TextGrid', GRID);
    file('deep/b.textgrid', Buffer.from(`\ufeff${GRID}`, 'utf16le').swap16());
    const result = run(['voice', '.', '--tier', 'phones', '--points', 2], { cwd: file() });
    const rows = rowsOf(result);
    expect(rows.map(({ file, label }) => [file, label])).toEqual(
      ['a.wav', 'deep/b.wav'].flatMap((name) => ["'=1+1", '@U', PHONES[2].label].map((label) => [name, label])),
    );
    expect(pitchesOf(result)).toEqual(['', 110, 220, '', 110, 220]);
    expect(Number(rows[2].f0_2)).toBeCloseTo(220, -1);
    expect(result.stderr).toMatch(/"=1\+1" get an apostrophe/);
  });

  it("gives the columns that the manual's plot needs, with its command", () => {
    const file = scratchFolder();
    file('corpus/s01.wav', WAV);
    file('corpus/s01.TextGrid', GRID);
    const [, command] = /^rahmonic (voice .*)/m.exec(readFileSync('docs/voice.md', 'utf8'));
    run(command.split(' '), { cwd: file() });
    const [, { label, f1, f2 }] = rowsOf({ stdout: readFileSync(file('voice.csv'), 'utf8') });
    expect([label, f1 > 200, f2 - f1 > 0]).toEqual(['@U', true, true]);
  });

  it("takes a recording's own TextGrid among the inputs, and says where another belongs", () => {
    const file = scratchFolder();
    const wav = file('a.wav', WAV);
    expect(rowsOf(run(['voice', file('a.TextGrid', GRID), wav]))).toHaveLength(4);
    expect(run(['voice', wav, file('b.TextGrid', GRID)]).stderr).toMatch(/b.TextGrid .* --intervals/);
    expect(run(['voice', wav, '-o', file('a.xlsx')]).stderr).toMatch(/end the name in .csv/);
  });

  it("finds an aligner's TextGrids in another folder, and carries on past a recording without one", () => {
    const file = scratchFolder();
    for (const name of ['corpus/s1/a.wav', 'corpus/s1/b.wav']) file(name, WAV);
    file('aligned/s1/b.TextGrid', GRID);
    const result = run(['voice', file('corpus'), '--intervals', file('aligned')]);
    expect(rowsOf(result).map(({ tier }) => tier)).toEqual(['words', 'phones', 'phones', 'phones']);
    expect(result).toMatchObject({ status: 1, stderr: expect.stringMatching(/a.wav: Found no TextGrid/) });
  });

  it('lists the tiers when one is missing, and leaves a TextGrid alone', () => {
    const file = scratchFolder();
    const [wav, grid] = [file('a.wav', WAV), file('a.TextGrid', GRID)];
    expect(run(['voice', wav, '--tier', 'phone']).stderr).toMatch(/no tier "phone"; its tiers are "words", "phones"/);
    expect(run(['voice', wav, '--no-intervals', '-o', grid]).status).toBe(1);
    expect(readFileSync(grid, 'utf8')).toBe(GRID);
  });

  it('keeps the times of the whole file after --start', () => {
    const file = scratchFolder();
    file('a.TextGrid', GRID);
    const result = run(['voice', file('a.wav', WAV), '--tier', 'phones', '--start', 1, '--end', 2]);
    expect(rowsOf(result).map(({ start, end }) => `${start}-${end}`)).toEqual(['1-1.4', '1.6-2']);
    expect(pitchesOf(result)).toEqual([110, 220]);
  });

  it('gives a row for each turn, and chooses a channel of a piped recording', () => {
    const turns = 'SPEAKER a 1 0.6 0.8 <NA> <NA> low <NA> <NA>\nSPEAKER a 1 1.6 0.8 <NA> <NA> high <NA> <NA>\n';
    const input = encodeWav({
      sampleRate: RATE,
      channels: [10, 40].map((snrDb) => withNoise(SAMPLES, snrDb, undefined, snrDb)),
    });
    const result = run(['voice', '-', '--intervals', scratchFolder()('turns.rttm', turns)], { input });
    expect(rowsOf(result).map(({ label, channel }) => label + channel)).toEqual(['low1', 'high1']);
    expect(pitchesOf(result)).toEqual([110, 220]);
  });

  it.skipIf(lacks('praat_nogui'))('writes pulses in which Praat finds the period', () => {
    const file = scratchFolder();
    run(['voice', file('a.wav', WAV), '--start', 1, '-o', file('a.PointProcess')]);
    const script = `Read from file: "${file('a.PointProcess')}"
      period = Get mean period: 1.6, 2.4, 0.0001, 0.02, 1.3
      writeInfoLine: 1 / period`;
    expect(Number(execFileSync('praat_nogui', ['--run', file('read.praat', script)]))).toBeCloseTo(220, 1);
  });
});
