import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { simulate } from '../../sim/index.ts';
import { readAudio, writeAudio } from '../../src/node/index.ts';
import { commandLine } from '../support/cli.ts';
import { scratchFolder } from '../support/files.ts';

const rahmonic = commandLine();
const array = 'ring:4x0.05';
const talkers = [{ azimuthDeg: 30 }, { azimuthDeg: 150 }];
const { mixture } = simulate({ array, seconds: 6, turnSeconds: 3, talkers, noises: [{ field: 'sensor', snrDb: 25 }] });

async function folderWithRecording() {
  const path = scratchFolder();
  await writeAudio(path('talk.wav'), mixture);
  return path;
}

describe('rahmonic separate', () => {
  it("writes each talker's files and a report, and takes corrected turns back", async () => {
    const path = await folderWithRecording();
    const run = (...flags) => rahmonic(['separate', path('talk.wav'), '--array', array, '-o', path('out'), ...flags]);
    const read = (name) => readFileSync(path(name), 'utf8');
    const others = ['talkers.json', 'turns.TextGrid', 'turns.rttm'];
    expect(run('--report', path('page.html'))).toMatchObject({ status: 0, stderr: '' });
    expect(readdirSync(path('out')).sort()).toEqual([
      'talker-0.csv',
      'talker-0.wav',
      'talker-1.csv',
      'talker-1.wav',
      ...others,
    ]);
    expect(JSON.parse(read('out/talkers.json')).talkers).toMatchObject(
      talkers.map(({ azimuthDeg }, number) => ({
        name: `talker-${number}`,
        azimuthDeg: expect.closeTo(azimuthDeg, -1),
      })),
    );
    expect((await readAudio(path('out/talker-1.wav'))).channels[0]).toHaveLength(mixture.channels[0].length);
    expect(read('out/talker-1.csv').trim().split('\n')).toHaveLength(601);
    expect(read('page.html')).toMatch(/▶ Voice of talker-0.*▶ Voice of talker-1/);

    const corrected = read('out/turns.rttm').replaceAll('talker-0', 'host').replaceAll('talker-1', 'guest');
    writeFileSync(path('out/turns.rttm'), corrected);
    expect(run()).toMatchObject({ status: 1, stderr: expect.stringMatching(/hand it back with --turns/) });
    expect(run('--turns', path('out/turns.rttm')).status).toBe(0);
    expect(readdirSync(path('out')).sort()).toEqual(['guest.csv', 'guest.wav', 'host.csv', 'host.wav', ...others]);
    expect(read('out/turns.rttm')).toBe(corrected);
  });

  it('gives each recording of a batch a folder', async () => {
    const path = await folderWithRecording();
    await writeAudio(path('other.wav'), { ...mixture, channels: mixture.channels.slice(0, 2) });
    expect(rahmonic(['separate', path('talk.wav'), path('other.wav'), '-o', path('out'), '--jobs', 1]).status).toBe(0);
    for (const name of ['talk', 'other']) expect(readdirSync(path(`out/${name}`))).toContain('talker-1.wav');
  });

  it('names the leader in a pitch track, and refuses a talker who is not there', async () => {
    const path = await folderWithRecording();
    expect(rahmonic(['pitch', path('talk.wav')]).stdout).toMatch(
      /^time,f0,confidence,guess,talker\n.*\n1\.50,[^\n]*,0\n.*\n4\.50,[^\n]*,1\n/s,
    );
    expect(rahmonic(['enhance', path('talk.wav'), '--talker', 2, '-o', path('one.wav')]).stderr).toMatch(
      /no talker 2: 2 were found/,
    );
    expect(readdirSync(path(''))).toEqual(['talk.wav']);
  });
});
