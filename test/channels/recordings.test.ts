import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Alignment } from '../../src/channels/alignment.ts';
import { ChannelCheck } from '../../src/channels/channel-check.ts';
import { inspect } from '../../src/pipeline/inspect.ts';
import { describeContract } from '../support/contract.ts';
import { add, audioOf, between, levelDb, noise, RATE, rms, scaled, snrDb, vowel } from '../support/signals.ts';
import {
  anyCall,
  atDb,
  call,
  during,
  late,
  throughChannelStages,
  timecode,
  voice,
  withFloor,
  worstLossDb,
} from './recordings.ts';

const speech = voice(0, 12);
const pairWithLag = (seconds) => [withFloor(speech, -50, 1), withFloor(late(speech, seconds), -50, 2)];
const second = (next) => ({ ...next, push: (block) => next.push([block[1]]) });

describeContract('Alignment', {
  build: (next) =>
    new Alignment(
      { sampleRate: RATE, channelCount: 2, settings: { reachSeconds: 0.1, stretchSeconds: 0.5, memoryStretches: 1 } },
      second(next),
    ),
  channels: [
    between(speech, 0, 3),
    Float32Array.of(...between(late(speech, 0.05), 0, 1.5), ...between(late(speech, -0.05), 1.5, 3)),
  ],
  latency: (stage) => stage.latencySamples,
  position: (index) => index,
});

describeContract('ChannelCheck with a look-ahead', {
  build: (next) => new ChannelCheck({ sampleRate: RATE, channelCount: 2, lookAheadSeconds: 0.5 }, second(next)),
  channels: [
    between(speech, 0, 3),
    withFloor(
      during(voice(1, 3), (time) => time > 2),
      -70,
      1,
    ).map((value) => value + 0.1),
  ],
  latency: (stage) => stage.latencySamples,
  position: (index) => index,
});

describe.each([false, true])('the channel stages, live: %s', (live) => {
  it('keep every word of any call in its own channel, and find no fault in those who speak', async () => {
    const holds = (settings) => {
      const { channels, spoken } = call(settings);
      const { output, lags, found } = throughChannelStages(channels, live);
      expect(lags).toEqual({});
      for (const [channel, own] of spoken.entries()) {
        if (rms(own) === 0) continue;
        expect(worstLossDb(output[channel], own)).toBeLessThan(live ? 2 : 1);
        if (spoken.length === 2) expect(found.filter((finding) => finding.startsWith(channel))).toEqual([]);
      }
    };
    await fc.assert(fc.property(anyCall(2), holds), {
      seed: 1,
      numRuns: 25,
      endOnFailure: true,
    });
  });

  it.each([-60, -40])('leave out an empty input at %d dBFS, on either side', (floorDb) => {
    const pair = [noise(speech.length, 10 ** (floorDb / 20), 3), withFloor(speech, -60, 1)];
    for (const side of [0, 1]) {
      const { output, found } = throughChannelStages(side ? pair.toReversed() : pair, live);
      expect(found).toEqual([expect.stringMatching(`^${side} `)]);
      expect(rms(between(output[side], live ? 1 : 0))).toBe(0);
      expect(snrDb(pair[1], output[1 - side])).toBe(Number.POSITIVE_INFINITY);
    }
  });

  it('leave out timecode, and not the quiet microphones beside it', () => {
    const quiet = atDb(late(voice(0, 8), 2), -20);
    const channels = [timecode(8), withFloor(quiet, -70, 1), withFloor(quiet, -70, 2), atDb(timecode(8), -18)];
    const { output, found } = throughChannelStages(channels, live);
    expect(found.filter((finding) => /^[12]/.test(finding))).toEqual([]);
    expect(rms(between(output[0], live ? 3.5 : 0))).toBe(0);
    expect(worstLossDb(output[1], quiet)).toBeLessThan(1);
  });

  it('keep a note that one side holds while the other talks, and a side that is clipped or noisy', () => {
    const note = during(
      vowel(() => 200, 8),
      (time) => time > 2,
    );
    const reply = during(voice(1, 8), (time) => time > 4);
    const talk = withFloor(
      during(voice(0, 8), (time) => time < 4),
      -70,
      1,
    );
    const sides = [
      withFloor(note, -70, 2),
      withFloor(reply, -36, 2),
      withFloor(atDb(reply, 30), -70, 2).map((value) => Math.max(-1, Math.min(1, value))),
    ];
    for (const side of sides) {
      const { output } = throughChannelStages([talk, side], live);
      expect(snrDb(between(side, 4.5), between(output[1], 4.5))).toBeGreaterThan(20);
    }
  });

  it('take off an offset, and none where a track is padded', () => {
    const clean = during(withFloor(speech, -50, 1), (time) => time < 10);
    const { output } = throughChannelStages(
      [
        during(
          clean.map((value) => value + 0.25),
          (time) => time < 10,
        ),
      ],
      live,
    );
    expect(snrDb(between(clean, live ? 0.1 : 0, 9.95), between(output[0], live ? 0.1 : 0, 9.95))).toBeGreaterThan(35);
    expect(rms(between(output[0], 10.03))).toBe(0);
  });
});

