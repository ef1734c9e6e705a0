import type { Random } from '../../src/dsp/random.ts';

/** What tells one synthetic voice from another. The seed draws each one that is left out. */
export interface VoiceTraits {
  /** The middle of the talker's pitch range; drawn from 85 to 260. */
  pitchHz: number;
  /** How far accents rise above it; drawn from 4 to 11. With 0 the voice is a monotone. */
  intonationSemitones: number;
  /** Drawn from 3.2 to 5.5. Near 1, vowels are held as in singing. */
  syllablesPerSecond: number;
  /** From 0 (pressed and bright) to 1 (soft and airy); drawn from 0.05 to 0.7. */
  breathiness: number;
  /** From 0 (steady) to 1 (3 % jitter and 20 % shimmer); drawn from 0.08 to 0.45. */
  roughness: number;
  /** Formant frequencies against those of an average man; drawn to suit the pitch. */
  formantScale: number;
}

export const TRAIT_LIMITS: Record<keyof VoiceTraits, readonly [number, number]> = {
  pitchHz: [30, 1500],
  intonationSemitones: [0, 24],
  syllablesPerSecond: [0.2, 10],
  breathiness: [0, 1],
  roughness: [0, 1],
  formantScale: [0.8, 1.5],
};

export function drawTraits(given: Partial<VoiceTraits>, random: Random): VoiceTraits {
  const choose = (name: keyof VoiceTraits, drawn: number) => {
    const value = given[name] ?? drawn;
    const [low, high] = TRAIT_LIMITS[name];
    if (!(value >= low && value <= high)) throw new RangeError(`${name} must be ${low} to ${high}, but got ${value}.`);
    return value;
  };
  const pitchHz = choose('pitchHz', 85 * (260 / 85) ** random.uniform());
  const usualScale = Math.min(Math.max((pitchHz / 115) ** 0.24, 0.9), 1.35);
  return {
    pitchHz,
    intonationSemitones: choose('intonationSemitones', random.uniform(4, 11)),
    syllablesPerSecond: choose('syllablesPerSecond', random.uniform(3.2, 5.5)),
    breathiness: choose('breathiness', random.uniform(0.05, 0.7)),
    roughness: choose('roughness', random.uniform(0.08, 0.45)),
    formantScale: choose('formantScale', usualScale * random.uniform(0.95, 1.05)),
  };
}
