import FFT from 'fft.js';

export const decibels = (powerRatio) => 10 * Math.log10(powerRatio);

export const power = (samples) => samples.reduce((sum, value) => sum + value * value, 0) / samples.length;

export const totalPower = ({ channels }) => channels.reduce((sum, samples) => sum + power(samples), 0);

/** A signal's Fourier transform at one frequency, as magnitude and phase. */
export function responseAt(samples, hz, sampleRate) {
  let [re, im] = [0, 0];
  samples.forEach((value, index) => {
    re += value * Math.cos((2 * Math.PI * hz * index) / sampleRate);
    im -= value * Math.sin((2 * Math.PI * hz * index) / sampleRate);
  });
  return { gain: Math.hypot(re, im), phase: Math.atan2(im, re) };
}

/** The real part of Welch's cross-spectrum, over Hann frames of 512. */
export function crossSpectrum(first, second = first) {
  const fft = new FFT(512);
  const sums = new Float64Array(257);
  const taper = (value, index) => value * Math.sin((Math.PI * index) / 512) ** 2;
  for (let start = 0; start + 512 <= first.length; start += 256) {
    const [a, b] = [first, second].map((samples) => {
      const spectrum = fft.createComplexArray();
      fft.realTransform(spectrum, samples.slice(start, start + 512).map(taper));
      return spectrum;
    });
    for (let bin = 0; bin <= 256; bin++) sums[bin] += a[2 * bin] * b[2 * bin] + a[2 * bin + 1] * b[2 * bin + 1];
  }
  return sums;
}

export function tone(hz, seconds, sampleRate = 16000) {
  const samples = Float32Array.from({ length: seconds * sampleRate }, (_, index) =>
    Math.sin((2 * Math.PI * hz * index) / sampleRate),
  );
  const time = Array.from({ length: seconds * 100 + 1 }, (_, frame) => frame / 100);
  return {
    speech: { sampleRate, channels: [samples.map((value) => 0.1 * value)] },
    labels: { time, f0: time.map(() => hz) },
  };
}
