import { checkFormat, scale } from '../../src/dsp/audio.ts';
import { checkOptions, type OptionNames } from '../../src/dsp/options.ts';
import { Random } from '../../src/dsp/random.ts';
import { resample } from '../../src/dsp/resampler.ts';
import { PITCH_HOP_SECONDS, pitchFrameTimes } from '../../src/pitch/track.ts';
import { meanPower } from '../signals.ts';
import { articulate, TICK_SECONDS, tickCountOf } from './articulation.ts';
import { glottalSource } from './glottis.ts';
import { addFrication, shapeByTract } from './tract.ts';
import { drawTraits, TRAIT_LIMITS, type VoiceTraits } from './traits.ts';

/** What `syntheticVoice` takes. */
export interface VoiceOptions extends Partial<VoiceTraits> {
  sampleRate: number;
  /** At most an hour. */
  seconds: number;
  /** Chooses the talker and what is said; 1 by default. */
  seed?: number;
  /** The pitch in hertz at a time in seconds, instead of the voice's own melody. Where it is 0 the voice is silent. */
  contour?: (time: number) => number;
}

/** Speech, and the pitch that it was made with. */
export interface Voice {
  samples: Float32Array;
  /** A frame every 10 ms, with 0 where unvoiced. */
  pitch: { time: Float64Array; f0: Float32Array };
}

const NAMES: OptionNames<VoiceOptions> = {
  sampleRate: true,
  seconds: true,
  seed: true,
  contour: true,
  manner: true,
  age: true,
  pitchHz: true,
  intonationSemitones: true,
  syllablesPerSecond: true,
  breathiness: true,
  roughness: true,
  creakiness: true,
  vibratoSemitones: true,
  vibratoHz: true,
  formantScale: true,
};

export const MAX_SECONDS = 3600;
/** The tract always runs at this rate, so that a seed gives the same talker at every other. */
const TRACT_RATE = 16000;
export const VOICED_RMS = 0.08;
/** More breath than any consonant has. */
const WHISPERED_ASPIRATION = 0.2;

/**
 * Nonsense speech, song or laughter with known pitch: glottal pulses with jitter and shimmer, moving formants, fricatives, stops,
 * intonation and pauses. It needs no data file.
 */
export function syntheticVoice(options: VoiceOptions): Voice {
  checkOptions('syntheticVoice', options, NAMES);
  const { sampleRate, seconds, seed = 1, contour, ...given } = options;
  checkFormat({ sampleRate, channelCount: 1 });
  if (!(seconds > 0 && seconds <= MAX_SECONDS)) {
    throw new RangeError(`seconds must be above 0 and at most ${MAX_SECONDS}, but got ${seconds}.`);
  }
  const random = new Random(seed);
  const pitches = contour && sampleContour(contour, seconds);
  const traits = drawTraits({ ...given, pitchHz: given.pitchHz ?? (pitches && middleOf(pitches)) }, random.fork());
  const articulation = articulate(traits, seconds, random.fork(), pitches);
  const { f0, voicing, aspiration } = articulation;

  const voiced = glottalSource(articulation, traits, TRACT_RATE, random.fork());
  shapeByTract(voiced, articulation, traits, TRACT_RATE);
  const isVowel = (swing: number, tick: number) => swing > 0 || aspiration[tick] > WHISPERED_ASPIRATION;
  const voicedShare = voicing.filter(isVowel).length / voicing.length;
  if (voicedShare > 0) scale([voiced], Math.sqrt(voicedShare / meanPower([voiced])));

  const [resampled] = resample({ sampleRate: TRACT_RATE, channels: [voiced] }, sampleRate).channels;
  const samples = resampled.slice(0, Math.round(seconds * sampleRate));
  addFrication(samples, articulation, sampleRate, random.fork());
  scale([samples], VOICED_RMS);

  const time = pitchFrameTimes(samples.length, sampleRate);
  const ticksPerFrame = Math.round(PITCH_HOP_SECONDS / TICK_SECONDS);
  const pitchAt = (frame: number) => (voicing[frame * ticksPerFrame] > 0 ? f0[frame * ticksPerFrame] : 0);
  return { samples, pitch: { time, f0: Float32Array.from(time, (_, frame) => pitchAt(frame)) } };
}

function sampleContour(contour: (time: number) => number, seconds: number): Float32Array {
  const [lowest, highest] = TRAIT_LIMITS.pitchHz;
  return Float32Array.from({ length: tickCountOf(seconds) }, (_, tick) => {
    const time = Math.min(tick * TICK_SECONDS, seconds);
    const hz = contour(time);
    if (hz === 0 || (hz >= lowest && hz <= highest)) return hz;
    throw new RangeError(`contour must give 0 or ${lowest} to ${highest} Hz, but gives ${hz} at ${time} s.`);
  });
}

function middleOf(pitches: Float32Array): number | undefined {
  const voiced = pitches.filter((hz) => hz > 0).sort();
  return voiced.at(voiced.length >> 1);
}
