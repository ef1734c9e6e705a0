import type { ArrayDescription, Direction, Position } from '../../arrays/index.ts';
import type { AudioInput } from '../../src/dsp/audio.ts';
import type { PitchContour } from '../../src/pitch/track.ts';
import type { MicrophoneErrors } from '../microphone-errors.ts';
import type { NoiseKind } from '../noise/sources.ts';
import type { WALLS } from '../room/images.ts';
import type { VoiceTraits } from '../voice/traits.ts';

/** Everything that `simulate` renders. Only the array has no default. */
export interface Scene {
  /** Of this schema; 1 when left out. A version's keys keep their meaning and their defaults. */
  version?: 1;
  /** A note for people. */
  description?: string;
  /** A preset, a shape such as `ring:6x0.046`, or positions. */
  array: string | ArrayDescription;
  /** 16,000 by default. */
  sampleRate?: number;
  /** By default the length of the longest `speech`, or else 10. */
  seconds?: number;
  /** Decides every random choice; 1 by default. */
  seed?: number;
  /** Left out, nothing reflects. */
  room?: Room;
  /** They take turns. By default there is one, with a synthetic voice. */
  talkers?: readonly Talker[];
  /** 3 by default. */
  turnSeconds?: number;
  noises?: readonly Noise[];
  microphoneErrors?: MicrophoneErrors;
}

/** A shoebox with one corner at the origin. Give `rt60` or `absorption`. */
export interface Room {
  /** [6, 5, 3] by default. */
  size?: Position;
  /** Seconds; 0.4 by default. */
  rt60?: number;
  /** The share of energy that is lost, at all walls or at each. West is at x = 0, and south at y = 0. */
  absorption?: number | Record<(typeof WALLS)[number], number>;
  /** Of the microphones' centre; by default a little off the room's middle. The array's axes are the room's. */
  arrayPosition?: Position;
  /** Where the impulse responses end; by default once they have fallen by 60 dB. */
  responseSeconds?: number;
}

/** A direction and distance from the microphones' centre, or a position. */
export interface Place extends Partial<Direction> {
  /** In the room's coordinates, or without a room in the array's. */
  position?: Position;
}

/** Where a source is: at one place, on a path, or wherever its responses were measured. */
export interface Placement extends Place {
  /** Places that are passed at a steady pace, from the scene's start to its end. */
  path?: readonly Place[];
  /** Measured impulse responses, with a channel a microphone. They stand in for the room. */
  rir?: AudioInput;
}

/** A voice that is wanted. */
export interface Talker extends Placement {
  /** The traits of the synthetic voice. */
  voice?: Partial<VoiceTraits>;
  /** Clean speech instead. Its loudest channel is used, and repeated if the scene is longer. */
  speech?: AudioInput;
  /** The pitch of `speech`. Left out, the clean speech is tracked. */
  labels?: PitchContour;
}

export const NOISE_FIELDS = ['diffuse', 'spherical', 'cylindrical', 'point', 'sensor'] as const;

/** A sound that is not wanted. Only a `point` noise has a placement. */
export interface Noise extends Placement {
  /**
   * `diffuse` is `spherical`, and `sensor` is each microphone's own.
   * The default is `point` for a noise with a placement or of the kind `talker`, and else `diffuse`.
   */
  field?: (typeof NOISE_FIELDS)[number];
  /** `white` by default. */
  kind?: NoiseKind;
  /** Instead of a kind. Its loudest channel is used, and repeated if the scene is longer. */
  recording?: AudioInput;
  /** The talkers' speech against this noise alone; 10 by default. */
  snrDb?: number;
  /** `plain` (the default) compares powers over all microphones; `segmental` is `segmentalSnr` at microphone 0. */
  snrMeasure?: 'plain' | 'segmental';
}
