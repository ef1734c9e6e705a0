import { centroid, directionTo, type MicrophoneArray } from '../../arrays/index.ts';
import { presetNote } from '../../arrays/named.ts';
import { fixed } from './study.ts';

/** What one must know to use an array: how to get its channels, what they hold, and where 0° lies. */
export function deviceNotes(array: MicrophoneArray): string[] {
  const { name = '', streamChannelCount, playbackChannels = [], pattern, housing } = array;
  return [
    presetNote(name),
    streamChannelCount && `The device's stream has ${streamChannelCount} channels.`,
    playbackChannels.length > 0 && `What it plays comes back on channel ${playbackChannels.join(' and ')}.`,
    pattern && `The microphones are ${[...new Set([pattern].flat())].join(' and ')}.`,
    housing && 'The microphones lie on a rigid sphere.',
    bearings(array),
  ].filter((note) => typeof note === 'string');
}

/** Boards print no axes, but a microphone can be found by tapping it. */
function bearings({ microphones, channels }: MicrophoneArray): string | undefined {
  const centre = centroid(microphones);
  const around = microphones
    .map((position, index) => ({ channel: channels?.[index] ?? index, ...directionTo(centre, position) }))
    .map((each) => ({ ...each, reach: each.distance * Math.cos((each.elevationDeg * Math.PI) / 180) }));
  const farthest = Math.max(...around.map(({ reach }) => reach));
  const rim = around.filter(({ reach }) => reach > 0.7 * farthest);
  if (farthest < 1e-6) return undefined;
  const nearest = (towardsDeg: number, among: typeof rim) => {
    const off = ({ azimuthDeg }: (typeof rim)[number]) =>
      Math.round(Math.abs(((azimuthDeg - towardsDeg + 540) % 360) - 180));
    return among.toSorted((a, b) => off(a) - off(b))[0];
  };
  const first = nearest(0, rim);
  const second = nearest(
    90,
    rim.filter((each) => each !== first),
  );
  const where = ({ channel, azimuthDeg }: typeof first) =>
    `channel ${channel} at ${fixed(Math.round(azimuthDeg) % 360, 0)}°`;
  return `Seen from the centre, the microphones have ${[first, second].filter(Boolean).map(where).join(' and ')}.`;
}
