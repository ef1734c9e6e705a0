import { dbToAmplitude } from '../../src/dsp/decibels.ts';
import type { Random } from '../../src/dsp/random.ts';
import { chance, logUniform, pick, SECONDS, wander } from './draws.ts';

export const CONTROL_RATE = 1000;
const STEP_COUNT = SECONDS * CONTROL_RATE;

/** What the voice does in each millisecond. */
export interface Gestures {
  f0: Float32Array;
  /** How widely the folds swing, usually 1 in a vowel. */
  voicing: Float32Array;
  /** The deviation of one period from the next, as a share. */
  roughness: Float32Array;
  /** 1 with the mouth open, 0 when sound leaves only through the nose or throat. */
  opening: Float32Array;
  /** 1 when the folds are pressed together and part only briefly. */
  creak: Float32Array;
  aspiration: Float32Array;
  friction: Float32Array;
  hissHz: Float32Array;
  gain: Float32Array;
  formants: Float32Array[];
}

/** The targets of one sound. `bend` raises its pitch, in octaves. */
interface Sound {
  seconds: number;
  voicing?: number;
  roughness?: number;
  opening?: number;
  creak?: number;
  aspiration?: number;
  friction?: number;
  bend?: number;
  gain?: number;
}

const CONSONANTS: ((random: Random) => Sound[])[] = [
  // Nasals, liquids and glides
  (r) => [{ seconds: r.uniform(0.04, 0.11), voicing: r.uniform(0.7, 1), opening: r.uniform(0.03, 0.3) }],
  (r) => [{ seconds: r.uniform(0.04, 0.1), voicing: r.uniform(0.7, 1), opening: r.uniform(0.2, 0.7) }],
  // Voiced fricatives
  (r) => [
    {
      seconds: r.uniform(0.03, 0.09),
      voicing: r.uniform(0.25, 0.7),
      opening: r.uniform(0, 0.15),
      friction: logUniform(r, 0.003, 0.06),
      bend: r.uniform(-0.25, 0),
      roughness: r.uniform(0, 0.03),
    },
  ],
  // Voiced stops: a voice bar that may die away, then a burst
  (r) => [
    { seconds: r.uniform(0.02, 0.05), voicing: r.uniform(0.3, 0.7), opening: 0, bend: r.uniform(-0.2, 0) },
    {
      seconds: r.uniform(0.01, 0.05),
      voicing: chance(r, 0.5) ? r.uniform(0.2, 0.4) : 0,
      opening: 0,
      bend: r.uniform(-0.3, 0),
    },
    {
      seconds: 0.01,
      voicing: r.uniform(0, 0.4),
      opening: 0.6,
      aspiration: logUniform(r, 0.02, 0.3),
      friction: logUniform(r, 0.01, 0.1),
    },
  ],
  // Unvoiced fricatives
  (r) => [
    {
      seconds: r.uniform(0.06, 0.16),
      friction: logUniform(r, 0.005, 0.2),
      opening: r.uniform(0, 0.3),
      aspiration: 0.02,
      bend: r.uniform(-0.1, 0.25),
    },
  ],
  // Unvoiced stops
  (r) => [
    { seconds: r.uniform(0.04, 0.1), opening: 0, bend: r.uniform(-0.3, 0.1), roughness: r.uniform(0, 0.05) },
    { seconds: 0.01, aspiration: logUniform(r, 0.03, 0.5), friction: logUniform(r, 0.01, 0.2) },
    {
      seconds: r.uniform(0.01, 0.07),
      aspiration: logUniform(r, 0.01, 0.12),
      friction: logUniform(r, 0.005, 0.08),
      bend: r.uniform(0, 0.35),
    },
  ],
  // Breath, or a catch in the throat
  (r) => [
    chance(r, 0.5)
      ? { seconds: r.uniform(0.04, 0.1), aspiration: logUniform(r, 0.02, 0.15), voicing: chance(r, 0.4) ? 0.4 : 0 }
      : {
          seconds: r.uniform(0.03, 0.07),
          voicing: r.uniform(0.3, 0.7),
          roughness: r.uniform(0.02, 0.1),
          bend: r.uniform(-0.5, -0.1),
        },
  ],
];

/** Slow, uneven pulses, into which a voice drops at once. */
function creaking(random: Random, longestSeconds: number): Sound {
  const seconds = random.uniform(0.02, longestSeconds);
  return {
    seconds,
    creak: 1,
    voicing: random.uniform(0.4, 1),
    roughness: logUniform(random, 0.015, 0.12),
    bend: random.uniform(-0.3, 0.1),
  };
}

