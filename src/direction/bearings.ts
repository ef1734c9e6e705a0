import type { MicrophoneArray } from '../../arrays/index.ts';
import type { StftLayout } from '../dsp/stft.ts';
import type { Matrix } from '../linalg/matrix.ts';
import { type Aperture, chooseAperture } from './aperture.ts';
import { type FoundDirection, Scanner } from './scanner.ts';

/** Finds the direction that a steering vector points in. */
export class Bearings {
  private readonly aperture: Aperture;
  private readonly scanner: Scanner;

  constructor(array: MicrophoneArray, layout: StftLayout) {
    this.aperture = chooseAperture(array, layout);
    this.scanner = new Scanner(this.aperture);
  }

  /** The vector's length in each bin, from 0 to 1, says how much that bin counts. */
  of(steering: Matrix): FoundDirection | undefined {
    const { v } = steering;
    const { firstBin, width, channels } = this.aperture;
    const band = steering.band(firstBin, width);
    const used = band.with(v.gatherRows(band.data, 2 * width, v.load(Float32Array.from(channels))), channels.length);
    return this.scanner.scan(v, used.phases(FAINT).outerProducts(band.powers()).data);
  }
}

/** Microphones this far under the others' power count less. */
const FAINT = 1e-5;
