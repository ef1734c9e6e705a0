import { checkChoice } from '../../src/dsp/choices.ts';
import type { Random } from '../../src/dsp/random.ts';

export const MANNERS = ['speech', 'whisper', 'laughter', 'sung', 'held'] as const;
export const AGES = ['adult', 'child'] as const;

/** What tells one synthetic voice from another. The seed draws each one that is left out and has no default. */
export interface VoiceTraits {
  /** `speech` by default. `sung` is a melody of long notes, and `held` one vowel from start to end. */
  manner: (typeof MANNERS)[number];
  /** `adult` by default. A child's pitch and formants are drawn higher. */
  age: (typeof AGES)[number];
  /** The middle of the talker's pitch range; drawn from 85 to 260, or for a child from 240 to 420. */
  pitchHz: number;
  /** How far accents and notes rise above it; drawn from 4 to 11. With 0 the voice is a monotone. */
  intonationSemitones: number;
  /** Drawn from 3.2 to 5.5, or from 0.7 to 2 for notes. */
  syllablesPerSecond: number;
  /** From 0 (pressed and bright) to 1 (soft and airy); drawn from 0.05 to 0.7. */
  breathiness: number;
  /** From 0 (steady) to 1 (3 % jitter and 20 % shimmer); drawn from 0.08 to 0.45, or a quarter of that for notes. */
  roughness: number;
  /** From 0 (the default) to 1 (throughout): how often speech drops into creak, at the ends of phrases first. */
  creakiness: number;
  /** The swing to either side; drawn from 0.3 to 1 when sung, and else 0. */
  vibratoSemitones: number;
  /** Drawn from 4.5 to 6.5. */
  vibratoHz: number;
  /** Formant frequencies against those of an average man; drawn to suit the pitch. */
  formantScale: number;
}

export const TRAIT_LIMITS = {
  pitchHz: [30, 1500],
  intonationSemitones: [0, 24],
  syllablesPerSecond: [0.2, 10],
  breathiness: [0, 1],
  roughness: [0, 1],
  creakiness: [0, 1],
  vibratoSemitones: [0, 4],
  vibratoHz: [1, 12],
  formantScale: [0.8, 1.5],
} as const satisfies Partial<Record<keyof VoiceTraits, readonly [number, number]>>;

/** Whether the voice keeps to notes. */
export function isSustained({ manner }: Pick<VoiceTraits, 'manner'>): boolean {
  return manner === 'sung' || manner === 'held';
}

/** The order of the draws is part of what a seed means, so a new trait goes last. */
export function drawTraits(given: Partial<VoiceTraits>, random: Random): VoiceTraits {
  const { manner = 'speech', age = 'adult' } = given;
  checkChoice('manner', MANNERS, manner);
  checkChoice('age', AGES, age);
  const choose = (name: keyof typeof TRAIT_LIMITS, drawn: number) => {
    const value = given[name] ?? drawn;
    const [low, high] = TRAIT_LIMITS[name];
    if (!(value >= low && value <= high)) throw new RangeError(`${name} must be ${low} to ${high}, but got ${value}.`);
    return value;
  };
  const [lowest, highest] = age === 'child' ? [240, 420] : [85, 260];
  const pitchHz = choose('pitchHz', lowest * (highest / lowest) ** random.uniform());
  const usualScale = age === 'child' ? 1.42 : Math.min(Math.max((pitchHz / 115) ** 0.24, 0.9), 1.35);
  const sings = isSustained({ manner });
  return {
    manner,
    age,
    pitchHz,
    intonationSemitones: choose('intonationSemitones', random.uniform(4, 11)),
    syllablesPerSecond: choose('syllablesPerSecond', sings ? random.uniform(0.7, 2) : random.uniform(3.2, 5.5)),
    breathiness: choose('breathiness', random.uniform(0.05, 0.7)),
    roughness: choose('roughness', random.uniform(0.08, 0.45) / (sings ? 4 : 1)),
    formantScale: choose('formantScale', usualScale * random.uniform(0.95, 1.05)),
    creakiness: choose('creakiness', 0),
    vibratoHz: choose('vibratoHz', random.uniform(4.5, 6.5)),
    vibratoSemitones: choose('vibratoSemitones', manner === 'sung' ? random.uniform(0.3, 1) : 0),
  };
}
