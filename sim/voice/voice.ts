import { checkFormat, scale } from '../../src/dsp/audio.ts';
import { Random } from '../../src/dsp/random.ts';
import { resample } from '../../src/dsp/resampler.ts';
import { PITCH_HOP_SECONDS, pitchFrameTimes } from '../../src/pitch/track.ts';
import { meanPower } from '../signals.ts';
import { articulate, TICK_SECONDS } from './articulation.ts';
import { glottalSource } from './glottis.ts';
import { addFrication, shapeByTract } from './tract.ts';
import { drawTraits, type VoiceTraits } from './traits.ts';

/** What `syntheticVoice` takes. */
export interface VoiceOptions extends Partial<VoiceTraits> {
  sampleRate: number;
  /** At most an hour. */
  seconds: number;
  /** Chooses the talker and what is said; 1 by default. */
  seed?: number;
}

/** Speech, and the pitch that it was made with. */
export interface Voice {
  samples: Float32Array;
  /** A frame every 10 ms, with 0 where unvoiced. */
  pitch: { time: Float64Array; f0: Float32Array };
}

export const MAX_SECONDS = 3600;
/** The tract always runs at this rate, so that a seed gives the same talker at every other. */
const TRACT_RATE = 16000;
const VOICED_RMS = 0.08;

/**
 * Nonsense speech with known pitch: glottal pulses with jitter and shimmer, moving formants, fricatives, stops,
 * intonation and pauses. It needs no data file.
 */
export function syntheticVoice({ sampleRate, seconds, seed = 1, ...given }: VoiceOptions): Voice {
  checkFormat({ sampleRate, channelCount: 1 });
  if (!(seconds > 0 && seconds <= MAX_SECONDS)) {
    throw new RangeError(`seconds must be above 0 and at most ${MAX_SECONDS}, but got ${seconds}.`);
  }
  const random = new Random(seed);
  const traits = drawTraits(given, random.fork());
  const articulation = articulate(traits, seconds, random.fork());
  const { f0, voicing } = articulation;

  const voiced = glottalSource(articulation, traits, TRACT_RATE, random.fork());
  shapeByTract(voiced, articulation, traits, TRACT_RATE);
  const voicedShare = voicing.filter((value) => value > 0).length / voicing.length;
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
