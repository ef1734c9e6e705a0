import { arrivalDelays, type MicrophoneArray } from '../../arrays/index.ts';
import type { StftLayout } from '../dsp/stft.ts';
import type { Matrix } from '../linalg/matrix.ts';
import { type Aperture, chooseAperture, givesDirection } from './aperture.ts';
import { type FoundDirection, Scanner } from './scanner.ts';
import { TALKER_METHOD_SETTINGS } from './talker-method.ts';

/** Finds the direction that a steering vector points in. */
export class Bearings {
  private readonly array: MicrophoneArray;
  private readonly aperture: Aperture;
  private readonly scanner: Scanner;

  constructor(array: MicrophoneArray, layout: StftLayout) {
    this.array = array;
    this.aperture = chooseAperture(array, layout);
    this.scanner = new Scanner(this.aperture);
  }

  /** Nothing, for an array that gives no direction. */
  static for(array: MicrophoneArray | undefined, layout: StftLayout): Bearings | undefined {
    return array && givesDirection(array) ? new Bearings(array, layout) : undefined;
  }

  /** Seconds by which a plane wave reaches each microphone. */
  delaysTo(direction: FoundDirection): Float64Array {
    return arrivalDelays(this.array, direction);
  }

  /** The vector's length in each bin, from 0 to 1, says how much that bin counts. */
  of(steering: Matrix): FoundDirection | undefined {
    const { v } = steering;
    const { firstBin, width, channels } = this.aperture;
    const band = steering.band(firstBin, width);
    const used = band.with(v.gatherRows(band.data, 2 * width, v.load(Float32Array.from(channels))), channels.length);
    return this.scanner.scan(used.phases(TALKER_METHOD_SETTINGS.faint).outerProducts(band.powers()));
  }
}