function phrase(random: Random, creakiness: number): Sound[] {
  const sounds: Sound[] = [];
  const syllableCount = Math.floor(random.uniform(2, 13));
  const loudness = dbToAmplitude(2 * random.normal());
  for (let syllable = 0; syllable < syllableCount; syllable++) {
    const lateness = syllable / (syllableCount - 1);
    const gain = loudness * dbToAmplitude(2.5 * random.normal() - 5 * lateness);
    const parts = [0.9, 0.35].flatMap((share) => (chance(random, share) ? pick(random, CONSONANTS)(random) : []));
    if (chance(random, 0.15 * creakiness)) parts.push(creaking(random, 0.08));
    parts.push({ seconds: logUniform(random, 0.04, 0.22), voicing: 1 });
    if (chance(random, lateness === 1 ? creakiness : 0.2 * creakiness))
      parts.push(creaking(random, 0.06 + 0.1 * lateness));
    else if (lateness === 1) {
      const isCreaky = chance(random, creakiness);
      const [roughness, bend] = isCreaky ? [random.uniform(0.02, 0.08), random.uniform(-0.4, 0)] : [0.005, 0];
      for (const voicing of [0.7, 0.4, 0.2])
        parts.push({ seconds: random.uniform(0.01, 0.07), voicing, roughness, bend });
      if (chance(random, 0.5)) parts.push(...pick(random, CONSONANTS)(random));
    }
    for (const part of parts) sounds.push({ ...part, gain, bend: (part.bend ?? 0) + 0.25 * (0.5 - lateness) });
  }
  const breath = chance(random, 0.3) ? logUniform(random, 0.002, 0.03) : 0;
  sounds.push(
    { seconds: 0.06 },
    { seconds: logUniform(random, 0.08, 1.3), aspiration: breath, bend: random.uniform(-0.2, 0.2) },
  );
  return sounds;
}

/** Babbled phrases around a usual pitch. */
export function talking(random: Random, usualHz: number): Gestures {
  const sounds: Sound[] = chance(random, 0.7) ? [{ seconds: random.uniform(0, 1) }] : [];
  const creakiness = random.uniform(0, 0.6);
  while (duration(sounds) < SECONDS) sounds.push(...phrase(random, creakiness));
  const melody = wander(random, STEP_COUNT, random.uniform(80, 240));
  const liveliness = random.uniform(0.06, 0.3);
  return perform(
    random,
    sounds,
    logUniform(random, 0.002, 0.018),
    (step) => usualHz * 2 ** (liveliness * melody[step]),
  );
}

/** Notes and held vowels, some with vibrato or a slide. */
export function singing(random: Random, usualHz: number): Gestures {
  const sounds: Sound[] = [];
  const noteSeconds = logUniform(random, 0.2, 12);
  while (duration(sounds) < SECONDS) {
    if (chance(random, 0.3)) sounds.push(...pick(random, CONSONANTS)(random));
    if (chance(random, 0.25)) sounds.push({ seconds: random.uniform(0.1, 1) });
    sounds.push({
      seconds: noteSeconds * random.uniform(0.5, 1.5),
      voicing: 1,
      bend: random.uniform(-0.5, 0.5),
      gain: dbToAmplitude(3 * random.normal()),
    });
  }
  const vibrato = logUniform(random, 0.001, 0.1);
  const turn = (2 * Math.PI * random.uniform(4, 7)) / CONTROL_RATE;
  const slide = wander(random, STEP_COUNT, 1000);
  const slideOctaves = chance(random, 0.3) ? 0.4 : 0.005;
  return perform(
    random,
    sounds,
    logUniform(random, 0.0005, 0.01),
    (step) => usualHz * 2 ** (vibrato * Math.sin(turn * step) + slideOctaves * slide[step]),
  );
}

/** One steady sound from start to end. */
export function holding(random: Random, hz: number): Gestures {
  return perform(random, [{ seconds: SECONDS, voicing: 1 }], logUniform(random, 0.0001, 0.005), () => hz);
}

const duration = (sounds: Sound[]) => sounds.reduce((sum, sound) => sum + sound.seconds, 0);

/** Moves from each sound's targets to the next, as quickly as each organ can. */
function perform(random: Random, sounds: Sound[], jitter: number, melody: (step: number) => number): Gestures {
  const follow = (target: (sound: Sound) => number, shortestMs: number, longestMs: number) => {
    const track = new Float32Array(STEP_COUNT);
    let step = 0;
    let value = target(sounds[0]);
    let eased = value;
    for (const sound of sounds) {
      const goal = target(sound);
      const pace = 1 / logUniform(random, shortestMs, longestMs);
      for (const end = Math.min(STEP_COUNT, step + Math.ceil(sound.seconds * CONTROL_RATE)); step < end; step++) {
        value += pace * (goal - value);
        eased += pace * (value - eased);
        track[step] = eased + 1e-9;
      }
    }
    return track;
  };
  const size = random.uniform(0.9, 1.25);
  const formant = (low: number, high: number) => follow(() => size * random.uniform(low, high), 8, 25);
  const firstFormant = follow(
    (sound) => size * ((sound.opening ?? 1) < 1 ? random.uniform(220, 380) : random.uniform(280, 780)),
    6,
    20,
  );
  const flutter = wander(random, STEP_COUNT, 30);
  const voicing = follow((sound) => sound.voicing ?? 0, 2, 11);
  const creak = follow((sound) => sound.creak ?? 0, 2, 8);
  const creakOctaves = random.uniform(0.5, 1.1);
  return {
    f0: follow((sound) => sound.bend ?? 0, 7, 25).map(
      (bend, step) => melody(step) * 2 ** (bend + jitter * flutter[step] - creakOctaves * creak[step]),
    ),
    voicing,
    creak,
    roughness: follow((sound) => sound.roughness ?? 0, 4, 12).map(
      (extra, step) => extra + jitter * (2 - voicing[step]),
    ),
    opening: follow((sound) => sound.opening ?? 1, 2, 10),
    aspiration: follow((sound) => sound.aspiration ?? 0, 1, 6),
    friction: follow((sound) => sound.friction ?? 0, 1, 10),
    hissHz: follow(() => random.uniform(1800, 7300), 5, 20),
    gain: follow((sound) => sound.gain ?? 1, 10, 40),
    formants: [firstFormant, formant(850, 2100), formant(2200, 2900), formant(3200, 3800)],
  };
}
