import { existsSync } from 'node:fs';
import { beforeAll, describe, expect, it } from 'vitest';
import { pitchy, praat } from '../../bench/pitch-accuracy/peers.ts';
import { simulate } from '../../sim/index.ts';
import { enhance, trackPitch } from '../../src/index.ts';
import { estoi, pitchErrors, siSdr } from '../../src/metrics/index.ts';
import { readAudio } from '../../src/node/index.ts';
import { contourReader } from '../../src/pitch/contour.ts';
import { lacks } from '../support/programs.ts';

/** From Debian's codec2-examples: 11 s of two low and two high voices at 16 kHz. Nothing may be fitted to it. */
const RECORDING = '/usr/share/codec2/raw/speech_orig_16k.wav';
const lacksRecording = !process.env.CI && !existsSync(RECORDING);

const ONE = { microphones: [[0, 0, 0]] };
const SCENES = {
  clean: { array: ONE },
  'pink noise': { array: ONE, noises: [{ kind: 'pink', snrDb: 0 }] },
  babble: { array: ONE, noises: [{ kind: 'babble', snrDb: 5 }] },
  'a ring in a room': { array: 'ring:4x0.04', room: { rt60: 0.4 }, noises: [{ kind: 'speech-shaped', snrDb: 5 }] },
};

/** Each lies just beyond what was measured, and is tightened when the product gains. */
const BOUNDS = [
  // scene, live, most gross errors and voicing errors in %, least ESTOI and SI-SDR in dB
  ['clean', false, 2.5, 3.5, 0.99, 30],
  ['pink noise', false, 5, 9.5, 0.55, 9.7],
  ['pink noise', true, 7, 10.1, 0.52, 9.2],
  ['babble', false, 6.2, 16.2, 0.65, 10.3],
  ['a ring in a room', false, 6.7, 11.2, 0.645, 2.1],
  ['a ring in a room', true, 5.2, 10.5, 0.59, 1.8],
];

/** The pitch of the clean speech where two other trackers agree on it. The other frames are uncertain, and do not count. */
async function agreedPitch(speech) {
  const [[{ time, f0 }], second] = await Promise.all([praat(speech), pitchy(speech)]);
  const secondAt = contourReader(second.time, second.f0);
  return { time, f0: f0.map((hz, at) => (Math.abs(secondAt(time[at]) - hz) <= 0.05 * hz ? hz : -1)) };
}

describe.skipIf(lacksRecording || lacks('praat_nogui'))('recorded speech', () => {
  const talker = { azimuthDeg: 70, distance: 1.2 };
  beforeAll(async () => {
    talker.speech = await readAudio(RECORDING);
    talker.labels = await agreedPitch(talker.speech);
  });

  it.each(BOUNDS)('is tracked and enhanced: %s, live %s', (scene, live, gross, voicing, leastEstoi, leastSiSdrDb) => {
    const { mixture, array, dry, pitch } = simulate({ ...SCENES[scene], talkers: [talker] });
    const { grossErrorRate, voicingErrorRate, counts } = pitchErrors(trackPitch(mixture, { array, live }), pitch);
    const [clean, enhanced] = [dry, enhance(mixture, { array, live })].map(({ channels }) => channels[0]);
    expect(counts.voicedFrames).toBeGreaterThan(350);
    expect.soft(100 * grossErrorRate, 'gross errors').toBeLessThan(gross);
    expect.soft(100 * voicingErrorRate, 'voicing errors').toBeLessThan(voicing);
    expect.soft(estoi(clean, enhanced, dry.sampleRate), 'ESTOI').toBeGreaterThan(leastEstoi);
    expect.soft(siSdr(clean, enhanced), 'SI-SDR').toBeGreaterThan(leastSiSdrDb);
  });
});
