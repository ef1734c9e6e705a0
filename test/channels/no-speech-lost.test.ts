import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { enhance, trackPitch } from '../../src/index.ts';
import { add, audioOf, between, noise, RATE, snrDb, vowel } from '../support/signals.ts';
import { anyCall, atDb, call, during, late, timecode, voice, withFloor, worstLossDb } from './recordings.ts';

const MAX_LOSS_DB = 7;
const speech = voice(0, 8);

describe.each([false, true])('from the channels to the output, live: %s', (live) => {
  const enhanced = (channels) => enhance(audioOf(channels), { live }).channels[0];

  it('no speech of any call is lost', async () => {
    const holds = (settings) => {
      const { channels, spoken } = call(settings);
      expect(worstLossDb(enhanced(channels), spoken.reduce(add))).toBeLessThan(MAX_LOSS_DB);
    };
    await fc.assert(fc.property(anyCall(2), holds), { seed: 1, numRuns: 12, endOnFailure: true });
  });

  it("a call's pitch has both sides", () => {
    const settings = { seconds: 8, turnSeconds: 2, turns: [[0], [1]], gainsDb: [0, -12], bleedDb: -400, floorDb: -70 };
    const { channels } = call(settings);
    const voicedCount = (input) => trackPitch(audioOf(input), { live }).f0.filter(Boolean).length;
    expect(voicedCount(channels)).toBeGreaterThan(0.9 * voicedCount([channels.reduce(add)]));
  });

  it('recorders that start and stop apart keep the speech at their edges', () => {
    const spans = [
      [3, 8],
      [1.5, 8],
      [0, 6],
    ];
    const tracks = spans.map(([start, end], track) =>
      during(withFloor(late(speech, track / 4000), -46, track + 1), (time) => time >= start && time < end),
    );
    expect(worstLossDb(enhanced(tracks), speech)).toBeLessThan(MAX_LOSS_DB);
  });

  it('quiet microphones beside timecode are heard', () => {
    const quiet = atDb(late(speech, 2), -20);
    const channels = [withFloor(quiet, -70, 1), withFloor(quiet, -70, 2), timecode(8)];
    expect(worstLossDb(enhanced(channels), quiet)).toBeLessThan(MAX_LOSS_DB);
  });

  it('a sung note with vibrato passes the beam', () => {
    const sung = vowel((time) => 220 * 2 ** ((50 / 1200) * Math.sin(2 * Math.PI * 5.5 * time)), 5);
    const note = late(sung, 1);
    const channels = [0, 1, 2, 3].map((place) => withFloor(late(note, place / RATE), -50, place + 1));
    expect(worstLossDb(enhanced(channels), note)).toBeLessThan(2);
  });

  const noisy = withFloor(speech, -46, 1);
  const quality = (channels) => snrDb(between(speech, 1), between(enhanced(channels), 1));

  it('an empty left input costs nothing', () => {
    expect(quality([noise(speech.length, 1e-3, 2), noisy])).toBeGreaterThan(quality([noisy]) - 3);
  });

  it('an offset costs nothing', () => {
    expect(quality([noisy.map((value) => value + 0.25)])).toBeGreaterThan(quality([noisy]) - 1);
  });

  it.skipIf(live).each([0.02, 0.3])('a channel that is %f s ahead costs nothing, and moves nothing', (seconds) => {
    const pair = (lag) => [noisy, withFloor(late(speech, lag), -46, 2)];
    expect(quality(pair(-seconds))).toBeGreaterThan(quality(pair(0)) - 2);
  });
});
