import type { Random } from '../../src/dsp/random.ts';
import { smoothingFactor } from '../../src/dsp/stage.ts';
import { type Segment, script } from './script.ts';
import { isSustained, type VoiceTraits } from './traits.ts';

/** The speech organs move in steps of this many seconds. */
export const TICK_SECONDS = 0.0025;

/** Each control's value at every tick. */
export type Articulation = Record<
  'f0' | 'voicing' | 'creak' | 'loudness' | 'aspiration' | 'frication' | 'fricationHz' | 'muffling',
  Float32Array
> & { formants: Float32Array[] };

/** The folds stop below this share of their full swing, so that a frame is either voiced or not. */
const VOICING_THRESHOLD = 0.12;
const WANDER_SEMITONES_PER_ROUGHNESS = 0.8;
/** Creak lies about an octave below the usual voice. */
const CREAK_SEMITONES = -11;
/** Singers open their mouths to keep the first formant above a high note, and the second then lies above that. */
const LEAST_FORMANTS_OVER_NOTE = [1.1, 1.5, 0];

export function tickCountOf(seconds: number): number {
  return Math.ceil(seconds / TICK_SECONDS) + 2;
}

/**
 * Follows a script as muscles do: each control glides towards its target at its own pace.
 * A `contour`, in hertz at each tick, replaces the script's pitch, and silences the voice where it is 0.
 */
export function articulate(traits: VoiceTraits, seconds: number, random: Random, contour?: Float32Array): Articulation {
  const firstPause = traits.manner === 'held' ? TICK_SECONDS : Math.min(random.uniform(0.15, 0.35), seconds / 8);
  const targets = targetsOf(script(traits, firstPause, random.fork()), tickCountOf(seconds));
  const follow = (timeConstant: number, target: (segment: Segment, tick: number) => number) =>
    glide(targets.map(target), timeConstant);
  /** For the sources of sound. */
  const sound = (timeConstant: number, target: (segment: Segment) => number) =>
    follow(timeConstant, (segment, tick) => (contour?.[tick] === 0 ? 0 : target(segment)));

  // Gliding over 15 ms leaves about a fifth of the drive's deviation.
  const wander = () => 5 * WANDER_SEMITONES_PER_ROUGHNESS * traits.roughness * random.uniform(-1.73, 1.73);
  const tremor = follow(0.015, (segment) => (segment === targets[0] ? 0 : wander()));
  const creak = follow(0.004, ({ isCreaky }) => (isCreaky ? 1 : 0));
  const glideSeconds = isSustained(traits) ? 0.02 : Math.min(0.11 / traits.syllablesPerSecond, 0.05);
  const notes = contour
    ? withoutGaps(contour)
    : follow(glideSeconds, ({ semitones }) => semitones).map((semitones, tick) =>
        transpose(traits.pitchHz, semitones + tremor[tick] + CREAK_SEMITONES * creak[tick]),
      );
  const vibrato = (tick: number) =>
    traits.vibratoSemitones * Math.sin(2 * Math.PI * traits.vibratoHz * tick * TICK_SECONDS);
  const leastFormant = (index: number, tick: number) =>
    isSustained(traits) ? LEAST_FORMANTS_OVER_NOTE[index] * notes[tick] : 0;
  const whispers = traits.manner === 'whisper';

  return {
    f0: notes.map((hz, tick) => transpose(hz, vibrato(tick))),
    voicing: sound(0.005, ({ phone }) => (whispers ? 0 : phone.voicing)).map((value) =>
      value > VOICING_THRESHOLD ? value : 0,
    ),
    creak,
    loudness: follow(0.02, ({ loudness }) => loudness),
    aspiration: sound(0.004, ({ phone }) => (phone.aspiration ?? 0) + (whispers ? 0.4 * phone.voicing ** 2 : 0)),
    frication: sound(0.003, ({ phone }) => phone.frication ?? 0),
    fricationHz: follow(0.001, ({ phone }) => traits.formantScale * (phone.fricationHz ?? 3000)),
    muffling: follow(0.006, ({ phone }) => phone.muffling ?? 0),
    formants: [0, 1, 2].map((index) =>
      follow(0.011, ({ formants }, tick) => Math.max(traits.formantScale * formants[index], leastFormant(index, tick))),
    ),
  };
}

/** The segment that is aimed at in each tick. */
function targetsOf(segments: Generator<Segment, never>, tickCount: number): Segment[] {
  const targets: Segment[] = [];
  while (targets.length < tickCount) {
    const segment = segments.next().value;
    for (let time = 0; time < segment.seconds && targets.length < tickCount; time += TICK_SECONDS)
      targets.push(segment);
  }
  return targets;
}

/** Two equal low-pass filters, which is a critically damped spring. */
function glide(targets: readonly number[], timeConstant: number): Float32Array {
  const factor = smoothingFactor(timeConstant, TICK_SECONDS);
  const track = new Float32Array(targets.length);
  for (let tick = 0, drive = targets[0], value = drive; tick < track.length; tick++) {
    drive = factor * drive + (1 - factor) * targets[tick];
    track[tick] = value = factor * value + (1 - factor) * drive;
  }
  return track;
}

/** The folds swing on at their last pitch while they come to rest. */
function withoutGaps(contour: Float32Array): Float32Array {
  let last = contour.find((hz) => hz > 0) ?? 0;
  return contour.map((hz) => {
    last = hz || last;
    return last;
  });
}

function transpose(hz: number, semitones: number): number {
  return hz * Math.exp((semitones * Math.LN2) / 12);
}
