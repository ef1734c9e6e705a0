import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { TextBuffer } from '../../src/formats/text-buffer.ts';
import { parseTrack } from '../../src/formats/track-reader.ts';
import { formatTrack } from '../../src/formats/track-text.ts';
import { readTrack, writeAudio, writeTrack } from '../../src/node/index.ts';
import { allocateFrame, TrackBuilder } from '../../src/pitch/track.ts';
import { scratchFolder } from '../support/files.ts';
import { lacks } from '../support/programs.ts';
import { add, audioOf, noise, rms, vowel } from '../support/signals.ts';

/** A negative pitch is an unvoiced frame's guess, and 0 is digital silence. */
function trackOf(pitches) {
  const builder = new TrackBuilder();
  pitches.forEach((pitch, index) => {
    const [f0, guess, confidence] = [Math.max(0, pitch), Math.abs(pitch), pitch > 0 ? 0.75 : 0.125];
    const frame = { ...allocateFrame(), time: index / 100, f0, guess, confidence };
    frame.candidates.set([guess, guess / 2]);
    frame.strengths.set([confidence, 0.1]);
    builder.add(frame);
  });
  return builder.build();
}

const PITCHES = [0, -90.5, 120.25, 121.5, 123, -123, 1200.125, 1190, 0];
const track = trackOf(PITCHES);
const rounded = (values) => Array.from(values, (value) => Number(value.toFixed(3)));

describe('track files', () => {
  it('writes numbers to within half their last digit', async () => {
    const numbers = fc.oneof(
      fc.double({ min: -2e9, max: 2e9, noNaN: true }),
      fc.integer().map((n) => n / 997),
    );
    const property = fc.property(numbers, fc.integer({ min: 1, max: 6 }), (value, decimals) => {
      const text = Buffer.from(new TextBuffer().fixed(value, decimals).take()).toString();
      expect(text).toMatch(new RegExp(`^-?(0|[1-9]\\d*)\\.\\d{${decimals}}$`));
      expect(Math.abs(Number(text) - value)).toBeLessThanOrEqual(0.5 * 10 ** -decimals + 1e-7);
    });
    await fc.assert(property, { seed: 1, numRuns: 2000 });
  });

  it('leaves unvoiced cells empty in CSV, and gives each tool its own mark in two columns', () => {
    const text = (format) => formatTrack(trackOf(PITCHES.slice(0, 3)), { format });
    expect(text('csv')).toBe(
      'time,f0,confidence,guess\n0.00,,0.125,\n0.01,,0.125,90.500\n0.02,120.250,0.750,120.250\n',
    );
    expect(text('two-column')).toBe('0.00\t0.000\n0.01\t0.000\n0.02\t120.250\n');
    expect(text('mir-eval')).toBe('0.00\t0.000\n0.01\t-90.500\n0.02\t120.250\n');
  });

  it('adds semitones from 100 Hz, and asks for the audio before it adds intensity', () => {
    expect(formatTrack(trackOf([-90, 200]), { columns: ['semitones'] })).toMatch(
      /guess,semitones\n.*90.000,\n.*,12.00\n$/,
    );
    expect(() => formatTrack(track, { columns: ['intensity'] })).toThrow(/give it as audio/);
    expect(() => formatTrack(track, { format: 'pitch', columns: ['semitones'] })).toThrow(/choose csv/);
    expect(() => formatTrack(track, { fromat: 'json' })).toThrow(/did you mean 'format'/);
  });

  it.each(['csv', 'json', 'jsonl', 'txt', 'tsv', 'Pitch', 'PitchTier'])('reads back its own .%s', async (extension) => {
    const path = scratchFolder()(`track.${extension}`);
    await writeTrack(path, track);
    const found = await readTrack(path);
    expect(rounded(found.time)).toEqual(rounded(track.time));
    expect(found.f0).toEqual(track.f0);
    expect(found.guess).toEqual(['txt', 'PitchTier'].includes(extension) ? track.f0 : track.guess);
  });

  it('refuses a later format version', () => {
    const stored = formatTrack(track, { format: 'json' }).replace('"formatVersion":1', '"formatVersion":2');
    expect(() => parseTrack(stored)).toThrow(/update Rahmonic/);
  });

  it.each(
    Object.entries({
      R: '"","time","f0"\n"1",0.5,NA\n"2",1.5,120.5\n',
      'a German spreadsheet': 'Aufnahme 3;\r\n\r\nTime (s);F0 (Hz)\r\n0,5;\r\n;\r\n1,5;120,5\r\n',
      milliseconds: 'f0\ttime_ms\n0\t500\n120.5\t1500',
      'a row of units': 'time,f0\nms,Hz\n500,nan\n1500,120.5',
      "Praat's listing": 'Time_s   F0_Hz\n0.500000   --undefined--\n1.500000   120.500000\n',
      'bare columns under a title': 'Take 3\n\n0.5,0\n1.5,120.5',
    }),
  )('reads a table from %s', (_, text) => {
    const { time, f0 } = parseTrack(text);
    expect([time, f0].map(rounded)).toEqual([
      [0.5, 1.5],
      [0, 120.5],
    ]);
  });

  it("keeps a reference's -1 for uncertain frames", () => {
    expect(rounded(parseTrack('time,f0\n0,-1\n0.01,-100').f0)).toEqual([-1, 0]);
  });

  it.each([
    ['file,time,f0\na,0,100\na,0.01,100\nb,0,100', /one recording/],
    ['time,f0\n0,100\n\n0.01,high', /Line 4 has "high"/],
    ['time,f0 (semitones)\n0,45', /not in hertz/],
    ['time,f0\n0,"1,200"', /no pitch in hertz/],
    ['0,100,0.9\n0.01,100,0.9', /headings time and f0/],
    ['time,f0,note\n0,100,"creak\n0.01,100,\n0.02,100,', /Line 2 opens a quote/],
    ['start,end\n0,100', /headings time and f0/],
    [formatTrack(track, { format: 'textgrid' }), /TextGrid holds no pitch/],
    [formatTrack(track, { format: 'pitch' }).slice(0, -40), /cut off/],
  ])('refuses %j with the cause', (text, cause) => {
    expect(() => parseTrack(text)).toThrow(cause);
  });
});

