import { Random } from '../../src/dsp/random.ts';
import { sink } from '../../src/dsp/stage.ts';
import { InverseStft, Stft } from '../../src/dsp/stft.ts';

export const RATE = 16_000;

export const noise = (length, rms, seed = 1) => new Random(seed).noise(length, rms);
export const add = (a, b) => a.map((value, index) => value + b[index]);
export const scaled = (samples, factor) => samples.map((value) => value * factor);
export const rms = (samples) => Math.sqrt(samples.reduce((sum, value) => sum + value ** 2, 0) / samples.length);
export const audioOf = (channels, sampleRate = RATE) => ({ sampleRate, channels });

/** The samples between two times in seconds. */
export const between = (samples, from, to = Number.POSITIVE_INFINITY) =>
  samples.subarray(Math.round(from * RATE), Math.round(to * RATE));

export const levelDb = (samples, against) => 20 * Math.log10(rms(samples) / rms(against));

/** Counts all that differs as noise, a change of level or of timing too. */
export const snrDb = (clean, samples) => levelDb(clean, add(samples, scaled(clean, -1)));

/** Harmonics that fall as 1/n, for a pitch that is a function of time. */
export function vowel(hzAt, seconds, sampleRate = RATE) {
  let phase = 0;
  return new Float32Array(seconds * sampleRate).map((_, index) => {
    const hz = hzAt((index + 0.5) / sampleRate);
    let sum = 0;
    for (let harmonic = 1; harmonic <= 20; harmonic++) sum += Math.sin(harmonic * phase) / harmonic;
    phase += (2 * Math.PI * hz) / sampleRate;
    return 0.1 * sum;
  });
}

/** A trained singer's held note: a slow drift and a slight vibrato. */
export const heldPitch = (time) => 147 * 2 ** ((8 * Math.sin(4 * time) + 5 * Math.sin(31 * time)) / 1200);

/** The first channel that comes out of a stage which works on spectra. `build(next)` makes the stage. */
export function throughStft(layout, channels, build) {
  const output = new Float32Array(channels[0].length + layout.window.length);
  let written = 0;
  const collect = sink(([samples]) => {
    output.set(samples, written);
    written += samples.length;
  });
  const chain = new Stft(layout, channels.length, 'covering', build(new InverseStft(layout, 1, collect)));
  chain.push(channels);
  chain.flush();
  return output.subarray(0, channels[0].length);
}
