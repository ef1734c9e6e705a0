import { describe, expect, it } from 'vitest';
import { simulate } from '../../sim/index.ts';
import { formatTrack } from '../../src/formats/track-text.ts';
import { decibels, power, responseAt, tone } from './support.ts';

const array = 'line:4x0.05';
const audio = (channelCount, value = 1) => ({
  sampleRate: 16000,
  channels: Array.from({ length: channelCount }, () => new Float32Array(100).fill(value)),
});

describe('a scene', () => {
  it('of version 1 keeps its defaults', () => {
    const { mixture, noise, talkers, pitch, room } = simulate({ array });
    expect([mixture.sampleRate, mixture.channels[0].length, pitch.f0.length, room]).toEqual([
      16000,
      160000,
      1000,
      undefined,
    ]);
    expect(power(noise.channels[0])).toBe(0);
    expect(talkers[0].direction).toEqual({
      azimuthDeg: expect.closeTo(60),
      elevationDeg: 0,
      distance: expect.closeTo(5),
    });
    const spelt = {
      version: 1,
      array,
      seconds: 1,
      seed: 1,
      room: { size: [6, 5, 3], rt60: 0.4, arrayPosition: [0.47 * 6, 0.42 * 5, 1.2] },
      talkers: [{ azimuthDeg: 60, elevationDeg: 0, distance: 1.5 }],
      noises: [
        { field: 'spherical', kind: 'White ', snrDb: '10', snrMeasure: 'plain' },
        { field: 'point', kind: 'talker', azimuthDeg: 230, distance: 1.5 },
      ],
    };
    expect(simulate({ array, seconds: 1, room: {}, noises: [{}, { kind: 'talker' }] }).mixture).toEqual(
      simulate(spelt).mixture,
    );
  });

  it('has the same speech with any array and noise, and other speech with another seed', () => {
    const dry = (scene) => simulate({ seconds: 1, talkers: [{ position: [1, 1, 0] }], ...scene }).dry.channels[0];
    const one = dry({ array: 'line:1x0.1' });
    expect(dry({ array: 'matrix-voice', noises: [{ snrDb: 30 }] })).toEqual(one);
    expect(dry({ array: 'line:1x0.1', seed: 2 })).not.toEqual(one);
  });

  it('gives the pitch in time with the first microphone, and repeats short speech with its labels', () => {
    const { speech, labels } = tone(200, 1);
    const stepped = { ...labels, f0: labels.time.map((time) => (time < 0.495 ? 200 : 0)) };
    const talkers = [{ speech, labels: stepped, position: [34.3 - 0.075, 0, 0] }];
    const { pitch, talkers: truth } = simulate({ array, seconds: 2, talkers });
    expect([9, 11, 59, 60, 111, 159, 160].map((frame) => pitch.f0[frame])).toEqual([0, 200, 200, 0, 200, 200, 0]);
    expect(truth[0].pitchSource).toBe('labels');
  });

  it('keeps uncertain labels uncertain, also in the file', () => {
    const { speech, labels } = tone(200, 1);
    const f0 = labels.time.map((time) => (time < 0.3 ? 200 : time < 0.6 ? -1 : 0));
    const { pitch } = simulate({ array: 'line:2x0.1', talkers: [{ speech, labels: { ...labels, f0 }, distance: 1 }] });
    expect([15, 45, 75].map((frame) => pitch.f0[frame])).toEqual([200, -1, 0]);
    expect(formatTrack(pitch)).toMatch(/^0.45,-1\b/m);
  });

  it('tracks speech that has no labels, and says so', () => {
    const { pitch, talkers, mixture } = simulate({ array, talkers: [{ speech: tone(220, 1, 44100).speech }] });
    expect(Math.abs(pitch.f0[50] - 220)).toBeLessThan(2);
    expect([talkers[0].pitchSource, mixture.channels[0].length]).toEqual(['tracked', 16000]);
  });

  it('lets talkers take turns', () => {
    const { speech, pitch } = simulate({ array, turnSeconds: 1, talkers: [tone(200, 3), tone(300, 3)] });
    expect([50, 150, 250].map((frame) => pitch.f0[frame])).toEqual([200, 300, 200]);
    const second = speech.channels[0].subarray(20000, 28000);
    expect(decibels(responseAt(second, 300, 16000).gain / responseAt(second, 200, 16000).gain)).toBeGreaterThan(30);
  });
});

