// Recordings that are not one talker at one healthy array.
import * as fc from 'fast-check';
import { syntheticVoice } from '../../sim/index.ts';
import { dbToAmplitude } from '../../src/dsp/decibels.ts';
import { sink } from '../../src/dsp/stage.ts';
import { channelStages } from '../../src/pipeline/channel-stages.ts';
import { add, between, levelDb, noise, RATE, rms, scaled } from '../support/signals.ts';

const voices = [];

/** Up to 16 s of a talker at −26 dBFS. */
export function voice(talker, seconds) {
  voices[talker] ??= syntheticVoice({ sampleRate: RATE, seconds: 16, seed: talker + 1 }).samples;
  return scaled(between(voices[talker], 0, seconds), 0.05 / rms(voices[talker]));
}

export const atDb = (samples, gainDb) => scaled(samples, dbToAmplitude(gainDb));
export const withFloor = (samples, floorDb, seed) => add(samples, noise(samples.length, dbToAmplitude(floorDb), seed));
export const during = (samples, holds) => samples.map((value, n) => (holds(n / RATE) ? value : 0));
export const late = (samples, seconds) => samples.map((_, n) => samples[n - Math.round(seconds * RATE)] ?? 0);

/** Linear timecode's biphase code, at 2,000 bits a second. */
export function timecode(seconds) {
  const bits = noise(seconds * 2000, 1);
  let sign = 0.5;
  return new Float32Array(seconds * RATE).map((_, n) => {
    if (n % 8 === 0 || (n % 8 === 4 && bits[n >> 3] > 0.5)) sign = -sign;
    return sign;
  });
}

/**
 * Talkers who take turns, each with a channel of their own that the others bleed into. `spoken` is each talker as their
 * own channel has them.
 */
export function call({ seconds, turnSeconds, turns, gainsDb, bleedDb, floorDb, delaySeconds = 0.004, gated = false }) {
  const speaks = (talker) => (time) => turns[Math.floor(time / turnSeconds) % turns.length].includes(talker);
  const parts = gainsDb.map((_, talker) => during(voice(talker, seconds), speaks(talker)));
  const channels = gainsDb.map((gainDb, channel) => {
    const heard = parts.map((part, talker) => (talker === channel ? part : atDb(late(part, delaySeconds), bleedDb)));
    const whole = atDb(withFloor(heard.reduce(add), floorDb, channel + 1), gainDb);
    return gated ? during(whole, speaks(channel)) : whole;
  });
  return { channels, spoken: parts.map((part, talker) => atDb(part, gainsDb[talker])) };
}

/** Calls of any make: channel counts, gains, delays, bleed, silences and turns. `most` may speak at once. */
export const anyCall = (most) =>
  fc.integer({ min: 2, max: 4 }).chain((count) =>
    fc.record({
      seconds: fc.constant(8),
      turnSeconds: fc.constantFrom(1, 1.5, 2, 4),
      turns: fc.array(fc.subarray([...Array(count).keys()], { maxLength: most }), { minLength: 2, maxLength: 5 }),
      gainsDb: fc.array(fc.integer({ min: -15, max: 6 }), { minLength: count, maxLength: count }),
      bleedDb: fc.constantFrom(-400, -50, -35, -25),
      floorDb: fc.constantFrom(-400, -80, -65, -50),
      delaySeconds: fc.constantFrom(0, 0.001, 0.004, 0.008),
      gated: fc.boolean(),
    }),
  );

/** The most that any half second of speech has lost, among those within 10 dB of the speech's level. */
export function worstLossDb(output, spoken) {
  let worst = 0;
  for (let time = 0; time + 0.5 <= spoken.length / RATE; time += 0.5) {
    const [after, before] = [output, spoken].map((samples) => between(samples, time, time + 0.5));
    if (levelDb(before, spoken) > -10) worst = Math.max(worst, levelDb(before, after));
  }
  return worst;
}

/** The channels as the alignment and the channel check hand them on. */
export function throughChannelStages(channels, live) {
  const output = channels.map((samples) => new Float32Array(samples.length));
  const lags = {};
  let written = 0;
  const collect = sink((block) => {
    for (const [channel, samples] of block.entries()) output[channel].set(samples, written);
    written += block[0].length;
  });
  const onLag = (channel, seconds) => Object.assign(lags, { [channel]: seconds });
  const { stage, findings } = channelStages({ sampleRate: RATE, channelCount: channels.length, live, onLag }, collect);
  stage.push(channels);
  stage.flush();
  return { output, lags, found: findings().map(({ channel, kind }) => `${channel} ${kind}`) };
}
