import type { Random } from '../../src/dsp/random.ts';
import { type Articulation, TICK_SECONDS } from './articulation.ts';
import type { VoiceTraits } from './traits.ts';

const MAX_JITTER = 0.03;
const MAX_SHIMMER = 0.2;
/** In creak the folds part only briefly, and unevenly. */
const CREAK = { openShare: 0.2, roughness: 1.5 };
/** Keeps pauses from being digital silence, and the filters clear of denormals. */
const BREATH_FLOOR = 1e-4;

/**
 * The derivative of the glottal flow, with breath noise: in each cycle the flow is t² − t³ while the folds are open
 * (Klatt and Klatt 1990), and a low-pass filter softens their closing.
 */
export function glottalSource(
  { f0, voicing, creak, loudness, aspiration, muffling }: Articulation,
  { breathiness, roughness }: VoiceTraits,
  sampleRate: number,
  random: Random,
): Float32Array {
  const tickLength = sampleRate * TICK_SECONDS;
  const samples = new Float32Array((f0.length - 1) * tickLength);
  const usualOpenShare = 0.45 + 0.35 * breathiness;
  let [phase, pace, strength, softened] = [0, 1, 1, 0];

  for (let tick = 0, index = 0; index < samples.length; tick++) {
    const openShare = usualOpenShare + creak[tick] * (CREAK.openShare - usualOpenShare);
    const unevenness = roughness + creak[tick] * (CREAK.roughness - roughness);
    // Loud speech is brighter.
    const cornerHz = 3000 * loudness[tick] * 0.2 ** breathiness * 0.3 ** muffling[tick];
    const softening = Math.exp((-2 * Math.PI * cornerHz) / sampleRate);
    const breath = loudness[tick] * aspiration[tick] * 0.5 + BREATH_FLOOR;
    const level = voicing[tick] * loudness[tick];
    const levelRise = voicing[tick + 1] * loudness[tick + 1] - level;
    const leak = (0.01 + 0.1 * breathiness) * (1 - 0.9 * muffling[tick]);
    for (let step = 0; step < tickLength; step++, index++) {
      const share = step / tickLength;
      const advance = (pace * (f0[tick] + share * (f0[tick + 1] - f0[tick]))) / sampleRate;
      phase += advance;
      if (phase >= 1) {
        phase -= 1;
        pace = 1 + MAX_JITTER * unevenness * random.normal();
        strength = Math.exp(MAX_SHIMMER * unevenness * random.normal());
      }
      const amplitude = strength * (level + share * levelRise);
      softened = softening * softened + (1 - softening) * amplitude * pulse(phase, openShare, advance);
      const turbulence = amplitude * leak * (phase < openShare ? 1 : 0.4);
      samples[index] = softened + (breath + turbulence) * random.uniform(-1, 1);
    }
  }
  return samples;
}

/** The jump at closure is spread over two samples, so that it falls between them and hardly aliases. */
function pulse(phase: number, openShare: number, advance: number): number {
  const opening = phase / openShare;
  const slope = opening < 1 ? opening * (2 - 3 * opening) : 0;
  const nearness = 1 - Math.abs(phase - openShare) / advance;
  return nearness > 0 ? slope + (opening < 1 ? 0.5 : -0.5) * nearness * nearness : slope;
}
