import { spawnSync } from 'node:child_process';
import {
  appendFileSync,
  closeSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { win32 } from 'node:path';
import Papa from 'papaparse';
import { describe, expect, it, vi } from 'vitest';
import { placesBelow } from '../../cli/batch/plan.ts';
import { makeUnlessDone } from '../../cli/batch/receipts.ts';
import { readAudio, writeAudio } from '../../src/node/index.ts';
import { writeText } from '../../src/node/output.ts';
import { commandLine } from '../support/cli.ts';
import { scratchFolder } from '../support/files.ts';
import { floatWav, typicalPitch, vowel, vowelWav } from './recordings.ts';

const rahmonic = commandLine();
const CORPUS = { 'ana/take.wav': 110, 'ben/take.WAV': 170, 'ben/take.aiff': 230 };

/** A scratch folder with the corpus in `in`, and a way to run the command line there. */
function fieldwork() {
  const file = scratchFolder();
  for (const [name, f0] of Object.entries(CORPUS)) file(`in/${name}`, vowelWav(f0));
  file('in/ana/._take.wav', 'what macOS leaves on a memory card');
  file('in/notes.txt', 'not a recording');
  const run = (line) => rahmonic(line.split(' '), { cwd: file() });
  const list = (folder) =>
    readdirSync(file(folder), { recursive: true })
      .filter((name) => /^[^.].*\./.test(name))
      .sort();
  return { file, run, list, text: (name) => readFileSync(file(name), 'utf8') };
}

describe('a batch', () => {
  it('mirrors the folders so that no names collide, and names a bad file at the end', () => {
    const { file, run, list, text } = fieldwork();
    file('in/ana/bad.wav', 'not a recording');
    const { status, stderr } = run('pitch in -o out --jobs 2');
    expect([status, stderr]).toEqual([
      1,
      expect.stringMatching(/^3 done, 0 done before, 1 failed.\nerror: in.ana.bad.wav: .*\n$/),
    ]);
    expect(list('out')).toEqual(['ana/take.csv', 'ben/take.WAV.csv', 'ben/take.aiff.csv']);
    expect(list('out').map((name) => typicalPitch(text(`out/${name}`)))).toEqual(Object.values(CORPUS));
  });

  it('does again only what has changed, in the recording or in the settings', () => {
    const { file, run, text } = fieldwork();
    run('pitch in -o out');
    file('in/ana/take.wav', vowelWav(130));
    expect(run('pitch in -o out').stderr).toBe('1 done, 2 done before, 0 failed.\n');
    expect(typicalPitch(text('out/ana/take.csv'))).toBe(130);
    expect(run('pitch in -o out --fmin 75').stderr).toBe('3 done, 0 done before, 0 failed.\n');
  });

  it("never replaces the user's own file, a corrected result, or another recording's result", () => {
    const { file, run, text } = fieldwork();
    file('in/ana/take.TextGrid', 'a week of annotation');
    expect(run('pitch in/ana -o in/ana --format TextGrid').stderr).toMatch(/no batch wrote it/);
    expect(text('in/ana/take.TextGrid')).toBe('a week of annotation');

    run('pitch in/ana/take.wav -o out/');
    appendFileSync(file('out/take.csv'), 'corrected');
    expect(run('pitch in/ana/take.wav -o out/').status).toBe(0);
    expect(run('pitch in/ana/take.wav -o out/ --fmin 75').stderr).toMatch(/has been changed/);
    expect(run('pitch in/ben/take.WAV -o out/').stderr).toMatch(/is the result of in.ana.take.wav/);
    expect(text('out/take.csv')).toMatch(/corrected$/);
  });

  it('does each recording once over its shards, counted from 0 or from 1', () => {
    const { run, list } = fieldwork();
    expect(run('pitch in -o out --shard 1/2').stderr).toMatch(/^2 done, 0 done/);
    expect(run('pitch in -o out --shard 0/2').stderr).toMatch(/^1 done, 0 done/);
    expect(run('pitch in -o out --shard 2/2').stderr).toMatch(/^0 done, 1 done/);
    expect(list('out')).toHaveLength(3);
    expect(run('pitch in -o all.csv --shard 1/2').stderr).toMatch(/overwrite one another/);
  });

  it('makes one long table in order, where no name is a formula', () => {
    const file = scratchFolder();
    const names = ['=1+1.wav', '@home.wav', 'a;=2,"b".wav', 'a;=3.wav', 'é.wav'];
    for (const name of names) file(name, vowelWav(150, 0.2));
    const { status, stdout } = rahmonic(['pitch', '.', '--jobs', 2], { cwd: file() });
    const { data, meta } = Papa.parse(stdout, { header: true, skipEmptyLines: true });
    expect([status, meta.fields, data.length]).toEqual([0, ['file', 'time', 'f0', 'confidence', 'guess'], 100]);
    expect([...new Set(data.map((row) => row.file))]).toEqual(['./=1+1.wav', './@home.wav', ...names.slice(2)]);
  });

  it('enhances into a folder inside the corpus without taking its results for recordings', async () => {
    const { file, run, list } = fieldwork();
    await writeAudio(file('in/ana/more.flac'), vowel(150));
    expect(run('enhance in -o in/clean --jobs 2').stderr).toMatch(/^4 done/m);
    expect(run('enhance in -o in/clean').stderr).toMatch(/^0 done, 4 done before/);
    expect(list('in/clean')).toEqual(['ana/more.flac', 'ana/take.wav', 'ben/take.WAV.wav', 'ben/take.aiff.wav']);
    expect((await readAudio(file('in/clean/ana/more.flac'))).channels[0]).toHaveLength(8000);
    expect(run('enhance in/ana -o in/ana').stderr).toMatch(/is an input/);
  });

  it.each(['pitch csv', 'enhance wav'])(
    'gives each recording the result and warnings that it gets alone: %s',
    (kind) => {
      const [command, extension] = kind.split(' ');
      const { file, run } = fieldwork();
      const [sound, dead, broken] = [110, 170, 230].map((f0) => vowel(f0, 2, 3));
      dead.channels[1].fill(0);
      broken.channels[0][20000] = Number.NaN;
      const recordings = [sound, dead, broken, sound, vowel(140), dead];
      for (const [index, audio] of recordings.entries()) file(`mixed/${index}.wav`, floatWav(audio));
      const { stderr } = run(`${command} mixed -o out --jobs 1`);
      expect([...stderr.matchAll(/^warning: mixed.(\d)/gm)].map(([, index]) => index)).toEqual(['1', '5']);
      for (const index of [1, 3, 4]) {
        run(`${command} mixed/${index}.wav -o alone.${extension}`);
        expect(readFileSync(file(`out/${index}.${extension}`)).equals(readFileSync(file(`alone.${extension}`)))).toBe(
          true,
        );
      }
    },
  );

  it('names the files that it leaves out', () => {
    const { file, run } = fieldwork();
    for (const name of ['memo1.dss', 'memo2.DSS']) file(`in/${name}`, 'a dictaphone wrote this');
    expect(run('pitch in -o out').stderr).toMatch(/^warning: Left out in.memo1.dss and 1 more.*\n3 done.*\n$/);
  });

  it.skipIf(process.platform !== 'linux')('keeps names apart that are not UTF-8', () => {
    const file = scratchFolder();
    const latin1 = (name) => Buffer.from(file(name), 'latin1');
    writeFileSync(latin1('é.wav'), vowelWav(110));
    writeFileSync(latin1('è.wav'), vowelWav(170));
    const inShell = (line) =>
      spawnSync('sh', ['-c', `"$0" "$1" ${line}`, process.execPath, rahmonic.path], { cwd: file() });
    expect(`${inShell('pitch . -o out').stderr}`).toMatch(/^2 done/);
    expect(['é', 'è'].map((name) => typicalPitch(readFileSync(latin1(`out/${name}.csv`), 'utf8')))).toEqual([110, 170]);
    expect(`${inShell('pitch *.wav').stdout}`).toMatch(/^"%E8.wav",.*^"%E9.wav",/ms);
  });

  it("gives each of Windows' drives a folder", () => {
    const places = (...files) => placesBelow(files.map(win32.dirname), files, win32);
    expect(places('C:\\a\\1.wav', 'D:\\a\\1.wav', '\\\\nas\\a\\1.wav')).toEqual([
      'C\\a\\1.wav',
      'D\\a\\1.wav',
      'nas\\a\\1.wav',
    ]);
    expect(places('C:\\a\\b\\1.wav', 'c:\\a\\1.wav')).toEqual(['b\\1.wav', '1.wav']);
  });

  it('keeps the result of a card that has been taken out, and follows a folder that was moved', () => {
    const { file, run } = fieldwork();
    run('pitch in/ana -o out');
    renameSync(file('in/ana'), file('moved'));
    expect(run('pitch in/ben/take.WAV -o out').stderr).toMatch(/is the result of in.ana.take.wav/);
    expect(run('pitch moved -o out').stderr).toMatch(/^0 done, 1 done before/);
  });

  it.each([
    ['in/ben/take.WAV', {}, /is the result of/],
    ['in/ana/take.wav', { fmin: 75 }, /another batch/],
  ])('does not replace what another batch has made meanwhile from %s', async (other, settings, cause) => {
    const { file, text } = fieldwork();
    const batch = (input, settings, make) =>
      makeUnlessDone({ input: file(input), result: 'take.csv' }, file('out'), { settings, companions: [] }, make);
    const slow = batch('in/ana/take.wav', {}, async (target) => {
      await batch(other, settings, (target) => writeText(target, 'quick'));
      await writeText(target, 'slow');
    });
    await expect(slow).rejects.toThrow(cause);
    expect([text('out/take.csv'), readdirSync(file('out'))]).toEqual(['quick', ['.rahmonic', 'take.csv']]);
  });

  it('refuses impossible settings once, not for each recording', () => {
    expect(fieldwork().run('pitch in -o out --fmin 400 --fmax 100').stderr).toMatch(/^error: .*fmin.*\n$/);
  });

  it.skipIf(process.platform !== 'linux')("leaves no worker's half-written file on Ctrl-C", async () => {
    const file = scratchFolder();
    const inputs = [file('a.wav'), file('b.wav')];
    spawnSync('mkfifo', inputs);
    const pipes = inputs.map((path) => openSync(path, 'r+'));
    for (const pipe of pipes) writeSync(pipe, vowelWav(150).subarray(0, 9000));
    const { child, ended } = rahmonic.start(['enhance', ...inputs, '--jobs', 2, '-o', file('out')]);
    const partials = () => readdirSync(file('out')).filter((name) => name !== '.rahmonic');
    await vi.waitFor(() => expect(partials()).toHaveLength(2), { timeout: 60_000 });
    child.kill('SIGINT');
    expect([await ended, partials()]).toEqual(['SIGINT', []]);
    pipes.forEach(closeSync);
  });
});
