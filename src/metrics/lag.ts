import { vectors } from '../kernels/vectors.ts';

const FFT_SIZE = 2 ** 17;
/** A peak elsewhere must stand this far above the correlation without a lag. */
const MARGIN = 1.2;

/**
 * By how many samples an estimate clearly follows the speech, judged around the speech's loudest sample; else 0.
 * Every measure here takes the two to be in time.
 */
export function findLag(speech: Float32Array, estimate: Float32Array): number {
  let loudest = 0;
  for (let index = 1; index < speech.length; index++) {
    if (Math.abs(speech[index]) > Math.abs(speech[loudest])) loudest = index;
  }
  const start = Math.max(0, loudest - FFT_SIZE / 4);
  const v = vectors();
  const [first, second] = [speech, estimate].map((samples) =>
    v.fft(v.load(samples.subarray(start, start + FFT_SIZE / 2)), FFT_SIZE),
  );
  const correlation = v.abs(v.inverseFft(v.adjointProduct(first, second, 1, v.length(first) / 2)));
  const peak = v.argmax(correlation);
  if (!(v.at(correlation, peak) > MARGIN * v.at(correlation, 0))) return 0;
  return peak < FFT_SIZE / 2 ? peak : peak - FFT_SIZE;
}
