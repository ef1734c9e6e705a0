import { describe, expect, it } from 'vitest';
import { Random } from '../../src/dsp/random.ts';
import { sink } from '../../src/dsp/stage.ts';
import { Stft, stftLayout } from '../../src/dsp/stft.ts';
import { vectors } from '../../src/kernels/vectors.ts';
import { NoiseFloor } from '../../src/noise/floor.ts';

describe.each([
  { sampleRate: 8000, frameSeconds: 0.056, hopSeconds: 0.01 },
  { sampleRate: 16000, frameSeconds: 0.032, hopSeconds: 0.016 },
])('at $sampleRate Hz', (options) => {
  const layout = stftLayout({ ...options, window: 'hann' });
  const { sampleRate } = layout;
  const unitPower = layout.window.reduce((sum, value) => sum + value ** 2, 0);
  const tone = (hz, time) => 10 * Math.sin(2 * Math.PI * hz * time);

  /** The last estimate in decibels against unit white noise, of which `shape(value, time)` makes the input. */
  function floorDb(seconds, shape) {
    const floor = new NoiseFloor(layout);
    const update = (spectra) => {
      const v = vectors();
      floor.update(v, v.power(v.load(spectra), layout.fftSize));
    };
    const samples = new Random(1).noise(seconds * sampleRate).map((value, index) => shape(value, index / sampleRate));
    new Stft(layout, 1, 'centred', sink(update)).push([samples]);
    const v = vectors();
    const levels = v.view(v.recall(floor.power), layout.binCount).map((power) => 10 * Math.log10(power / unitPower));
    return { mean: levels.reduce((a, b) => a + b) / levels.length, at: (hz) => levels[Math.round(hz / layout.binHz)] };
  }

  it('finds the level of white noise, also under bursts', () => {
    expect(Math.abs(floorDb(6, (value) => value).mean)).toBeLessThan(2);
    expect(Math.abs(floorDb(6, (value, time) => value * (time % 1 > 0.5 ? 10 : 1)).mean)).toBeLessThan(2);
  });

  it('follows a rise or fall of 20 dB within 4 s', () => {
    expect(Math.abs(floorDb(8, (value, time) => value * (time < 4 ? 0.1 : 1)).mean)).toBeLessThan(4);
    expect(Math.abs(floorDb(8, (value, time) => value * (time < 4 ? 10 : 1)).mean)).toBeLessThan(3);
  });

  it('keeps its estimate through digital silence', () => {
    expect(floorDb(10, (value, time) => (time < 4 ? value : 0)).mean).toBeGreaterThan(-10);
  });

  it('leaves a lone tone out, and takes it in once something has sounded over it', () => {
    expect(floorDb(10, (value, time) => value + tone(500, time)).at(500)).toBeLessThan(16);
    const burst = (time) => (time < 4 && time % 0.5 > 0.25 ? 30 : 1);
    expect(floorDb(10, (value, time) => value * burst(time) + tone(500, time)).at(500)).toBeGreaterThan(32);
  });
});
