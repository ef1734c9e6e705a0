import { type Scene, simulate, syntheticVoice } from '../../sim/index.ts';
import { type Recording, ringOf } from '../speed/recordings.ts';
import { type Door, recordingOf } from './door.ts';

/** The simulator's voice, fields and rooms. */
export function simulationDoors(): Door[] {
  const [mono, eight] = [recordingOf(1), recordingOf(8)];
  const room = recordingOf(8, 16_000, 0.6);
  const sizes = [recordingOf(2), eight, recordingOf(16), recordingOf(64), recordingOf(8, 48_000)];
  return [
    { name: 'syntheticVoice()', recording: mono, open: () => () => syntheticVoice({ ...mono, seed: 1 }) },
    ...sizes.map((size) => scene('diffuse noise', size, { noises: [{ kind: 'pink' }] })),
    scene('babble', eight, { noises: [{ kind: 'babble' }] }),
    scene('room', room, {}),
    scene('room, moving talker', room, { talkers: [{ path: [{ azimuthDeg: 0 }, { azimuthDeg: 45 }] }] }),
  ];
}

function scene(name: string, recording: Recording, parts: Partial<Scene>): Door {
  const { channelCount, sampleRate, seconds, rt60 } = recording;
  const whole = { array: ringOf(channelCount), sampleRate, seconds, room: rt60 ? { rt60 } : undefined, ...parts };
  return { name: `simulate() ${name}`, recording, open: () => () => simulate(whole) };
}
