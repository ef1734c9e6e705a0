import { describe, expect, it } from 'vitest';
import { praatMeasures } from '../../bench/voice/praat.ts';
import { syntheticVoice } from '../../sim/index.ts';
import { formatTextGrid, measureVoice } from '../../src/index.ts';
import { writeAudio } from '../../src/node/index.ts';
import { scratchFolder } from '../support/files.ts';
import { lacks } from '../support/programs.ts';
import { mono, tierOf, withNoise } from './vowels.ts';

/** How far a column may lie from Praat's: this much, plus this share of it. The first pattern that fits counts. */
const TOLERANCES = [
  [/Share/, 0.05, 0],
  [/St$/, 0.1, 0],
  [/f0S/, 1, 0.1],
  [/f0/, 0, 0.01],
  [/intensity/, 0.2, 0],
  [/hnr|h1h2/, 1, 0],
  [/jitter/, 0.03, 0.1],
  [/shimmer/, 0.2, 0.1],
  [/cpp/, 0.3, 0],
  [/f[123]/, 0, 0.03],
];

async function expectAgreement(audio, tiers, columns) {
  const file = scratchFolder();
  await writeAudio(file('take.wav'), audio, { sampleFormat: 'float32' });
  const grid = formatTextGrid({ start: 0, end: audio.channels[0].length / audio.sampleRate, tiers });
  const [theirs] = praatMeasures(file('take.wav'), file('take.TextGrid', grid));
  const [ours] = measureVoice(audio, { tiers }).rows;
  expect(Object.keys(theirs)).toHaveLength(23);
  for (const name of Object.keys(theirs).filter((name) => columns.test(name))) {
    const [, plus, share] = TOLERANCES.find(([pattern]) => pattern.test(name));
    const message = `${name} is ${ours[name]}, and in Praat ${theirs[name]}`;
    expect.soft(Math.abs(ours[name] - theirs[name]), message).toBeLessThan(plus + share * Math.abs(theirs[name]));
  }
}

describe.skipIf(lacks('praat_nogui'))('the measures agree with Praat', () => {
  it.each([
    [110, 16_000, 0.1, 40],
    [220, 44_100, 0.25, 25],
  ])('on a vowel of %d Hz, sampled at %d Hz', async (pitchHz, sampleRate, roughness, snrDb) => {
    const voice = { manner: 'held', vibratoSemitones: 0.5, breathiness: 0.2, pitchHz, roughness };
    const { samples } = syntheticVoice({ sampleRate, seconds: 2, ...voice });
    await expectAgreement(mono(withNoise(samples, snrDb), sampleRate), tierOf([0.4, 1.6]), /./);
  });

  it('on running speech', async () => {
    const { samples } = syntheticVoice({ sampleRate: 16_000, seconds: 4, pitchHz: 140 });
    await expectAgreement(mono(withNoise(samples, 40)), tierOf([0, 4]), /intensity|hnr|cpp/);
  });
});