describe('the alignment', () => {
  it.each([-2, -0.1, -0.02, 0.3, 2])(
    'finds and undoes a lag of %f s, and leaves the first channel alone',
    (seconds) => {
      const pair = pairWithLag(seconds);
      const { output, lags, found } = throughChannelStages(pair, false);
      expect(lags).toEqual({ 1: expect.closeTo(seconds, 4) });
      expect(found).toEqual([]);
      expect(snrDb(pair[0], output[0])).toBe(Number.POSITIVE_INFINITY);
      expect(snrDb(between(speech, 2.1, 9.9), between(output[1], 2.1, 9.9))).toBeGreaterThan(20);
    },
  );

  it('keeps time with the first good microphone, and says so in an inspection', () => {
    const { channels, problems } = inspect(audioOf([noise(speech.length, 1e-4, 3), ...pairWithLag(-0.25)]));
    expect(channels.map(({ faults }) => faults.join())).toEqual(['dead', '', 'out-of-step']);
    expect(channels[2].lagSeconds).toBeCloseTo(-0.25, 4);
    expect(problems).toContainEqual(expect.stringMatching(/Channel 2 runs 250 ms ahead/));
  });

  it('places a recorder that starts late, without moving those that ran before it', () => {
    const long = voice(0, 16);
    const channels = [
      during(withFloor(late(long, 0.5), -50, 1), (time) => time > 10),
      withFloor(long, -50, 2),
      withFloor(long, -50, 3),
    ];
    expect(throughChannelStages(channels, false).lags).toEqual({ 0: expect.closeTo(0.5, 4) });
  });

  it('aligns lavaliers by their bleed, between the lags of their two talkers', () => {
    const settings = {
      seconds: 16,
      turnSeconds: 4,
      turns: [[0], [1]],
      gainsDb: [0, 0],
      bleedDb: -20,
      floorDb: -65,
      delaySeconds: 0.008,
    };
    const [first, other] = call(settings).channels;
    expect(throughChannelStages([first, late(other, 0.7)], false).lags).toEqual({ 1: expect.closeTo(0.7, 3) });
  });

  it("does not take the echo on a call's line for a lag", () => {
    const settings = { seconds: 16, turnSeconds: 4, turns: [[0], [1]], gainsDb: [0, 0], bleedDb: -400, floorDb: -70 };
    const [first, other] = call(settings).channels;
    const echoed = (side, from) => add(side, scaled(late(from, 0.3), 0.05));
    for (const channels of [
      [first, echoed(other, first)],
      [echoed(first, other), other],
      [echoed(first, other), echoed(other, first)],
    ]) {
      expect(throughChannelStages(channels, false).lags).toEqual({});
    }
  });

  it('finds a lag in noise as loud as the speech', () => {
    const pair = [withFloor(speech, -26, 1), withFloor(late(speech, 1), -26, 2)];
    expect(levelDb(pair[0], speech)).toBeCloseTo(3, 0);
    expect(throughChannelStages(pair, false).lags).toEqual({ 1: expect.closeTo(1, 3) });
  });
});
