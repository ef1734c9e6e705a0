import type { Random } from '../../src/dsp/random.ts';
import { smoothingFactor } from '../../src/dsp/stage.ts';
import { type Segment, script } from './script.ts';
import type { VoiceTraits } from './traits.ts';

/** The speech organs move in steps of this many seconds. */
export const TICK_SECONDS = 0.0025;

/** Each control's value at every tick. */
export type Articulation = Record<
  'f0' | 'voicing' | 'loudness' | 'aspiration' | 'frication' | 'fricationHz' | 'muffling',
  Float32Array
> & { formants: Float32Array[] };

/** The folds stop below this share of their full swing, so that a frame is either voiced or not. */
const VOICING_THRESHOLD = 0.12;
const WANDER_SEMITONES_PER_ROUGHNESS = 0.8;

/** Follows a script as muscles do: each control glides towards its target at its own pace. */
export function articulate(traits: VoiceTraits, seconds: number, random: Random): Articulation {
  const segments = script(traits, Math.min(random.uniform(0.15, 0.35), seconds / 8), random.fork());
  const targets: Segment[] = [];
  const tickCount = Math.ceil(seconds / TICK_SECONDS) + 2;
  while (targets.length < tickCount) {
    const segment = segments.next().value;
    for (let time = 0; time < segment.seconds && targets.length < tickCount; time += TICK_SECONDS)
      targets.push(segment);
  }
  const follow = (timeConstant: number, target: (segment: Segment) => number) => {
    const factor = smoothingFactor(timeConstant, TICK_SECONDS);
    const track = new Float32Array(tickCount);
    for (let tick = 0, drive = target(targets[0]), value = drive; tick < tickCount; tick++) {
      drive = factor * drive + (1 - factor) * target(targets[tick]);
      track[tick] = value = factor * value + (1 - factor) * drive;
    }
    return track;
  };

  // Gliding over 15 ms leaves about a fifth of the drive's deviation.
  const wander = () => 5 * WANDER_SEMITONES_PER_ROUGHNESS * traits.roughness * random.uniform(-1.73, 1.73);
  const tremor = follow(0.015, (segment) => (segment === targets[0] ? 0 : wander()));
  const melody = follow(Math.min(0.11 / traits.syllablesPerSecond, 0.05), ({ semitones }) => semitones);
  return {
    f0: melody.map((semitones, tick) => traits.pitchHz * Math.exp(((semitones + tremor[tick]) * Math.LN2) / 12)),
    voicing: follow(0.005, ({ phone }) => phone.voicing).map((value) => (value > VOICING_THRESHOLD ? value : 0)),
    loudness: follow(0.02, ({ loudness }) => loudness),
    aspiration: follow(0.004, ({ phone }) => phone.aspiration ?? 0),
    frication: follow(0.003, ({ phone }) => phone.frication ?? 0),
    fricationHz: follow(0.001, ({ phone }) => traits.formantScale * (phone.fricationHz ?? 3000)),
    muffling: follow(0.006, ({ phone }) => phone.muffling ?? 0),
    formants: [0, 1, 2].map((index) => follow(0.011, ({ formants }) => traits.formantScale * formants[index])),
  };
}
