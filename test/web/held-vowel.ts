import { Random } from '../../src/dsp/random.ts';

/** The same steady vowel at each microphone, over each one's own noise. */
export function heldVowel({ hz, channelCount, seconds, sampleRate = 48_000 }) {
  const random = new Random(1);
  const vowel = new Float32Array(seconds * sampleRate).map((_, index) => {
    let sum = 0;
    for (let harmonic = 1; harmonic <= 15; harmonic++) {
      sum += Math.sin((2 * Math.PI * harmonic * hz * index) / sampleRate) / harmonic;
    }
    return 0.1 * sum;
  });
  const channels = Array.from({ length: channelCount }, () => vowel.map((sample) => sample + 0.005 * random.normal()));
  return { sampleRate, channels, vowel };
}
