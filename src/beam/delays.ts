import { arrivalDelays, type Direction, type MicrophoneArray } from '../../arrays/index.ts';
import { DirectionFinder } from '../direction/finder.ts';
import { sink } from '../dsp/stage.ts';
import type { Spectra, StftLayout } from '../dsp/stft.ts';

/** Says when the talker's sound reaches each microphone. */
export interface DelaySource {
  /** Seconds, from any origin. */
  readonly delays: Float64Array;
  /** Learns from a frame in which the channel `reference` is not silent. */
  update(spectra: Spectra, reference: number): void;
  reset(): void;
}

export function fixedSteering(array: MicrophoneArray, direction: Direction): DelaySource {
  return { delays: arrivalDelays(array, direction), update() {}, reset() {} };
}

/** Follows the talker with the direction finder. Until it has found one, no channel is delayed. */
export function directionSteering(layout: StftLayout, array: MicrophoneArray): DelaySource {
  const delays = new Float64Array(array.microphones.length);
  const finder = new DirectionFinder(
    { layout, array },
    sink((direction) => delays.set(arrivalDelays(array, direction))),
  );
  return {
    delays,
    update: (spectra) => finder.push(spectra),
    reset() {
      delays.fill(0);
      finder.reset();
    },
  };
}
