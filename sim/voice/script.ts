import { dbToAmplitude } from '../../src/dsp/decibels.ts';
import type { Random } from '../../src/dsp/random.ts';
import { CONSONANTS, type Phone, SILENCE, VOWELS } from './phones.ts';
import type { VoiceTraits } from './traits.ts';

/** A phone as it is spoken at one place in a phrase. */
export interface Segment {
  phone: Phone;
  formants: readonly [number, number, number];
  seconds: number;
  /** The pitch to aim for, against the talker's middle. */
  semitones: number;
  loudness: number;
}

/** Consonants keep their pace when vowels are held. */
const LONGEST_CONSONANT_SYLLABLE = 0.3;
/** Voices reach less far below their middle than above it. */
const LOWEST_SEMITONES = -6;

/** Nonsense speech without end: phrases that decline in pitch, with accents, a final fall or rise, and pauses. */
export function* script(traits: VoiceTraits, firstPauseSeconds: number, random: Random): Generator<Segment, never> {
  for (let pause = firstPauseSeconds; ; pause = random.uniform(0.15, 0.6)) {
    yield { phone: SILENCE, formants: formantsOf(SILENCE, SILENCE), seconds: pause, semitones: 0, loudness: 1 };
    const count = Math.floor(random.uniform(4, 14));
    const register = random.uniform(-0.15, 0.15);
    for (let index = 0; index < count; index++) {
      yield* syllable(traits, register + 0.15 - (0.5 * index) / count, index === count - 1, random);
    }
  }
}

/** `baseline` is in units of the talker's intonation. */
function* syllable(traits: VoiceTraits, baseline: number, isLast: boolean, random: Random): Generator<Segment> {
  const pick = <Item>(items: readonly Item[]) => items[Math.floor(random.uniform(0, items.length))];
  const isStressed = random.uniform() < 0.35;
  const seconds = (random.uniform(0.7, 1.2) * (isStressed ? 1.3 : 1) * (isLast ? 1.4 : 1)) / traits.syllablesPerSecond;
  const loudness = dbToAmplitude(random.uniform(-3, 3) + 6 * baseline + (isStressed ? 4 : 0));
  const height = () => baseline + (isStressed ? random.uniform(0, 1) : random.uniform(-0.3, 0.25));
  const start = height();
  const end = isLast ? start + (random.uniform() < 0.25 ? 0.8 : -0.7) : height();

  const speak = (phone: Phone, vowel: Phone, pitch: number, level = 1): Segment => ({
    phone,
    formants: formantsOf(phone, vowel),
    seconds: phone.duration * (phone === vowel ? seconds * 0.6 : Math.min(seconds, LONGEST_CONSONANT_SYLLABLE)),
    semitones: compress(pitch * traits.intonationSemitones),
    loudness: loudness * level,
  });
  const first = pick(VOWELS);
  const second = random.uniform() < 0.3 ? pick(VOWELS) : first;
  // The pitch starts high after a voiceless consonant, and low after a voiced one.
  const onset = random.uniform() < 0.9 ? pick(CONSONANTS) : [];
  for (const phone of onset) yield speak(phone, first, start + (phone.voicing ? -0.15 : 0.2));
  yield speak(first, first, start);
  yield speak(second, second, end, isLast ? 0.6 : 0.9);
  const coda = random.uniform() < 0.35 ? pick(CONSONANTS) : [];
  for (const phone of coda) yield speak(phone, second, end, 0.8);
}

function formantsOf(phone: Phone, vowel: Phone): Segment['formants'] {
  return phone.formants ?? (vowel.formants as Segment['formants']);
}

function compress(semitones: number): number {
  return semitones > 0 ? semitones : LOWEST_SEMITONES * Math.tanh(semitones / LOWEST_SEMITONES);
}
