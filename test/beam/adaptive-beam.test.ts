import { describe, expect, it } from 'vitest';
import { arrivalDelays } from '../../arrays/index.ts';
import { simulate } from '../../sim/index.ts';
import { AdaptiveBeam } from '../../src/beam/adaptive-beam.ts';
import { Stft } from '../../src/dsp/stft.ts';
import { periodograms } from '../../src/metrics/index.ts';
import { describeContract } from '../support/contract.ts';
import { layoutOf, mean } from '../support/periodograms.ts';
import { add, between, RATE, scaled, snrDb, throughStft } from '../support/signals.ts';

const MODES = [
  { mode: 'offline', layout: layoutOf({ frameSeconds: 0.064 }), lookAheadSeconds: 8 },
  { mode: 'live', layout: layoutOf({ hopSeconds: 0.008 }), lookAheadSeconds: 0 },
];
const far = (azimuthDeg) => ({ azimuthDeg, distance: 100 });
const hiss = (snrDb) => ({ field: 'sensor', snrDb });

/** From 3 s on, in the band where a ring 10 cm across tells directions apart and does not alias. */
function resolvedPower(samples) {
  const layout = layoutOf();
  const band = (power) => mean(power.subarray(250 / layout.binHz, 2000 / layout.binHz));
  return mean(periodograms(between(samples, 3), layout).map(band));
}

for (const lookAheadSeconds of [0, 0.4]) {
  const layout = layoutOf();
  describeContract(`AdaptiveBeam, looking ${lookAheadSeconds} s ahead`, {
    build(next) {
      const beam = new AdaptiveBeam({ layout, channelCount: 3, lookAheadSeconds }, next);
      return Object.assign(new Stft(layout, 3, 'covering', beam), { beam });
    },
    channels: simulate({ array: 'ring:3x0.04', seconds: 1.2, noises: [hiss(10)] }).mixture.channels,
    latency: ({ beam }) => beam.latencyFrames * layout.hop,
    position: (frame) => (frame + 1) * layout.hop - 1,
  });
}

describe.each(MODES)('the $mode beam', ({ layout, lookAheadSeconds }) => {
  const beamOf = (channels, delays?) =>
    throughStft(
      layout,
      channels,
      (next) => new AdaptiveBeam({ layout, channelCount: channels.length, lookAheadSeconds, delays }, next),
    );
  /** The SNR between two times, against the talker at a microphone. */
  const snrOf = (samples, { speech }, from, to?, microphone = 0) =>
    snrDb(between(speech.channels[microphone], from, to), between(samples, from, to));
  const gainDb = (beam, scene, from, to?, microphone = 0) =>
    snrOf(beam, scene, from, to, microphone) - snrOf(scene.mixture.channels[microphone], scene, from, to, microphone);

  it.each([2, 4, 8])('gains 10 log M in white noise with %i microphones', (count) => {
    const scene = simulate({ array: `ring:${count}x0.05`, seconds: 6, talkers: [far(70)], noises: [hiss(5)] });
    const gain = gainDb(beamOf(scene.mixture.channels), scene, 3);
    expect(Math.abs(gain - 10 * Math.log10(count))).toBeLessThan(1.5);
  });

  it('nulls a point noise, far beyond the 6 dB of four microphones in white noise', () => {
    const noises = [{ ...far(200), snrDb: 0 }, hiss(35)];
    const scene = simulate({ array: 'ring:4x0.05', seconds: 6, seed: 2, talkers: [far(70)], noises });
    const beam = beamOf(scene.mixture.channels);
    const left = add(beam, scaled(scene.speech.channels[0], -1));
    expect(10 * Math.log10(resolvedPower(scene.noise.channels[0]) / resolvedPower(left))).toBeGreaterThan(18);
  });

  it.each([
    ['ring:4x0.032', 70],
    ['line:10x0.05', 90],
    ['line:10x0.05', 10],
    ['line:10x0.05', 170],
  ])('passes a noise-free talker unchanged on %s at %i degrees', (array, azimuthDeg) => {
    const scene = simulate({ array, seconds: 4, seed: 3, talkers: [far(azimuthDeg)] });
    expect(snrOf(beamOf(scene.mixture.channels), scene, 0)).toBeGreaterThan(20);
  });

  it("keeps a talker's treble that lies far under the noise", () => {
    const scene = simulate({ array: 'line:8x0.05', seconds: 4, seed: 8, talkers: [far(50)], noises: [hiss(0)] });
    const slope = (samples) => samples.subarray(1).map((sample, index) => sample - samples[index]);
    const treble = (samples) => slope(slope(between(samples, 1)));
    const spoken = treble(scene.speech.channels[0]);
    const overlap = (samples) => mean(samples.map((sample, index) => sample * spoken[index]));
    expect(overlap(treble(beamOf(scene.mixture.channels))) / overlap(spoken)).toBeGreaterThan(0.8);
  });

  it('follows two talkers who take turns', () => {
    const talkers = [far(30), far(200)];
    const scene = simulate({ array: 'ring:6x0.05', seconds: 12, seed: 4, talkers, noises: [hiss(5)] });
    const beam = beamOf(scene.mixture.channels);
    // Six microphones can gain 7.8 dB.
    for (const start of [6, 9]) expect(gainDb(beam, scene, start, start + 3)).toBeGreaterThan(5);
    expect(gainDb(beam, scene, 4, 6), "after a second of the newcomer's first turn").toBeGreaterThan(4);
  });

  it.each([0, 2])('goes on when channel %i fails, and takes it back', (failing) => {
    const scene = simulate({ array: 'ring:4x0.05', seconds: 12, seed: 5, talkers: [far(70)], noises: [hiss(5)] });
    const channels = scene.mixture.channels.map((samples) => samples.slice());
    channels[failing].fill(0, 3 * RATE, 6 * RATE);
    const beam = beamOf(channels);
    // Three microphones can gain 4.8 dB, and four 6 dB.
    expect(gainDb(beam, scene, 3.1, 5.9, failing === 0 ? 1 : 0)).toBeGreaterThan(3);
    // Live, the channel is on probation for half a second.
    expect(gainDb(beam, scene, 6.6, 8)).toBeGreaterThan(2.5);
    expect(gainDb(beam, scene, 9)).toBeGreaterThan(4.5);
  });

  it('keeps to a given direction, although another talker is louder', () => {
    const noises = [{ kind: 'talker', ...far(200), snrDb: -5 }, hiss(30)];
    const scene = simulate({ array: 'ring:6x0.15', seconds: 6, seed: 6, talkers: [far(70)], noises });
    const beam = beamOf(scene.mixture.channels, arrivalDelays(scene.array, { azimuthDeg: 70 }));
    expect(gainDb(beam, scene, 2)).toBeGreaterThan(10);
  });

  it('does not cancel a talker who is 5 degrees from the given direction', () => {
    const scene = simulate({ array: 'ring:6x0.05', seconds: 4, seed: 7, talkers: [far(75)], noises: [hiss(30)] });
    const beam = beamOf(scene.mixture.channels, arrivalDelays(scene.array, { azimuthDeg: 70 }));
    expect(snrOf(beam, scene, 1)).toBeGreaterThan(15);
  });
});
