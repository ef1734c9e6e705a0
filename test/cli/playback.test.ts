import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { presetArray } from '../../arrays/index.ts';
import { peak } from '../../sim/signals.ts';
import { resample } from '../../src/dsp/resampler.ts';
import { readAudio, writeAudio } from '../../src/node/index.ts';
import { call } from '../echo/calls.ts';
import { commandLine } from '../support/cli.ts';
import { scratchFolder } from '../support/files.ts';
import { audioOf, between, levelDb, scaled } from '../support/signals.ts';

const rahmonic = commandLine();
const { mixture, playback } = call({ array: presetArray('respeaker-usb'), seconds: 6, talkerStart: 4 });
const microphones = mixture.channels.map((samples) => scaled(samples, 0.7 / peak(mixture.channels)));
const device = [microphones[0], ...microphones, playback.channels[0]];
const echoDb = (output) => levelDb(between(output, 2, 3.9), between(microphones[0], 2, 3.9));

describe('enhance', () => {
  it('takes the playback from a file at another rate, from channels, or not at all', async () => {
    const file = scratchFolder();
    await writeAudio(file('one.wav'), audioOf([microphones[0]]));
    await writeAudio(file('played.flac'), resample(playback, 44_100));
    await writeAudio(file('device.wav'), audioOf(device));
    const left = async (line) => {
      const { status, stderr } = rahmonic(`enhance ${line} -o out.wav`.split(' '), { cwd: file() });
      expect(status, stderr).toBe(0);
      return echoDb((await readAudio(file('out.wav'))).channels[0]);
    };
    expect(await left('one.wav --playback played.flac')).toBeLessThan(-40);
    expect(await left('device.wav --channels 1 --playback-channels 5')).toBeLessThan(-40);
    expect(await left('device.wav --array respeaker-usb --playback-channels none')).toBeGreaterThan(-20);
  });
});

describe("the manual's pipes", () => {
  const input = Int16Array.from({ length: 6 * device[0].length }, (_, n) => 32_767 * device[n % 6][Math.floor(n / 6)]);
  const piped = (command) => {
    const [, line] = new RegExp(`rahmonic (${command} - [^|\\n]+)`).exec(readFileSync('docs/playback.md', 'utf8'));
    return rahmonic(line.trim().split(' '), { input });
  };

  it('give a recogniser the talker alone', () => {
    const output = Float32Array.from(new Int16Array(Uint8Array.from(piped('enhance').bytes).buffer));
    expect(output).toHaveLength(device[0].length);
    expect(levelDb(between(output, 2, 3.9), between(output, 4))).toBeLessThan(-30);
  });

  it("take little of the device's voice for speech once its echo is found", () => {
    const stretches = piped('speech').stdout.trim().split('\n').map(JSON.parse);
    const mistaken = stretches.map(({ start, end }) => Math.max(0, Math.min(end, 3.8) - Math.max(start, 2)));
    expect(mistaken.reduce((sum, seconds) => sum + seconds)).toBeLessThan(0.3);
    expect(stretches.at(-1).end).toBeGreaterThan(5);
  });
});
