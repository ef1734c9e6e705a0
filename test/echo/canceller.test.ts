import { describe, expect, it } from 'vitest';
import { resample } from '../../src/dsp/resampler.ts';
import { EchoCanceller } from '../../src/echo/canceller.ts';
import { during, late, voice } from '../channels/recordings.ts';
import { describeContract } from '../support/contract.ts';
import { add, audioOf, between, levelDb, noise, RATE, rms, scaled } from '../support/signals.ts';
import { call, cancelled, removedDb } from './calls.ts';

const plain = call();

/** The playback is the stream's last channel. */
function withLoopback(live, next) {
  const format = { sampleRate: RATE, channelCount: 1 };
  const settings = { maxDelaySeconds: 0.1, holdSeconds: 1, noticeSeconds: 0.5 };
  const canceller = new EchoCanceller({ ...format, playback: format, live, settings }, next);
  return {
    latencySamples: canceller.latencySamples,
    push([microphone, playback]) {
      canceller.pushPlayback([playback]);
      canceller.push([microphone]);
    },
    flush: () => canceller.flush(),
    reset: () => canceller.reset(),
  };
}

describe.each([false, true])('live: %s', (live) => {
  // With so short a delay, reading the playback too early would show.
  const { mixture, playback } = call({ seconds: 2, talkerStart: 1, loudspeakers: [{ delaySeconds: 0 }] });
  describeContract('EchoCanceller', {
    build: (next) => withLoopback(live, next),
    channels: [mixture.channels[0], playback.channels[0]].map((samples) => between(samples, 0, 1.6)),
    latency: (stage) => stage.latencySamples,
    position: (index) => index,
  });

  const playing = (loudspeaker) => () => call({ loudspeakers: [loudspeaker] });
  it.each([
    ['a plain loudspeaker', () => plain, 38, 35],
    ['one with no delay at all', playing({ delaySeconds: 0, distance: 0.06 }), 35, 30],
    ['one that is a second late', playing({ delaySeconds: 1 }), 38, 35],
    ['a clock that is 100 ppm fast', playing({ driftPpm: 100, delaySeconds: 0.004 }), 38, 35],
    ['a clock that is 100 ppm slow', playing({ driftPpm: -100, delaySeconds: 0.5 }), 38, 30],
    ['one that distorts', playing({ distortion: 1 }), 35, 30],
    ['one that was moved', playing({ distance: 0.5, moved: { time: 2, distance: 0.7, azimuthDeg: 200 } }), 30, 35],
    ['stereo', () => call({ loudspeakers: [{ azimuthDeg: 0 }, { azimuthDeg: 180 }] }), 38, 30],
    ['playback at 44.1 kHz', () => ({ ...plain, playback: resample(plain.playback, 44_100) }), 38, 35],
    ['microphones at 48 kHz', () => call({ sampleRate: 48_000 }), 38, 35],
  ])('removes the echo of %s, alone and under a talker', (_, make, aloneDb, underTalkerDb) => {
    const scene = make();
    const output = cancelled(scene, live);
    expect(removedDb(scene, output, 3, 4.5)).toBeGreaterThan(aloneDb);
    expect(removedDb(scene, output, 5, 7)).toBeGreaterThan(underTalkerDb);
  });

  it('learns while the talker never stops', () => {
    const scene = call({ talkerStart: 0 });
    expect(removedDb(scene, cancelled(scene, live), live ? 3 : 0, 7)).toBeGreaterThan(25);
  });

  it('changes nothing for silent or unrelated playback', () => {
    const talk = add(voice(0, 8), noise(8 * RATE, 1e-3));
    for (const played of [new Float32Array(talk.length), voice(1, 8), noise(talk.length, 0.1, 2)]) {
      const [output] = cancelled({ mixture: audioOf([talk]), playback: audioOf([played]) }, live);
      expect(output.findIndex((value, n) => value !== talk[n])).toBe(-1);
    }
  });

  it('clears every microphone, and leaves a muted one silent', () => {
    const scene = call({ array: 'line:3x0.05', seconds: 4, talkerStart: 3.5 });
    scene.mixture.channels[0] = during(scene.mixture.channels[0], (time) => time < 2);
    const output = cancelled(scene, live);
    expect(rms(between(output[0], 2.003))).toBe(0);
    for (const channel of [1, 2]) expect(removedDb(scene, output, 2, 3.5, channel)).toBeGreaterThan(35);
  });

  it('adds no echo of its own once the loudspeaker is switched off', () => {
    const [near] = plain.near;
    const heard = near.map((value, n) => (n < 2 * RATE ? plain.mixture.channels[0][n] : value));
    const [output] = cancelled({ ...plain, mixture: audioOf([heard]) }, live);
    expect(levelDb(between(add(output, scaled(near, -1)), 3), between(near, 4.5))).toBeLessThan(-30);
  });

  it('finds the echo again when its delay jumps', () => {
    const [near] = plain.near;
    const echo = add(plain.mixture.channels[0], scaled(near, -1));
    const later = late(echo, 0.2);
    const heard = near.map((value, n) => value + (n < 1.5 * RATE ? echo[n] : later[n]));
    const scene = { ...plain, mixture: audioOf([heard]) };
    expect(removedDb(scene, cancelled(scene, live), 5, 7)).toBeGreaterThan(25);
  });

  it('does not depend on the levels', () => {
    const quiet = (audio, factor) => audioOf([scaled(audio.channels[0], factor)]);
    const [output] = cancelled({ mixture: quiet(plain.mixture, 1e-3), playback: quiet(plain.playback, 1e3) }, live);
    expect(removedDb(plain, [scaled(output, 1e3)], 3, 7)).toBeGreaterThan(35);
  });
});

it('offline, removes the echo from its start, also where the playback was recorded late', () => {
  const scene = { ...plain, playback: audioOf([late(plain.playback.channels[0], 0.5)]) };
  expect(removedDb(scene, cancelled(scene, false), 0, 2)).toBeGreaterThan(35);
});
