import type { Stage } from '../../dsp/stage.ts';
import type { Spectra, StftLayout } from '../../dsp/stft.ts';
import { type Kept, vectors } from '../../kernels/vectors.ts';
import { NoiseFloor } from '../../noise/floor.ts';
import { hasSound } from '../../noise/tracker.ts';
import { audibility } from './audible-floor.ts';

/** A stream may begin in speech, so no noise is reported until there has been this much sound. */
const SETTLING_SECONDS = 1.5;

/** Measures the audible noise at the microphones, which tells a noisy recording from a clean one even behind a beam. */
export class RecordedNoise implements Stage<Spectra> {
  private readonly layout: StftLayout;
  private readonly channelCount: number;
  private readonly next: Stage<number>;
  private readonly floor: NoiseFloor;
  private readonly audibility: Kept;
  private seconds = 0;

  constructor(layout: StftLayout, channelCount: number, next: Stage<number>) {
    this.layout = layout;
    this.channelCount = channelCount;
    this.next = next;
    this.floor = new NoiseFloor(layout);
    this.audibility = audibility(layout);
  }

  push(spectra: Spectra): void {
    const v = vectors();
    const power = v.power(v.load(spectra), this.layout.fftSize);
    this.floor.update(v, power);
    if (hasSound(v, power)) this.seconds += this.layout.hopSeconds;
    const noise = v.dot(v.recall(this.floor.power), v.recall(this.audibility)) / this.channelCount;
    this.next.push(this.seconds > SETTLING_SECONDS ? noise : 0);
  }

  flush(): void {
    this.next.flush();
  }

  reset(): void {
    this.floor.reset();
    this.seconds = 0;
    this.next.reset();
  }
}