describe.skipIf(lacks('praat_nogui'))('Praat', () => {
  /** Has Praat read an export and run the script on it. Returns the words that it printed. */
  function ask(format, pitches, script, file = scratchFolder()) {
    const path = file('export', formatTrack(trackOf(pitches), { format }));
    const scriptPath = file('ask.praat', `Read from file: "${path}"\n${script.replaceAll('; ', '\n')}\n`);
    return execFileSync('praat_nogui', ['--no-pref-files', '--run', scriptPath], { encoding: 'utf8' })
      .split(/\s+/)
      .filter(Boolean);
  }
  const each = (count, query) => `n = ${count}; for i to n; ${query}; endfor`;
  const frames = each(
    'Get number of frames',
    't = Get time from frame number: i; f = Get value in frame: i, "Hertz"; appendInfoLine: t, " ", f',
  );
  const numbers = (words) => rounded(words.map((word) => Number(word) || 0));
  const points = PITCHES.map((pitch, index) => [index / 100, Math.max(0, pitch)]);

  it('finds every frame of a Pitch at its time, also above 600 Hz', () => {
    expect(numbers(ask('pitch', PITCHES, frames))).toEqual(points.flat());
  });

  it('finds the runners-up, and a correction saved there is read back', () => {
    const file = scratchFolder();
    ask(
      'pitch',
      PITCHES,
      `Formula: "if col = 3 and row = 1 then 60.125 else self fi"; Save as text file: "${file('fixed')}"`,
      file,
    );
    const saved = readFileSync(file('fixed'), 'utf8');
    expect(saved).toContain('frequency = 60.75');
    expect(parseTrack(saved).f0).toEqual(track.f0.with(2, 60.125));
  });

  it.each([
    ['pitch', 'Save as binary file'],
    ['pitch', 'Save as short text file'],
    ['pitch', 'Text writing preferences: "UTF-16"; Save as text file'],
    ['pitchtier', 'Save as binary file'],
    ['pitchtier', 'Save as PitchTier spreadsheet file'],
  ])('saves a %s with "%s", which is read back', async (format, command) => {
    const file = scratchFolder();
    ask(format, PITCHES, `${command}: "${file('saved')}"`, file);
    const { time, f0 } = await readTrack(file('saved'));
    expect([rounded(time), f0]).toEqual([rounded(track.time), track.f0]);
    await expect(readTrack(file('cut', readFileSync(file('saved')).subarray(0, 120)))).rejects.toThrow(/cut off/);
  });

  it.each([10, 25])('finds a harmonics-to-noise ratio of %i dB in our strengths, and our intensity', async (snrDb) => {
    const file = scratchFolder();
    const voice = vowel(() => 140, 1);
    const audio = audioOf(
      [1, 2].map((seed) => add(voice, noise(voice.length, rms(voice) * 10 ** (-snrDb / 20), seed))),
    );
    await writeAudio(file('a.wav'), audio);
    const found = trackOf(Array(100).fill(140));
    await writeTrack(file('a.Pitch'), found, { audio });
    const script = `p = Read from file: "${file('a.Pitch')}"; s = Read from file: "${file('a.wav')}"; plusObject: p
      To PointProcess (cc); plusObject: s, p; r$ = Voice report: 0, 1, 60, 600, 1.3, 1.6, 0.03, 0.45
      selectObject: s; To Intensity: 100, 0, "yes"; i = Get value at time: 0.5, "cubic"
      appendInfoLine: extractNumber(r$, "harmonics-to-noise ratio: "), " ", i`;
    const [hnrDb, intensity] = ask('pitch', [], script, file).map(Number);
    expect(Math.abs(hnrDb - snrDb)).toBeLessThan(1);
    const { frames } = JSON.parse(formatTrack(found, { format: 'json', columns: ['intensity'], audio }));
    expect(frames[50].intensity).toBeCloseTo(intensity, 1);
  });

  it('finds a point for each voiced frame in a PitchTier', () => {
    const script = each(
      'Get number of points',
      't = Get time from index: i; f = Get value at index: i; appendInfoLine: t, " ", f',
    );
    expect(numbers(ask('pitchtier', PITCHES, script))).toEqual(points.filter(([, f0]) => f0).flat());
  });

  it.each([
    [PITCHES, 'U 0.015 V 0.045 U 0.055 V 0.075 U 0.09'],
    [[100, 100], 'V 0.02'],
    [[], 'U 0.01'],
  ])('finds the voiced stretches of %j in a TextGrid', (pitches, expected) => {
    const query = 'l$ = Get label of interval: 1, i; t = Get end time of interval: 1, i; appendInfoLine: l$, " ", t';
    expect(ask('textgrid', pitches, each('Get number of intervals: 1', query)).join(' ')).toBe(expected);
  });

  it('opens the exports of an empty recording', () => {
    expect(ask('pitch', [], frames)).toEqual(['0', '--undefined--']);
    expect(ask('pitchtier', [], 'n = Get number of points; appendInfoLine: n')).toEqual(['0']);
  });
});
