import { spawnSync } from 'node:child_process';
import { existsSync, linkSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { describe, expect, it, vi } from 'vitest';
import { encodeWav } from '../../src/formats/encode-wav.ts';
import { encodePcm, interleave } from '../../src/formats/pcm.ts';
import { parseTrack } from '../../src/formats/track-reader.ts';
import { formatTrack } from '../../src/formats/track-text.ts';
import { siSdr } from '../../src/metrics/index.ts';
import { readAudio, writeAudio } from '../../src/node/index.ts';
import { commandLine } from '../support/cli.ts';
import { scratchFolder } from '../support/files.ts';
import { rms } from '../support/signals.ts';
import { floatWav, RATE, respeaker, typicalPitch, vowel, vowelWav } from './recordings.ts';

const rahmonic = commandLine();
const device = respeaker(120);
const rawOf = ({ channels }) => encodePcm(interleave(channels), 'int16');
const jsonLines = (text) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
const until = (check) => vi.waitFor(check, { timeout: 60_000, interval: 20 });
const QUIET = { status: 0, stderr: '' };
const isLinux = process.platform === 'linux';

describe('pitch', () => {
  it('prints a row every 10 ms, the same from a file as from a pipe', () => {
    const wav = vowelWav(150);
    const result = rahmonic(['pitch', scratchFolder()('a.wav', wav)]);
    expect(result).toMatchObject(QUIET);
    expect(result.stdout).toMatch(/^time,f0,confidence,guess\n0\.00,.*\n(.*\n){48}0\.49,.*\n$/);
    expect(typicalPitch(result.stdout)).toBe(150);
    expect(rahmonic(['pitch', '-'], { input: wav }).stdout).toBe(result.stdout);
  });

  it('joins a folder of microphones in the order of their numbers, and picks channels', () => {
    const file = scratchFolder();
    for (const [name, f0] of Object.entries({ Tr1: 110, Tr2: 170, Tr10: 230 })) file(`take/${name}.WAV`, vowelWav(f0));
    expect(typicalPitch(rahmonic(['pitch', file('take'), '--join', '--channels', 1]).stdout)).toBe(170);
  });

  it("takes the format from the output's name, and keeps the settings in JSON", () => {
    const file = scratchFolder();
    expect(rahmonic(['pitch', file('a.wav', vowelWav(880)), '--fmax', 1200, '-o', file('new/a.json')])).toMatchObject(
      QUIET,
    );
    const { frames, ...about } = JSON.parse(readFileSync(file('new/a.json'), 'utf8'));
    expect(about).toMatchObject({
      formatVersion: 1,
      version: expect.any(String),
      settings: { fmax: 1200, method: 'robust' },
    });
    expect(frames[25].f0 / 880).toBeCloseTo(1, 2);
  });
});

describe('enhance', () => {
  it("keeps the input's rate, length and sample format, and comes nearer to the clean speech", async () => {
    const file = scratchFolder();
    await writeAudio(file('in.wav'), device, { sampleFormat: 'int24' });
    const args = [
      'enhance',
      file('in.wav'),
      '--array',
      'respeaker-usb',
      '--report',
      file('r.html'),
      '-o',
      file('out.flac'),
    ];
    expect(rahmonic(args)).toMatchObject(QUIET);
    const { channels, ...format } = await readAudio(file('out.flac'));
    expect(format).toEqual({ sampleRate: RATE, sampleFormat: 'int24' });
    expect(channels.map(({ length }) => length)).toEqual([3 * RATE]);
    expect(siSdr(device.dry, channels[0])).toBeGreaterThan(siSdr(device.dry, device.channels[1]) + 1);
    expect(readFileSync(file('r.html'), 'utf8')).toContain('in.wav');
  });

  it.each([[[]], [['--live']]])('gives a recogniser its rate and loudness with %j', async (mode) => {
    const file = scratchFolder();
    await writeAudio(file('in.wav'), { sampleRate: RATE, channels: [device.dry.map((sample) => sample / 50)] });
    expect(
      rahmonic(['enhance', file('in.wav'), '--loudness', -20, '--rate', 22050, ...mode, '-o', file('out.wav')]),
    ).toMatchObject(QUIET);
    const { sampleRate, channels } = await readAudio(file('out.wav'));
    expect([sampleRate, channels[0].length]).toEqual([22050, 3 * 22050]);
    expect(Math.abs(20 * Math.log10(rms(channels[0])) + 22)).toBeLessThan(3);
  });

  it("is driven by a given track, and doubts one of another recording's length", () => {
    const file = scratchFolder();
    const input = encodeWav({ sampleRate: RATE, channels: [device.channels[1]] });
    const withTrack = (text) => rahmonic(['enhance', '-', '--pitch', file('track.csv', text), '-o', '-'], { input });
    const [right, short] = [withTrack(formatTrack(device.pitch)), withTrack('time,f0\n0,\n0.5,\n')];
    expect(right).toMatchObject(QUIET);
    expect(right.bytes.equals(short.bytes)).toBe(false);
    expect(short.stderr).toMatch(/track ends after 0.5 s and the audio after 3.00 s/);
  });

  it.each([[[]], [['--live']]])('gives back any length with %j', async (mode) => {
    const file = scratchFolder();
    for (const length of [0, 1, 159]) {
      const input = file('in.wav', vowelWav(150, length / RATE, 2));
      expect(rahmonic(['enhance', input, ...mode, '-o', file('out.wav')]).status).toBe(0);
      expect((await readAudio(file('out.wav'))).channels[0]).toHaveLength(length);
      expect(
        rahmonic(['pitch', input, ...mode])
          .stdout.trim()
          .split('\n'),
      ).toHaveLength(length ? 2 : 1);
    }
  });
});

describe('a stretch of a recording', () => {
  const twoNotes = encodeWav({
    sampleRate: RATE,
    channels: [Float32Array.from([110, 220].flatMap((f0) => [...vowel(f0, 1).channels[0]]))],
  });
  const on = (...args) => rahmonic(args.toSpliced(1, 0, '-'), { input: twoNotes });

  it("has the whole file's frames and times", () => {
    const { stdout } = on('pitch', '--start', '0:01.103', '--end', 1.5, '--columns', 'semitones,intensity');
    expect(stdout).toMatch(/^time,f0,confidence,guess,semitones,intensity\n1\.11,.*\n1\.49,[^\n]*\n$/s);
    const [, f0, , , semitones, intensity] = stdout.split('\n')[20].split(',').map(Number);
    expect([f0, semitones, intensity]).toEqual([
      expect.closeTo(220, 0),
      expect.closeTo(13.65, 1),
      expect.closeTo(72.9, 0),
    ]);
    const { time } = parseTrack(on('pitch', '--start', 1.1, '--format', 'pitch').stdout);
    expect([time[0], time.at(-1)]).toEqual([1.1, expect.closeTo(1.99, 6)]);
    expect(on('pitch', '--start', 1.1, '--format', 'textgrid').stdout).toContain('"voicing"\n1.1\n2\n');
  });

  it("is enhanced with the whole file's track", () => {
    const file = scratchFolder();
    const enhanced = (samples, track, ...args) =>
      rahmonic(['enhance', '-', '--pitch', file('track.csv', formatTrack(track)), '-o', '-', ...args], {
        input: encodeWav({ sampleRate: RATE, channels: [samples] }),
      });
    const { time, f0 } = device.pitch;
    const stretch = enhanced(device.channels[1], { time, f0 }, '--start', 0.5, '--end', 1.5);
    const cut = device.channels[1].subarray(RATE / 2, 1.5 * RATE);
    expect(stretch).toMatchObject(QUIET);
    expect(stretch.bytes.equals(enhanced(cut, { time: time.map((seconds) => seconds - 0.5), f0 }).bytes)).toBe(true);
    expect(stretch.bytes.equals(enhanced(cut, { time, f0 }).bytes)).toBe(false);
  });
});

describe("a user's recording", () => {
  it.each([
    ['enhance -o a.wav b.wav', 'a.wav'],
    ['inspect b.wav -o take', 'take'],
    ['simulate scene.json -o .', 'noise.wav'],
  ])('is replaced by %s only with --force', (line, name) => {
    const file = scratchFolder();
    const recording = vowelWav(150);
    for (const name of ['a.wav', 'b.wav', 'take', 'noise.wav']) file(name, recording);
    file('scene.json', '{"array": "line:2x0.05", "seconds": 1, "noises": [{"snrDb": 0}]}');
    const run = (...more) => rahmonic([...line.split(' '), ...more], { cwd: file() });
    expect(run()).toMatchObject({ status: 1, stderr: expect.stringMatching(/--force/) });
    expect([readFileSync(file(name)).equals(recording), readdirSync(file()).length]).toEqual([true, 5]);
    expect([run('--force').status, readFileSync(file(name)).equals(recording)]).toEqual([0, false]);
  });

  it.each(['out.wav', 'out.flac'])('is told from an earlier %s', (name) => {
    const file = scratchFolder();
    const args = ['enhance', file('in.wav', vowelWav(150)), '-o', file(name)];
    expect([rahmonic(args).status, rahmonic(args).status]).toEqual([0, 0]);
  });
});

describe('a live stream', () => {
  const flags = ['-', '--raw', 'S16_LE:16000:6', '--array', 'respeaker-usb', '--live'];

  it('gives pitch and direction while the pipe is open, through a read that stops mid-frame', async () => {
    const bytes = rawOf(device);
    const { child, heard, ended } = rahmonic.start(['pitch', ...flags, '--format', 'jsonl']);
    const cut = 12 * RATE + 5;
    child.stdin.write(bytes.subarray(0, cut));
    await until(() => expect(heard.stdout).toContain('"time":0.91'));
    child.stdin.end(bytes.subarray(cut));
    expect(await ended).toBe(0);
    const frames = jsonLines(heard.stdout);
    expect(frames).toEqual(jsonLines(rahmonic(['pitch', ...flags, '--format', 'jsonl'], { input: bytes }).stdout));
    expect(Math.abs(frames.at(-1).azimuthDeg - 120)).toBeLessThan(8);
    expect(frames.filter(({ f0 }) => Math.abs(f0 - 333) < 2).length).toBeLessThan(5);
  });

  it('answers raw samples with as many raw samples', () => {
    const result = rahmonic(['enhance', ...flags, '--azimuth', '-240', '-o', '-'], { input: rawOf(device) });
    expect(result).toMatchObject(QUIET);
    expect(result.bytes).toHaveLength(2 * 3 * RATE);
  });

  it('drops and counts a NaN, which does no lasting harm', () => {
    const audio = vowel(150, 1, 2);
    audio.channels[1].fill(NaN, 2000, 2003);
    const { status, stdout, stderr } = rahmonic(['pitch', '-', '--live', '--format', 'jsonl'], {
      input: floatWav(audio),
    });
    expect([status, stderr]).toEqual([0, expect.stringContaining('3 samples were not finite')]);
    for (const { f0 } of jsonLines(stdout).slice(40, 90)) expect(f0).toBeCloseTo(150, 0);
  });

  it('ends quietly when its reader has had enough', async () => {
    const { child, heard, ended } = rahmonic.start(['pitch', ...flags]);
    child.stdout.destroy();
    child.stdin.write(rawOf(device));
    expect([await ended, heard.stderr]).toEqual([0, '']);
  });
});

describe.skipIf(!isLinux || (!process.env.CI && !(await import('node-web-audio-api').catch(() => {}))))(
  'capture',
  () => {
    const withAlsa = (file, config) => ({ env: { ...process.env, ALSA_CONFIG_PATH: file('asound.conf', config) } });

    it('keeps the channels apart, and finishes its file on Ctrl-C', async () => {
      const file = scratchFolder();
      const levels = [0.125, 0.25, 0.375, 0.5];
      // ALSA's file plugin stands in for a card. It repeats its last samples when the file has ended.
      const samples = file(
        'card.raw',
        encodePcm(
          Float32Array.from({ length: 4e5 }, (_, i) => levels[i % 4]),
          'float32',
        ),
      );
      const bindings = levels.map((_, channel) => `bindings.${channel} { slave a channel ${channel} }`).join(' ');
      const fourChannels = `{ type multi slaves.a { pcm { type null } channels 4 } ${bindings} }`;
      const card = withAlsa(
        file,
        `pcm.default { type file slave.pcm ${fourChannels} file "/dev/null" infile "${samples}" }`,
      );
      const args = ['enhance', '--capture', '16000:4', '--channels', 2, '--beam-only', '-o', file('out/take.wav')];
      const { child, ended } = rahmonic.start(args, card);
      await until(() => expect(statSync(file(`out/${readdirSync(file('out'))[0]}`)).size).toBeGreaterThan(8000));
      child.kill('SIGINT');
      expect(await ended).toBe(0);
      const warnings = [];
      const { channels } = await readAudio(file('out/take.wav'), { onWarning: (text) => warnings.push(text) });
      expect([channels[0].length > 3900, warnings]).toEqual([true, []]);
      expect(channels[0].filter((sample) => Math.abs(sample - 0.375) < 0.01).length).toBeGreaterThan(100);
    });

    it('says so when the card is opened with only two of the channels asked for', () => {
      const file = scratchFolder();
      const samples = file('card.raw', encodePcm(new Float32Array(4e5).fill(0.25), 'float32'));
      const card = withAlsa(
        file,
        `pcm.default { type file slave.pcm { type null } file "/dev/null" infile "${samples}" }`,
      );
      const { status, stderr } = rahmonic(['pitch', '--capture', '16000:4', '--end', 1], card);
      expect([status, stderr]).toEqual([0, expect.stringContaining('only its first two channels')]);
    });

    it('says what to do without a card', () => {
      const { status, stderr } = rahmonic(['pitch', '--capture', '16000:2'], withAlsa(scratchFolder(), ''));
      expect([status, stderr]).toEqual([1, expect.stringMatching(/error: No sound card.*arecord/)]);
    });
  },
);

describe('mistakes', () => {
  const spoiled = vowel(150, 1.5, 2);
  spoiled.channels[1][RATE] = NaN;
  const FILES = {
    'six.wav': vowelWav(150, 0.1, 6),
    'notes.wav': 'Not a recording at all.',
    'empty.wav': '',
    'nan.wav': floatWav(spoiled),
    'transposed.wav': floatWav({ sampleRate: RATE, channels: Array(1000).fill(new Float32Array(2)) }),
    'mm.json': '{"microphones": [[-32, 0, 0], [32, 0, 0]]}',
    'twice.csv': 'x,y\n0,0\n0.1,0\n0.2,0\n0.1,0',
    'track.csv': 'time,f0\n0,100',
  };

  it.each([
    ['pitch absent.wav', /absent.wav.*no such file/],
    ['pitch notes.wav', /notes.wav.*not WAV, FLAC or AIFF/],
    ['pitch empty.wav', /empty.wav.*empty/],
    ['pitch transposed.wav', /channels.*1000/],
    ['pitch nan.wav -o out.csv', /nan.wav.*(NaN.*channel 1|channel 1.*NaN).* 1(\.0+)? s/i],
    ['pitch nan.wav --start 0.75 -o out.csv', /NaN at 1.000 s/],
    ['enhance nan.wav -o out.wav', /NaN/],
    ['pitch six.wav --array line:4x0.05', /\b6\b.*\b4\b|\b4\b.*\b6\b/],
    ['pitch six.wav --array mm.json', /millimetres/],
    ['pitch six.wav --array twice.csv', /1 and 3.*same point/],
    ['pitch six.wav --channels 6', /0 to 5/],
    ['pitch six.wav --fmin 400 --fmax 100', /fmin.*fmax/],
    ['pitch six.wav --fmin low', /Expected a number/],
    ['pitch six.wav --method yin', /robust, mm-cml/],
    ['pitch six.wav --raw 16000', /int16:16000:6/],
    ['pitch six.wav --azimuth 30', /array/],
    ['pitch -o six.wav nan.wav', /name of a recording/],
    ['inspect -o six.wav nan.wav', /name of a recording/],
    ['pitch six.wav --start 1', /ends at 0.100 s/],
    ['pitch six.wav --start 2 --end 1', /later end/],
    ['pitch six.wav --columns hnr', /semitones, intensity/],
    ['enhance six.wav --loudness 23 -o out.wav', /-70 to -5/],
    ['enhance six.wav --rate 16 -o out.wav', /8000 to 192000/],
    ['pitch', /source of audio/],
    ['enhance six.wav', /--output/],
    ['enhance six.wav -o out.mp3', /\.wav, \.flac/],
    ['enhance six.wav -o ./six.wav', /is an input/],
    ['enhance six.wav --pitch track.csv --format wav -o track.csv', /is an input/],
    ['enhance six.wav -o notes.wav/out.wav', /not a folder/],
  ])('%s gets one sentence, and changes nothing', (line, cause) => {
    const file = scratchFolder();
    for (const [name, contents] of Object.entries(FILES)) file(name, contents);
    const { status, stdout, stderr } = rahmonic(line.split(' '), { cwd: file() });
    expect([status, stdout, stderr]).toEqual([1, '', expect.stringMatching(/^error: .*\n$/)]);
    expect(stderr).toMatch(cause);
    expect(readdirSync(file()).sort()).toEqual(Object.keys(FILES).sort());
    for (const name of Object.keys(FILES)) expect(readFileSync(file(name)).equals(Buffer.from(FILES[name]))).toBe(true);
  });

  it.each([symlinkSync, linkSync])('knows an input under another name', (link) => {
    const file = scratchFolder();
    link(file('in.wav', vowelWav(150)), file('other.wav'));
    expect(rahmonic(['enhance', file('in.wav'), '-o', file('other.wav')]).stderr).toContain('is an input');
  });

  it('tracks a cut-off file as far as it goes, and says so', () => {
    const { status, stdout, stderr } = rahmonic(['pitch', scratchFolder()('cut.wav', vowelWav(150).subarray(0, 8044))]);
    expect([status, stdout.trim().split('\n').length]).toEqual([0, 26]);
    expect(stderr).toMatch(/^warning: .*cut.wav.*cut off/);
  });
});

describe.skipIf(!isLinux)('an output appears whole or not at all', () => {
  it.each(['SIGINT', 'SIGTERM'])('on %s', async (signal) => {
    const file = scratchFolder();
    const { child, ended } = rahmonic.start(['enhance', '-', '--live', '--force', '-o', file('old.wav', 'precious')]);
    child.stdin.write(vowelWav(150).subarray(0, 9000));
    await until(() => expect(readdirSync(file())).toHaveLength(2));
    child.kill(signal);
    expect(await ended).toBe(signal);
    expect([readdirSync(file()), readFileSync(file('old.wav'), 'utf8')]).toEqual([['old.wav'], 'precious']);
  });

  it.each(['out.wav', 'out.flac'])('when there is no room for %s', (name) => {
    const file = scratchFolder();
    const command = [process.execPath, rahmonic.path, 'enhance', file('in.wav', vowelWav(150, 2)), '-o', file(name)];
    const { status, stderr } = spawnSync('sh', ['-c', 'ulimit -f 4; exec "$@"', 'sh', ...command], {
      encoding: 'utf8',
    });
    expect([status, stderr]).toEqual([1, expect.stringMatching(/^error: .*out.*larger than the system allows.*\n$/)]);
    expect(readdirSync(file())).toEqual(['in.wav']);
  });

  it('and a named pipe is written to, not replaced', async () => {
    const file = scratchFolder();
    spawnSync('mkfifo', [file('pipe')]);
    const { ended } = rahmonic.start(['pitch', file('in.wav', vowelWav(150)), '-o', file('pipe')]);
    expect(typicalPitch(`${spawnSync('cat', [file('pipe')], { timeout: 60_000 }).stdout}`)).toBe(150);
    expect([await ended, existsSync(file('pipe')) && statSync(file('pipe')).isFIFO()]).toEqual([0, true]);
  });
});
