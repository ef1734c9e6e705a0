import type { Stage } from '../../dsp/stage.js';
import type { Spectra, StftLayout } from '../../dsp/stft.js';
import { type Kept, vectors } from '../../kernels/vectors.js';
import { NoiseFloor } from '../../noise/floor.js';
import { audibility } from './audible-floor.js';

/** Measures the audible noise at the microphones, which tells a noisy recording from a clean one even behind a beam. */
export class RecordedNoise implements Stage<Spectra> {
  private readonly floor: NoiseFloor;
  private readonly audibility: Kept;

  constructor(
    private readonly layout: StftLayout,
    private readonly channelCount: number,
    private readonly next: Stage<number>,
  ) {
    this.floor = new NoiseFloor(layout);
    this.audibility = audibility(layout);
  }

  push(spectra: Spectra): void {
    const v = vectors();
    this.floor.update(v, v.power(v.load(spectra), this.layout.fftSize));
    this.next.push(v.dot(v.recall(this.floor.power), v.recall(this.audibility)) / this.channelCount);
  }

  flush(): void {
    this.next.flush();
  }

  reset(): void {
    this.floor.reset();
    this.next.reset();
  }
}
