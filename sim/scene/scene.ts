import type { ArrayDescription, Direction, Facing, Position } from '../../arrays/index.ts';
import type { AudioInput } from '../../src/dsp/audio.ts';
import type { PitchContour } from '../../src/pitch/track.ts';
import type { Orientation, SourcePattern } from '../device/transducer.ts';
import type { MicrophoneErrors } from '../microphone-errors.ts';
import type { NoiseKind } from '../noise/sources.ts';
import type { WALLS } from '../room/images.ts';
import type { Material } from '../room/materials.ts';
import type { VoiceTraits } from '../voice/traits.ts';

/** Everything that `simulate` renders. Only the array has no default. */
export interface Scene {
  /** Of this schema; 1 when left out. A version's keys keep their meaning and their defaults. */
  version?: 1;
  /** A note for people. */
  description?: string;
  /** A preset, a shape such as `ring:6x0.046`, or positions. */
  array: string | ArrayDescription;
  /** By default the array's axes are the room's. Sources are placed along the room's axes, however it stands. */
  arrayOrientation?: Orientation;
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
  /** 3 by default. With `overlap`, the mean of turns that vary. */
  turnSeconds?: number;
  /**
   * Makes the talkers converse, with two or more talking in this share of the time with speech. With 1 all talk
   * throughout. Left out, they have equal turns in a fixed order.
   */
  overlap?: number;
  noises?: readonly Noise[];
  /** Each plays one channel of the playback. */
  loudspeakers?: readonly Loudspeaker[];
  microphoneErrors?: MicrophoneErrors;
}

/** A shoebox with one corner at the origin. Give `rt60`, `absorption` or `materials`. */
export interface Room {
  /** [6, 5, 3] by default. */
  size?: Position;
  /** Seconds; 0.4 by default. */
  rt60?: number;
  /** The share of energy that is lost, at all walls or at each. West is at x = 0, and south at y = 0. */
  absorption?: number | Record<(typeof WALLS)[number], number>;
  /** Of all surfaces, or of each. `walls` stands for those of the four that are not named. */
  materials?: Material | Partial<Record<(typeof WALLS)[number] | 'walls', Material>>;
  /** Whether the air absorbs; by default if there are `materials` or a humidity. */
  air?: boolean;
  /** Relative, at 20 °C; 50 by default. */
  humidityPercent?: number;
  /** Of the microphones' centre; by default a little off the room's middle. */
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
  /** `omni` by default. `speech` grows more directional with frequency, as a head does. */
  pattern?: SourcePattern;
  /** Where the pattern points, along the room's axes; by default at the microphones. */
  facing?: Facing;
}

/** When a source sounds. Give one of the two. */
export interface Timing {
  /** Seconds of silence before it begins. */
  start?: number;
  /** Pairs of a start and an end, in seconds. Each turn goes on where the last left off. */
  turns?: readonly (readonly [number, number])[];
}

/** A voice that is wanted. */
export interface Talker extends Placement, Timing {
  /** At the mouth, against the usual level. If any talker has one, or the scene an `overlap`, the others' is 0. */
  levelDb?: number;
  /** The traits of the synthetic voice. */
  voice?: Partial<VoiceTraits>;
  /** Clean speech instead. Its loudest channel is used, and repeated if the scene is longer. */
  speech?: AudioInput;
  /** The pitch of `speech`, with a negative value where it is uncertain. Left out, the clean speech is tracked. */
  labels?: PitchContour;
}

/** A device's own loudspeaker. It is 0.2 m from the microphones' centre unless it is placed. */
export interface Loudspeaker extends Placement, Timing {
  /** What it plays; `talker` by default. */
  kind?: NoiseKind;
  /** The traits of that talker. */
  voice?: Partial<VoiceTraits>;
  /** Instead of a kind. Loudspeaker i plays channel i, or the only one. */
  playback?: AudioInput;
  /** Its echo against the talkers' speech, over all microphones and the whole scene; 0 by default. */
  levelDb?: number;
  /** From the playback to the sound, in whole samples; 0 by default. */
  delaySeconds?: number;
  /** The playback's peak is driven to tanh of this. 0, the default, is linear; 1 is mild, and 3 harsh. */
  distortion?: number;
  /** By how many parts in a million its clock is faster than the microphones'; 0 by default. */
  driftPpm?: number;
  /** Where it is put at `time` seconds. */
  moved?: Place & { time: number };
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