it.each([
  [{ array: undefined }, /^array: A scene needs one/],
  [{ array: 'kinect' }, /^array: .*kinect-v1/],
  [{ array: { microphones: [[0, 0]], units: 'mm' } }, /^array: .*no key "units"/],
  [{ version: 2, weather: 'fine' }, /^version must be 1 .*later release/],
  [{ noise: [] }, /^The scene has no key "noise"; its keys are .*noises/],
  [{ room: { t60: 1 } }, /^room has no key "t60"; its keys are size, rt60/],
  [{ seconds: '1,5' }, /^seconds must be a number from 0.1 to 3600, but is "1,5"/],
  [{ sampleRate: 16 }, /^sampleRate must be a whole number from 8000 to 192000, but is 16/],
  [{ room: { size: [6, 5] } }, /^room.size\[2\] must be a number from 0.5 to 200, but is missing/],
  [{ room: { rt60: 0.05 } }, /^room.rt60 must be from 0.12 to 10 s in a room of 6 × 5 × 3 m/],
  [{ room: { rt60: 500 } }, /^room.rt60 must be from 0.12 to 10 s/],
  [{ room: { rt60: 0.3, absorption: 0.2 } }, /^room has both rt60 and absorption/],
  [{ room: { absorption: 30 } }, /^room.absorption must be a number from 0 to 1/],
  [{ room: { absorption: { floor: 0.3 } } }, /^room.absorption must be .*west, east/],
  [{ room: { arrayPosition: [0.05, 1, 1] } }, /^room.arrayPosition puts microphone 0 at .*between 0 and 6/],
  [{ room: {}, talkers: [{ position: [7, 1, 1] }] }, /^talkers\[0\].position is \[7, 1, 1\], outside.*between 0 and 6/],
  [{ room: {}, noises: [{ azimuthDeg: 90, distance: 4 }] }, /^noises\[0\].distance must be below 2.9 m/],
  [{ room: {}, talkers: [{ path: [{}, { position: [1, 1, 3] }] }] }, /^talkers\[0\].path\[1\].position/],
  [{ talkers: [{ position: [0.025, 0, 0] }] }, /^talkers\[0\] is on microphone 2/],
  [{ talkers: [{ position: [1, 1, 1], azimuthDeg: 3 }] }, /both position and azimuthDeg/],
  [{ talkers: [{ rir: audio(2) }] }, /^talkers\[0\].rir must have 4 channels/],
  [{ talkers: [{ speech: audio(1, 0) }] }, /^talkers\[0\].speech: .*silent/],
  [{ talkers: [{ speech: audio(1, Number.NaN) }] }, /^talkers\[0\].speech: .*NaN/],
  [{ talkers: [{ speech: 'speech.wav' }] }, /^talkers\[0\].speech: Expected audio as/],
  [{ talkers: [{ voice: { pitchHz: 3 } }] }, /^talkers\[0\].voice.pitchHz must be a number from 30 to 1500/],
  [{ talkers: [{ distance: 900 }], seconds: 1 }, /No speech reaches the array/],
  [{ noises: [{ kind: 'brown' }] }, /^noises\[0\].kind must be one of white, pink/],
  [{ noises: [{ field: 'diffuse', azimuthDeg: 0 }] }, /^noises\[0\].azimuthDeg needs the field "point"/],
  [{ noises: [{ recording: audio(1) }] }, /^noises\[0\].recording must last at least 1 s/],
  [{ seconds: 3600 }, /too large: seconds must be at most 1562/],
  [{ array: 'ring:64x0.2', room: { size: [4, 4, 3], rt60: 8 } }, /too large.*room.rt60/],
  [{ array: 'spiral:128x2', sampleRate: 48000, noises: [{}] }, /too large.*diffuse noise/],
])('refuses a faulty scene, naming the field (%#)', (fault, message) => {
  expect(() => simulate({ array, ...fault })).toThrow(message);
});
