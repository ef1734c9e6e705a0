import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { presetArray } from '../../arrays/index.ts';
import { readArray, readAudio, readTrack, writeAudio } from '../../src/node/index.ts';
import { decibels, tone, totalPower } from '../sim/support.ts';
import { commandLine } from '../support/cli.ts';
import { scratchFolder } from '../support/files.ts';

const rahmonic = commandLine();

function workshop() {
  const file = scratchFolder();
  const run = (line) => rahmonic(line.split(' '), { cwd: file() });
  return { file, run, text: (name) => readFileSync(file(name), 'utf8') };
}

describe('simulate', () => {
  it('writes the mixture, its parts and the truth', async () => {
    const { file, run, text } = workshop();
    const room = { size: [6, 5, 3], rt60: 0.5 };
    file('scene.json', JSON.stringify({ array: 'respeaker-usb', seconds: 2, room, noises: [{ snrDb: 3 }] }));
    expect(run('simulate scene.json -o out')).toMatchObject({ status: 0, stderr: '' });
    const parts = await Promise.all(
      ['mixture', 'speech', 'noise', 'rir'].map((name) => readAudio(file(`out/${name}.wav`))),
    );
    for (const part of parts) expect([part.channels.length, part.sampleFormat]).toEqual([4, 'float32']);
    expect(decibels(totalPower(parts[1]) / totalPower(parts[2]))).toBeCloseTo(3, 3);
    expect(text('out/pitch.csv')).toMatch(/^time,f0\n0,\n0.01,\n/);
    expect(JSON.parse(text('out/truth.json')).talkers[0]).toMatchObject({ direction: { azimuthDeg: 60 } });
    expect((await readArray(file('out/microphones.json'))).channels).toBeUndefined();
  });

  it('finds files beside the scene, marks a tracked pitch, and overwrites no input', async () => {
    const { file, run, text } = workshop();
    await writeAudio(file('study/speech.wav'), tone(150, 1).speech);
    file('study/mine/pair.csv', 'x (mm),y (mm)\n0,0\n50,0\n');
    file('study/scene.json', JSON.stringify({ array: 'mine\\pair.csv', talkers: [{ speech: 'speech.wav' }] }));
    expect(run('simulate study/scene.json -o out').stderr).toMatch(/no labels.*estimate/);
    expect(JSON.parse(text('out/truth.json')).talkers[0].pitchSource).toBe('tracked');
    expect(Math.abs((await readTrack(file('out/pitch.csv'))).f0[50] - 150)).toBeLessThan(2);
    expect(run('simulate study/scene.json -o study').stderr).toMatch(/speech.wav is an input/);
    expect(existsSync(file('study/mixture.wav'))).toBe(false);
  });

  it.each([
    [{ room: { rt60: 0.01 } }, /^error: scene.json: room.rt60 must be from 0.12/],
    [
      { noises: [{ recording: 'gone.wav' }] },
      /^error: scene.json: noises\[0\].recording: gone.wav: There is no such file/,
    ],
  ])('names the file and the field of a fault, and writes nothing (%#)', (fault, message) => {
    const { file, run } = workshop();
    file('scene.json', JSON.stringify({ array: 'ami', ...fault }));
    expect(run('simulate scene.json -o out')).toMatchObject({ status: 1, stderr: expect.stringMatching(message) });
    expect(existsSync(file('out'))).toBe(false);
  });
});

describe('array', () => {
  it('compares layouts in one table with intervals, and keeps their names as text in the report', () => {
    const { file, run, text } = workshop();
    file(
      '<b>.json',
      JSON.stringify({
        microphones: [
          [0, 0],
          [0.05, 0],
        ],
      }),
    );
    file('scene.json', JSON.stringify({ seconds: 2, noises: [{ field: 'sensor', snrDb: 0 }] }));
    const [verdict, , heading, pair, ring] = run(
      'array <b>.json ring:8x0.05 --scene scene.json --trials 4 --report r.html',
    )
      .stdout.replace(/\nNo layout.*/, '')
      .split('\n');
    expect(verdict).toMatch(/^ring:8x0.05 is best in mean directivity .*SNR gain \(by [\d.]+ ± [\d.]+ dB\)/);
    expect(heading).toMatch(/SNR gain.*pitch errors.*direction error/);
    expect(pair).toMatch(/^<b>.json +2 +line +50 +3430 .*(± .*){4}/);
    expect(ring).toMatch(/^ring:8x0.05 +8 +plane +100 .* \* [\d.]+ ± /);
    expect(text('r.html')).not.toContain('<b>');
  });

  it('describes one layout by its geometry alone', () => {
    const { stdout } = workshop().run('array thesis --no-scenes');
    expect(stdout).toMatch(/White-noise gain \(dB\)( +10.0){6}/);
    expect(stdout).toContain('They hear azimuth 270°');
  });

  it.each(['json', 'csv', 'xml'])('exports %s that reads back', async (format) => {
    const { file, run } = workshop();
    expect(run(`array uma-8 --export layout.${format}`).status).toBe(0);
    expect((await readArray(file(`layout.${format}`))).microphones).toEqual(presetArray('uma-8').microphones);
  });
});
