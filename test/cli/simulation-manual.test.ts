import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { SPEED_OF_SOUND } from '../../arrays/index.ts';
import { findChromium, launchChromium } from '../../bench/support/chromium.ts';
import { Random } from '../../src/dsp/random.ts';
import { formatTrack } from '../../src/formats/track-text.ts';
import { readArray, readAudio, readTrack, writeAudio } from '../../src/node/index.ts';
import { tone } from '../sim/support.ts';
import { commandLine } from '../support/cli.ts';
import { scratchFolder } from '../support/files.ts';

const rahmonic = commandLine();
const MANUAL = ['arrays', 'simulation'].map((page) => readFileSync(`docs/${page}.md`, 'utf8')).join('');
const QUICKLY = '--scene quick.json --trials 4';

/** A folder with the manual's scenes. `example` runs the manual's command that has those words, with further flags. */
function desk() {
  const file = scratchFolder();
  for (const [, name, json] of MANUAL.matchAll(/```json (\S+)\n([^`]+)/g)) file(name, json);
  file('quick.json', JSON.stringify({ seconds: 1, noises: [{ field: 'sensor', snrDb: { from: 0, to: 5 } }] }));
  const run = (line) => rahmonic(line.trim().split(/\s+/), { cwd: file() });
  const example = (words, flags = '') => {
    const [, line] = [...MANUAL.matchAll(/^rahmonic ([^#\n]+)/gm)].find(([whole]) => whole.includes(words));
    const result = run(`${line} ${flags}`);
    expect(result.status, result.stderr).toBe(0);
    return result;
  };
  return { file, run, example, text: (name) => readFileSync(file(name), 'utf8') };
}

describe("the manual's scenes", () => {
  it('render, with materials, a turned array and a loudspeaker', async () => {
    const { file, example, text } = desk();
    for (const name of ['kitchen', 'office', 'call']) example(`simulate ${name}.json`);
    const { room, talkers } = JSON.parse(text('office/truth.json'));
    expect([room.materials.east, talkers[0].direction.azimuthDeg]).toEqual([
      [0.3, 0.4, 0.5],
      expect.closeTo(60.9, 0.7),
    ]);
    expect((await readAudio(file('call/playback.wav'))).channels).toHaveLength(1);
    expect(text('call/truth.rttm')).toMatch(/^SPEAKER mixture 1 3\.\d+ .* talker-0 /);
    expect(readdirSync(file('kitchen')).filter((name) => /image/.test(name))).toHaveLength(5);
  });

  it('score a separation, whatever the order of its talkers, and count one who is missing', () => {
    const { file, run, example, text } = desk();
    example('simulate meeting.json');
    for (const [found, truth] of [
      [0, 1],
      [1, 0],
    ]) {
      file(`found/talker-${found}.wav`, readFileSync(file(`meeting/talker-${truth}-dry.wav`)));
      file(`found/talker-${found}.csv`, text(`meeting/talker-${truth}-pitch.csv`));
    }
    file(
      'found/turns.rttm',
      text('meeting/truth.rttm').replace(/talker-(\d)/g, (_, number) => `talker-${1 - number}`),
    );
    file(
      'found/talkers.json',
      '{"talkers": [{"name": "talker-0"}, {"name": "Host", "audio": "talker-1.wav", "pitch": "talker-1.csv"}]}',
    );
    expect(JSON.parse(example('score found/', '--json').stdout)).toMatchObject({
      all: { diarizationErrorRate: expect.closeTo(0), estoi: expect.closeTo(1), siSdrDb: 100, grossErrorRate: 0 },
      'talker-0': { pairedWith: 'Host' },
    });
    file('found/talkers.json', '{"talkers": [{"name": "talker-0"}]}');
    file('found/turns.rttm', '');
    const { stdout, stderr } = example('score found/');
    expect(stdout).toMatch(/missed speech +100.0 %.*ESTOI\) +0.50 +0.00 +1.00/s);
    expect(stderr).toMatch(/No result is left for the true talker-0/);
    expect(run('score meeting found').stderr).toMatch(/give first the folder that separate wrote/);
  });

  it("replace no user's recording without --force", () => {
    const { file, run } = desk();
    file('out/000000/mixture.wav', 'RIFF');
    for (const flags of ['-o out/000000', '-o out --count 1']) {
      expect(run(`simulate call.json ${flags}`)).toMatchObject({ status: 1, stderr: expect.stringMatching(/--force/) });
    }
    expect(readdirSync(file('out/000000'))).toEqual(['mixture.wav']);
    expect(run('simulate call.json -o out --count 1 --force').status).toBe(0);
  });
});

it("the manual's data set is the same in any shares, resumes, and outlives a broken recording", async () => {
  const { file, run, example, text } = desk();
  for (const hz of [120, 180, 240]) {
    await writeAudio(file(`speech/group/=${hz}.wav`), tone(hz, 1).speech);
    file(`labels/=${hz}.csv`, formatTrack(tone(hz, 1).labels));
  }
  await writeAudio(file('noise/hiss.wav'), { sampleRate: 16000, channels: [new Random(1).noise(32000, 0.1)] });
  example('--shard 2/3', '--count 5');
  expect(readdirSync(file('set'))).toEqual(['000001', '000004', 'manifest-2-of-3.csv']);
  const fromShard = readFileSync(file('set/000001/mixture.wav'));
  const untouched = statSync(file('set/000004/mixture.wav')).mtimeMs;
  rmSync(file('set/000001/dry.wav'));

  expect(example('simulate set.json', '--count 6 --jobs 2').stderr).toBe('5 rendered, 1 already there.\n');
  expect(readFileSync(file('set/000001/mixture.wav')).equals(fromShard)).toBe(true);
  expect(statSync(file('set/000004/mixture.wav')).mtimeMs).toBe(untouched);
  expect(existsSync(file('set/000000/speech.wav'))).toBe(false);
  const [headings, ...rows] = text('set/manifest.csv')
    .trim()
    .split('\n')
    .map((line) => line.split(','));
  expect(rows).toHaveLength(6);
  for (const row of rows) {
    const cell = (name) => row[headings.indexOf(name)];
    const { direction } = JSON.parse(text(`set/${cell('folder')}/truth.json`)).talkers[0];
    expect(direction.azimuthDeg).toBeCloseTo(Number(cell('talkers[0].azimuthDeg')), 3);
    expect(cell('talkers[0].speech')).toBe(
      `speech/group/=${(await readTrack(file(`set/${cell('folder')}/pitch.csv`))).f0[50]}.wav`,
    );
  }

  const broken = rows[0][headings.indexOf('talkers[0].speech')];
  const failing = rows.filter((row) => row.includes(broken)).length;
  file(broken, 'not audio');
  const { status, stderr } = run('simulate set.json --count 6 --only mixture,dry,pitch -o set');
  expect([status, stderr]).toEqual([1, expect.stringContaining(`${6 - failing} already there, ${failing} missing`)]);
  expect(stderr).toContain(`item 000000: set.json: talkers[0].speech: ${broken}`);
});

describe("the manual's layouts", () => {
  it('are found, saved, and set beside the ring and the line', async () => {
    const { file, example } = desk();
    const { stdout } = example('--optimise', `--steps 100 ${QUICKLY}`);
    expect(stdout).toMatch(/^optimised +5 .*(± .*){4}\nring +5 .*\nline +5 +line +120 /m);
    const { microphones } = await readArray(file('best.json'));
    expect(microphones.filter(([x, y]) => Math.abs(x) <= 0.06 && Math.abs(y) <= 0.03)).toHaveLength(5);
  });

  it('may have patterns or a housing', () => {
    const rows = desk()
      .example('+cardioid')
      .stdout.match(/^ring:4x0.04\S* +4 .*/gm);
    expect(new Set(rows.map((row) => row.match(/[\d.]+ \/ [\d.]+/)[0])).size).toBe(3);
  });

  it.skipIf(!findChromium() && !process.env.CI)('get a report in which any pattern can be chosen', async () => {
    const { file, example } = desk();
    example('--report layouts.html', '--no-scenes');
    await using browser = await launchChromium([]);
    const page = await browser.newPage();
    await page.goto(`file://${file('layouts.html')}`);
    expect(await page.textContent('section p')).toMatch(/^respeaker-usb is best in mean directivity/);
    const titles = await page.$$eval('figure > svg', (figures) => figures.map((svg) => svg.ariaLabel));
    expect(new Set(titles).size).toBe(titles.length);

    await page.selectOption('[name=beam]', 'delay-and-sum');
    await page.fill('[name=frequency]', '12');
    await page.fill('[name=look]', '60');
    expect(await page.textContent('[name=hertz]')).toBe('2000 Hz');
    const radii = await page.$eval('polygon', ({ points }) => Array.from(points, ({ x, y }) => Math.hypot(x, y)));
    const half = (Math.PI * 2000 * 0.05 * (Math.cos(0) - 0.5)) / SPEED_OF_SOUND;
    expect((radii[0] - radii[30]) / 5).toBeCloseTo(20 * Math.log10(Math.sin(4 * half) / Math.sin(half) / 4), 0.5);
  });
});
