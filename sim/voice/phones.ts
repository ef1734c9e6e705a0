/** Where the speech organs aim during one sound. Levels are amplitudes against a vowel's. */
export interface Phone {
  /** The first three, in hertz, for an average man. Left out, the next vowel's serve. */
  formants?: readonly [number, number, number];
  voicing: number;
  /** Noise at the glottis, which the formants shape. */
  aspiration?: number;
  /** Noise at a constriction, which has a resonance of its own. */
  frication?: number;
  fricationHz?: number;
  /** From 0 to 1: how far a closed mouth damps the upper formants. */
  muffling?: number;
  /** Against the length of a syllable. */
  duration: number;
}

const vowel = (...formants: [number, number, number]): Phone => ({ formants, voicing: 1, duration: 0.5 });

const sonorant = (muffling: number, ...formants: [number, number, number]): Phone[] => [
  { formants, voicing: 0.55, muffling, duration: 0.26 },
];

const fricative = (voicing: number, frication: number, fricationHz: number, second: number): Phone[] => [
  { formants: [280, second, 2600], voicing, frication, fricationHz, muffling: 0.6, duration: voicing ? 0.26 : 0.4 },
];

/** A closure, a burst and, if voiceless, a breath. */
const stop = (isVoiced: boolean, fricationHz: number, second: number): Phone[] => [
  { formants: [220, second, 2500], voicing: isVoiced ? 0.3 : 0, muffling: 1, duration: 0.22 },
  { formants: [300, second, 2500], voicing: 0, frication: isVoiced ? 0.15 : 0.3, fricationHz, duration: 0.06 },
  ...(isVoiced ? [] : [{ voicing: 0, aspiration: 0.14, duration: 0.14 }]),
];

export const SILENCE: Phone = { formants: [500, 1500, 2500], voicing: 0, duration: 1 };

export const BREATH: Phone = { voicing: 0, aspiration: 0.14, duration: 0.3 };

/** The vowels of American English. */
export const VOWELS: readonly Phone[] = [
  vowel(270, 2290, 3010),
  vowel(390, 1990, 2550),
  vowel(530, 1840, 2480),
  vowel(660, 1720, 2410),
  vowel(730, 1090, 2440),
  vowel(570, 840, 2410),
  vowel(440, 1020, 2240),
  vowel(300, 870, 2240),
  vowel(640, 1190, 2390),
  vowel(490, 1350, 1690),
  vowel(500, 1500, 2500),
];

export const OPEN_VOWELS = VOWELS.filter(({ formants }) => formants && formants[0] >= 500);

/** Each consonant as the phones that it passes through. */
export const CONSONANTS: readonly (readonly Phone[])[] = [
  sonorant(0.8, 260, 1000, 2200), // m
  sonorant(0.8, 260, 1550, 2600), // n
  sonorant(0.8, 280, 1900, 2500), // ng
  sonorant(0.3, 340, 1100, 2800), // l
  sonorant(0.2, 340, 1100, 1500), // r
  sonorant(0.3, 300, 650, 2200), // w
  fricative(0, 0.3, 5600, 1500), // s
  fricative(0, 0.25, 6500, 1500), // a sharper s
  fricative(0, 0.35, 3100, 1850), // sh
  fricative(0, 0.06, 4500, 1100), // f
  fricative(0.35, 0.15, 5400, 1500), // z
  fricative(0.45, 0.04, 4000, 1100), // v
  [BREATH], // h
  stop(false, 900, 900), // p
  stop(false, 4000, 1700), // t
  stop(false, 2000, 2000), // k
  stop(true, 900, 900), // b
  stop(true, 3600, 1700), // d
  stop(true, 1900, 2000), // g
];
