import { describe, expect, it } from 'vitest';
import { simulate } from '../../sim/index.ts';
import { enhance, Separator, separate, trackPitch } from '../../src/index.ts';
import { diarizationErrors, pitchErrors, siSdr } from '../../src/metrics/index.ts';
import { call } from '../channels/recordings.ts';
import { describeContract } from '../support/contract.ts';
import { audioOf, between, levelDb, RATE } from '../support/signals.ts';

const hiss = { field: 'sensor', snrDb: 25 };
const seated = (...azimuths) => azimuths.map((azimuthDeg) => ({ azimuthDeg, distance: 1.2 }));
const conversation = (more) => simulate({ array: 'ring:4x0.05', seconds: 12, overlap: 0.25, noises: [hiss], ...more });
const turnsOf = (talkers) => talkers.flatMap(({ name, turns }) => turns.map((turn) => ({ ...turn, name })));
const byFirstTurn = ({ talkers }) => talkers.toSorted((a, b) => a.turns[0].start - b.turns[0].start);
const dryOf = (talker) => talker.dry.channels[0];
const pair = conversation({ talkers: seated(30, 150) });

describeContract('Separator', {
  build(next) {
    const separator = new Separator({ sampleRate: RATE, channelCount: 2 });
    const listener = { onFrame: (_, frame) => next.push(frame) };
    return {
      push: (block) => separator.push(block, listener),
      flush: () => separator.flush(listener),
      reset: () => separator.reset(),
    };
  },
  channels: pair.mixture.channels.slice(0, 2).map((samples) => between(samples, 0, 1)),
});

describe('separate', () => {
  it.each([
    ['two who overlap', pair],
    ['three in a room', conversation({ seed: 2, seconds: 15, room: { rt60: 0.3 }, talkers: seated(20, 130, 250) })],
  ])('counts %s, and finds their turns, pitch and directions', (_, scene) => {
    const found = separate(scene.mixture, { array: scene.array });
    expect(found).toHaveLength(scene.talkers.length);
    expect(diarizationErrors(turnsOf(found), scene.turns).diarizationErrorRate).toBeLessThan(0.08);
    for (const [number, talker] of byFirstTurn(scene).entries()) {
      const { audio, pitch, direction } = found[number];
      expect(pitchErrors(pitch, talker.pitch).grossErrorRate).toBeLessThan(0.1);
      expect(siSdr(dryOf(talker), audio.channels[0]) - siSdr(dryOf(talker), scene.mixture.channels[0])).toBeGreaterThan(
        6,
      );
      expect(direction.azimuthDeg).toBeCloseTo(talker.direction.azimuthDeg, -1);
    }
  });

  it('takes a machine for no talker', () => {
    const noises = [{ kind: 'pink', azimuthDeg: 200, snrDb: 0 }, hiss];
    expect(
      separate(conversation({ seconds: 6, overlap: undefined, talkers: seated(30), noises }).mixture),
    ).toHaveLength(1);
  });

  it('gives the names of corrected turns, and keeps those turns', () => {
    const turns = pair.turns.map((turn) => ({ ...turn, name: turn.name === 'talker-0' ? 'host' : 'guest' }));
    const host = separate(pair.mixture, { turns, beamOnly: true }).find(({ name }) => name === 'host');
    expect(turnsOf([host])).toEqual(turns.filter(({ name }) => name === 'host'));
    expect(siSdr(dryOf(pair.talkers[0]), host.audio.channels[0])).toBeGreaterThan(12);
  });

  it('gives one talker for one channel, and says why', () => {
    const warnings = [];
    const mono = audioOf([between(pair.mixture.channels[0], 0, 3)]);
    expect(separate(mono, { onWarning: (text) => warnings.push(text) })).toHaveLength(1);
    expect(warnings).toEqual([expect.stringMatching(/one channel does not show/)]);
    expect(() => separate(mono, { count: 2 })).toThrow(/give all the microphones/);
    expect(() => separate(pair.mixture, { count: 9 })).toThrow(/1 to 8 talkers/);
  });
});

describe('in a conversation', () => {
  const [first, second] = byFirstTurn(pair);

  it('enhance keeps everyone, or the one talker who is asked for', () => {
    expect(siSdr(pair.dry.channels[0], enhance(pair.mixture, { beamOnly: true }).channels[0])).toBeGreaterThan(12);
    expect(siSdr(dryOf(second), enhance(pair.mixture, { beamOnly: true, talker: 1 }).channels[0])).toBeGreaterThan(12);
  });

  it('enhance keeps both sides of a call while they overlap', () => {
    const settings = {
      seconds: 8,
      turnSeconds: 2,
      turns: [[0], [1], [0, 1]],
      gainsDb: [0, -6],
      bleedDb: -30,
      floorDb: -70,
    };
    const { channels, spoken } = call(settings);
    const both = between(enhance(audioOf(channels)).channels[0], 4, 6);
    for (const side of spoken.map((samples) => between(samples, 4, 6))) {
      const along = (samples) => samples.reduce((sum, sample, n) => sum + sample * side[n], 0);
      expect(along(both) / along(side)).toBeGreaterThan(0.7);
    }
  });

  it('a pitch track says who leads', () => {
    const { talker } = trackPitch(pair.mixture);
    for (const [number, [own, other]] of [
      [first, second],
      [second, first],
    ].entries()) {
      const alone = talker.filter(
        (_, frame) =>
          own.pitch.f0[frame] > 0 && !other.turns.some(({ start, end }) => frame / 100 > start && frame / 100 < end),
      );
      expect(alone.filter((each) => each === number).length / alone.length).toBeGreaterThan(0.95);
    }
  });
});

describe('a talker who walks', () => {
  const path = [0, 50, 100, 150].map((azimuthDeg) => ({ azimuthDeg, distance: 1.5 }));
  const { mixture, array, dry, noise } = simulate({
    array: 'ring:6x0.05',
    seconds: 8,
    talkers: [{ path }],
    noises: [{ field: 'sensor', snrDb: 10 }],
  });

  it('stays one talker', () => expect(separate(mixture, { array, beamOnly: true })).toHaveLength(1));

  it.each([false, true])('is followed by the beam, live: %s', (live) => {
    const [beam] = enhance(mixture, { array, live, beamOnly: true }).channels;
    // Six microphones can gain 7.8 dB.
    const snrDb = siSdr(between(dry.channels[0], 1), between(beam, 1));
    expect(snrDb - levelDb(dry.channels[0], noise.channels[0])).toBeGreaterThan(live ? 2 : 4);
  });
});
