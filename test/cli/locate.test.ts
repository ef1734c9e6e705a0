import { beforeEach, describe, expect, it } from 'vitest';
import { simulate } from '../../sim/index.ts';
import { writeAudio } from '../../src/node/index.ts';
import { commandLine } from '../support/cli.ts';
import { scratchFolder } from '../support/files.ts';

const rahmonic = commandLine();
let path = '';
const array = ['--array', 'line:4x0.05'];

beforeEach(() => {
  path = scratchFolder()('line.wav');
  const { mixture } = simulate({ array: array[1], seconds: 2, talkers: [{ azimuthDeg: 60 }], noises: [{ snrDb: 20 }] });
  mixture.channels[2].fill(0);
  return writeAudio(path, mixture);
});

describe('rahmonic locate', () => {
  it('prints the direction with its ambiguity, and warns of the dead channel', () => {
    const { stdout, stderr } = rahmonic(['locate', path, ...array, '--json']);
    expect(JSON.parse(stdout)).toMatchObject({ azimuthDeg: expect.closeTo(60, 0), ambiguity: 'cone' });
    expect(stderr).toMatch(/Channel 2 is dead/);
    expect(rahmonic(['locate', path, ...array]).stdout).toMatch(
      /^azimuth (59|60).*\n.*mirror image at azimuth (299|300)/,
    );
  });

  it('prints the direction over time', () => {
    const lines = rahmonic(['locate', path, ...array, '--over-time'])
      .stdout.trim()
      .split('\n');
    expect(lines[0]).toBe('time,azimuthDeg,elevationDeg,strength,isHeld');
    expect(lines.at(-1)).toMatch(/^1\.9\d*,(59|60)[.\d]*,,0\.\d+,(true|false)$/);
  });

  it("prints who speaks as they speak, and keeps the whole file's times", () => {
    expect(rahmonic(['locate', path, ...array, '--live']).stdout).toMatch(
      /^time,talker,azimuthDeg,elevationDeg,strength\n([\d.]+,0,(5[89]|6[01])[.\d]*,,0\.\d+\n)+$/,
    );
    expect(rahmonic(['locate', path, ...array, '--over-time', '--start', '1']).stdout).toMatch(
      /^time.*\n(1\.\d+,.*\n)+$/,
    );
  });

  it('asks for the array, and keeps its input', () => {
    expect(rahmonic(['locate', path])).toMatchObject({ status: 1, stderr: expect.stringMatching(/--array/) });
    expect(rahmonic(['locate', path, ...array, '-o', path]).stderr).toMatch(/is an input/);
  });
});

describe('rahmonic inspect', () => {
  it('prints a table or JSON', () => {
    expect(rahmonic(['inspect', path, ...array]).stdout).toMatch(/\n2 +silent +silent +0 +dead\n.*positions fit/s);
    expect(JSON.parse(rahmonic(['inspect', path, '--json']).stdout)).toMatchObject({
      sampleRate: 16_000,
      frames: 32_000,
    });
  });
});
