import { dbToAmplitude } from '../../src/dsp/decibels.ts';
import type { Random } from '../../src/dsp/random.ts';
import { BREATH, CONSONANTS, OPEN_VOWELS, type Phone, SILENCE, VOWELS } from './phones.ts';
import type { VoiceTraits } from './traits.ts';

/** A phone as it is spoken at one place in a phrase. */
export interface Segment {
  phone: Phone;
  formants: readonly [number, number, number];
  seconds: number;
  /** The pitch to aim for, against the talker's middle. */
  semitones: number;
  loudness: number;
  isCreaky?: boolean;
}

type Phrase = (traits: VoiceTraits, random: Random) => Generator<Segment>;

/** Consonants keep their pace when vowels are held. */
const LONGEST_CONSONANT_SYLLABLE = 0.3;
/** Voices reach less far below their middle than above it. */
const LOWEST_SEMITONES = -6;

const PHRASES: Record<VoiceTraits['manner'], Phrase> = {
  speech: sentence,
  whisper: sentence,
  laughter: laugh,
  sung: melody,
  held: heldVowel,
};

/** What the voice does, without end: phrases in its manner, and pauses between them. */
export function* script(traits: VoiceTraits, firstPauseSeconds: number, random: Random): Generator<Segment, never> {
  for (let pause = firstPauseSeconds; ; pause = random.uniform(0.15, 0.6)) {
    yield segment(SILENCE, SILENCE, pause);
    yield* PHRASES[traits.manner](traits, random);
  }
}

/** Nonsense that declines in pitch, with accents and a final fall or rise. */
function* sentence(traits: VoiceTraits, random: Random): Generator<Segment> {
  const count = Math.floor(random.uniform(4, 14));
  const register = random.uniform(-0.15, 0.15);
  for (let index = 0; index < count; index++) {
    yield* syllable(traits, register + 0.15 - (0.5 * index) / count, index === count - 1, random);
  }
}

/** `baseline` is in units of the talker's intonation. */
function* syllable(traits: VoiceTraits, baseline: number, isLast: boolean, random: Random): Generator<Segment> {
  const isStressed = random.uniform() < 0.35;
  const seconds = (random.uniform(0.7, 1.2) * (isStressed ? 1.3 : 1) * (isLast ? 1.4 : 1)) / traits.syllablesPerSecond;
  const loudness = dbToAmplitude(random.uniform(-3, 3) + 6 * baseline + (isStressed ? 4 : 0));
  const height = () => baseline + (isStressed ? random.uniform(0, 1) : random.uniform(-0.3, 0.25));
  const start = height();
  const end = isLast ? start + (random.uniform() < 0.25 ? 0.8 : -0.7) : height();
  const isCreaky = traits.creakiness > 0 && random.uniform() < traits.creakiness ** (isLast ? 0.5 : 2);

  const speak = (phone: Phone, vowel: Phone, pitch: number, level = 1): Segment => {
    const length = phone.duration * (phone === vowel ? seconds * 0.6 : Math.min(seconds, LONGEST_CONSONANT_SYLLABLE));
    const semitones = compress(pitch * traits.intonationSemitones);
    return { ...segment(phone, vowel, length, semitones, loudness * level), isCreaky };
  };
  const first = pick(VOWELS, random);
  const second = random.uniform() < 0.3 ? pick(VOWELS, random) : first;
  // The pitch starts high after a voiceless consonant, and low after a voiced one.
  const onset = random.uniform() < 0.9 ? pick(CONSONANTS, random) : [];
  for (const phone of onset) yield speak(phone, first, start + (phone.voicing ? -0.15 : 0.2));
  yield speak(first, first, start);
  yield speak(second, second, end, isLast ? 0.6 : 0.9);
  const coda = random.uniform() < 0.35 ? pick(CONSONANTS, random) : [];
  for (const phone of coda) yield speak(phone, second, end, 0.8);
}

/** Short calls between puffs of breath, which start high and loud and sink; then the breath is drawn in again. */
function* laugh({ syllablesPerSecond }: VoiceTraits, random: Random): Generator<Segment> {
  const count = Math.floor(random.uniform(3, 10));
  const vowel = pick(OPEN_VOWELS, random);
  const highest = random.uniform(7, 15);
  for (let call = 0; call < count; call++) {
    const seconds = random.uniform(0.8, 1) / syllablesPerSecond;
    const semitones = highest - (6 * call) / count + random.uniform(-1, 1);
    const loudness = dbToAmplitude(4 - (10 * call) / count);
    yield segment(BREATH, vowel, 0.6 * seconds, semitones + 1, loudness);
    yield segment(vowel, vowel, 0.4 * seconds, semitones - 2, loudness);
  }
  yield segment(SILENCE, SILENCE, 0.1);
  yield segment(BREATH, vowel, random.uniform(0.2, 0.4), 0, 0.5);
}

/** Notes of the tempered scale around the middle, half of them with a consonant before. */
function* melody({ syllablesPerSecond, intonationSemitones }: VoiceTraits, random: Random): Generator<Segment> {
  for (let left = random.uniform(3, 8); left > 0; left--) {
    const vowel = pick(VOWELS, random);
    const semitones = Math.round(intonationSemitones * random.uniform(-0.5, 0.5));
    const loudness = dbToAmplitude(random.uniform(-3, 3));
    for (const phone of random.uniform() < 0.5 ? pick(CONSONANTS, random) : []) {
      yield segment(phone, vowel, phone.duration * LONGEST_CONSONANT_SYLLABLE, semitones, loudness);
    }
    yield segment(vowel, vowel, random.uniform(0.5, 1.5) / syllablesPerSecond, semitones, loudness);
  }
}

function* heldVowel({ creakiness }: VoiceTraits, random: Random): Generator<Segment> {
  const vowel = pick(VOWELS, random);
  yield { ...segment(vowel, vowel, Infinity), isCreaky: creakiness === 1 };
}

function segment(phone: Phone, vowel: Phone, seconds: number, semitones = 0, loudness = 1): Segment {
  return { phone, formants: phone.formants ?? (vowel.formants as Segment['formants']), seconds, semitones, loudness };
}

function pick<Item>(items: readonly Item[], random: Random): Item {
  return items[Math.floor(random.uniform(0, items.length))];
}

function compress(semitones: number): number {
  return semitones > 0 ? semitones : LOWEST_SEMITONES * Math.tanh(semitones / LOWEST_SEMITONES);
}
