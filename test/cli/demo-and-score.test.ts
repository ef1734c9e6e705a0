import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { syntheticVoice } from '../../sim/index.ts';
import { Random } from '../../src/dsp/random.ts';
import { encodeWav } from '../../src/formats/encode-wav.ts';
import { commandLine } from '../support/cli.ts';
import { scratchFolder } from '../support/files.ts';

const rahmonic = commandLine();
const score = (...args) => JSON.parse(rahmonic(['score', ...args, '--json']).stdout);

describe('demo', () => {
  it('prints the scores that its files have, and the array helps', () => {
    const file = scratchFolder();
    const { status, stdout, stderr } = rahmonic(['demo', '-o', file()]);
    expect([status, stderr]).toEqual([0, '']);
    expect(stdout).toContain(file('report.html'));

    const pitch = score(file('pitch.csv'), file('true-pitch.csv')).result;
    expect(pitch.grossErrorRate).toBeLessThan(0.05);
    expect(stdout).toMatch(new RegExp(`gross pitch errors.* ${(100 * pitch.grossErrorRate).toFixed(1)} %\n`));
    const { noisy, result } = score(file('enhanced.wav'), file('clean.wav'), '--noisy', file('mixture.wav'));
    expect(result.siSdrDb).toBeGreaterThan(noisy.siSdrDb + 10);
    expect(result).not.toHaveProperty('speechSnrDb');
    expect(stdout).toContain(`${result.siSdrDb.toFixed(1)} dB`);
    expect(rahmonic(['demo', '-o', file()]).stdout).toBe(stdout);
  });

  it("leaves a user's file of the same name alone", () => {
    const file = scratchFolder();
    const mine = file('pitch.csv', 'mine');
    expect(rahmonic(['demo', '-o', file()])).toMatchObject({ status: 1, stderr: expect.stringContaining(mine) });
    expect(readFileSync(mine, 'utf8')).toBe('mine');
  });

  it("leaves a recording alone that was put into an earlier demo's folder", () => {
    const file = scratchFolder();
    file('scene.json', '{ "description": "The scene of rahmonic demo." }');
    const mine = file('mixture.wav', encodeWav({ sampleRate: 8000, channels: [new Float32Array(80)] }));
    const before = readFileSync(mine);
    expect(rahmonic(['demo', '-o', file()])).toMatchObject({ status: 1, stderr: expect.stringContaining(mine) });
    expect(readFileSync(mine)).toEqual(before);
  });
});

describe('score', () => {
  const sampleRate = 16_000;
  const speech = syntheticVoice({ sampleRate, seconds: 3 }).samples;
  const random = new Random(1);
  const noisy = speech.map((sample) => sample + 0.02 * random.normal());
  const wav = (samples, rate = sampleRate) => encodeWav({ sampleRate: rate, channels: [samples] });

  it('leaves uncertain frames out, and takes a tolerance', () => {
    const file = scratchFolder();
    const track = file('track.csv', 'time,f0\n0,100\n0.01,115\n0.02,300\n0.03,\n');
    const truth = file('truth.csv', 'time,f0\n0,100\n0.01,100\n0.02,-1\n0.03,0\n');
    expect(score(track, truth).result).toMatchObject({
      grossErrorRate: 0.5,
      voicingErrorRate: 0,
      counts: { frames: 3 },
    });
    expect(rahmonic(['score', track, truth, '--tolerance', 20]).stdout).toMatch(/gross pitch errors +0\.0 %/);
  });

  it('scores a stretch, of a whole result or of one that was made of that stretch', () => {
    const file = scratchFolder();
    const stretch = ['--start', 1, '--end', 2];
    const [clean, cleanPart] = [file('clean.wav', wav(speech)), file('a.wav', wav(speech.slice(16_000, 32_000)))];
    const [whole, part] = [file('whole.wav', wav(noisy)), file('b.wav', wav(noisy.slice(16_000, 32_000)))];
    const expected = score(part, cleanPart);
    for (const result of [whole, part]) expect(score(result, clean, ...stretch)).toEqual(expected);

    const truth = file('truth.csv', 'time,f0\n0.5,100\n1,100\n1.5,100\n2,100\n');
    const track = file('track.csv', 'time,f0\n1,100\n1.5,200\n');
    expect(score(track, truth, ...stretch).result).toMatchObject({ grossErrorRate: 0.5, counts: { frames: 2 } });
    const turn = (start, length) => file(`${start}.rttm`, `SPEAKER a 1 ${start} ${length} <NA> <NA> a <NA> <NA>`);
    expect(score(turn(1, 0.5), turn(0, 3), ...stretch, '--collar', 0).result.diarizationErrorRate).toBeCloseTo(0.5);
  });

  it('finds the gains of an enhancer that halves everything', () => {
    const file = scratchFolder();
    const halved = file('halved.wav', wav(noisy.map((sample) => sample / 2)));
    const { result } = score(halved, file('clean.wav', wav(speech)), '--noisy', file('noisy.WAV', wav(noisy)));
    expect(result).toMatchObject({
      speechSnrDb: expect.closeTo(6.02, 1),
      noiseReductionDb: expect.closeTo(6.02, 1),
      speechDistortion: expect.closeTo(0.25, 2),
      noiseLeakage: expect.closeTo(0.25, 2),
      musicalNoise: expect.closeTo(0, 2),
    });
  });

  it.each([
    [0, /^$/],
    [160, /10\.00 ms late/],
    [-16, /1\.00 ms early/],
  ])('notices whether a result is in time, at a lag of %i samples', (lag, message) => {
    const file = scratchFolder();
    const shifted = file('shifted.wav', wav(noisy.map((_, index) => noisy[index - lag] ?? 0)));
    expect(rahmonic(['score', shifted, file('clean.wav', wav(speech))]).stderr).toMatch(message);
  });

  it.each([
    ['another rate', 'a.wav', wav(speech, 8000), /8000 Hz but .* 16000 Hz/],
    ['another length', 'a.wav', wav(speech.subarray(sampleRate)), /2\.000 s but .* 3\.000 s/],
    ['a track against audio', 'a.csv', 'time,f0\n0,100\n', /two of a kind/],
  ])('refuses %s', (_, name, contents, message) => {
    const file = scratchFolder();
    const outcome = rahmonic(['score', file(name, contents), file('clean.wav', wav(speech))]);
    expect(outcome).toMatchObject({ status: 1, stdout: '', stderr: expect.stringMatching(message) });
  });
});
