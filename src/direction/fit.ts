import { arrivalDelays, type Direction, SPEED_OF_SOUND } from '../../arrays/index.ts';
import { meanOf } from '../dsp/sums.ts';
import { vectors } from '../kernels/vectors.ts';
import { type Aperture, pairsOf } from './aperture.ts';
import type { CrossSpectra } from './cross-spectra.ts';
import { Scanner } from './scanner.ts';

/** How well an array's positions explain the time differences in the audio. */
export interface GeometryFit {
  /** The best direction's correlation over what the pairs reach when each picks its own delay: 1 is perfect. */
  agreement: number;
  fits: boolean;
  /** Two microphones whose exchange would make the positions fit. */
  swapped?: [number, number];
}

/** Echo and a second source alone leave the agreement above this. */
const MIN_AGREEMENT = 0.75;
/** Under this agreement, two microphones count as swapped if exchanging them removes this share of what is missing. */
const SWAP = { agreement: 0.9, share: 0.7 };
/** Below this mean correlation there is no source distinct enough to judge by. */
const MIN_CORRELATION = 0.005;
/** Delays are searched beyond what the positions allow, so that an array described too small shows. */
const REACH = { spans: 2, extraMetres: 0.1 };

/** A near talker's wave is curved. It is looked for at these multiples of the array's width, and this far to each side. */
const NEAR = {
  widths: Array.from({ length: 14 }, (_, step) => 0.7 * 1.2 ** step),
  offsetsDeg: [-6, -4, -2, -1, 0, 1, 2, 4, 6],
};

/** Judges an array's positions by all the sound so far. */
export class GeometryJudge {
  private readonly aperture: Aperture;
  private readonly scanner: Scanner;
  private readonly pairs: (readonly [number, number])[];

  constructor(aperture: Aperture) {
    this.aperture = aperture;
    this.scanner = new Scanner(aperture, REACH.spans * aperture.spanSeconds + REACH.extraMetres / SPEED_OF_SOUND);
    this.pairs = pairsOf(aperture.channels.length);
  }

  /** Gives nothing if the audio holds no distinct source. */
  judge(crossSpectra: CrossSpectra, findSwap: boolean): GeometryFit | undefined {
    const v = vectors();
    const found = this.scanner.scan(crossSpectra.overall(v));
    const { correlations, used } = this.scanner;
    const peaks = this.pairs.flatMap(([first, second], pair) =>
      used[first] && used[second] ? [Math.max(...correlations.of(pair))] : [],
    );
    const free = meanOf(peaks);
    if (!found || free < MIN_CORRELATION) return undefined;
    const isDoubtful = found.strength < SWAP.agreement * free;
    const agreement = Math.min(1, Math.max(found.strength, isDoubtful ? this.nearStrength(found) : 0) / free);
    const swap = findSwap && agreement < SWAP.agreement ? this.bestSwap() : undefined;
    if (swap && swap.strength / free > agreement + SWAP.share * (1 - agreement)) {
      return { agreement, fits: false, swapped: swap.channels };
    }
    return { agreement, fits: agreement >= MIN_AGREEMENT };
  }

  /** The most that a source at a finite distance, about this direction, picks from the correlations. */
  private nearStrength(around: Direction): number {
    const { correlations, used } = this.scanner;
    const strengthOf = (direction: Direction) => {
      const delays = arrivalDelays(this.aperture, direction);
      let [sum, count] = [0, 0];
      this.pairs.forEach(([first, second], pair) => {
        if (!used[first] || !used[second]) return;
        sum += correlations.at(correlations.position(pair, delays[second] - delays[first]));
        count++;
      });
      return sum / count;
    };
    const elevations = around.elevationDeg === undefined ? [0] : [around.elevationDeg, around.elevationDeg / 2, 0];
    const places = NEAR.widths.flatMap((widths) =>
      elevations.flatMap((elevationDeg) =>
        NEAR.offsetsDeg.map((offsetDeg) => ({
          azimuthDeg: around.azimuthDeg + offsetDeg,
          elevationDeg,
          distance: widths * this.aperture.spanSeconds * SPEED_OF_SOUND,
        })),
      ),
    );
    return Math.max(...places.map(strengthOf));
  }

  private bestSwap(): { channels: [number, number]; strength: number } {
    const { correlations, used } = this.scanner;
    const measured = this.pairs.map((_, pair) => correlations.of(pair).slice());
    const swaps = this.pairs
      .filter(([a, b]) => used[a] && used[b])
      .map(([a, b]) => {
        const exchanged = (microphone: number) => (microphone === a ? b : microphone === b ? a : microphone);
        this.pairs.forEach((microphones, pair) => {
          const [first, second] = microphones.map(exchanged);
          const row = measured[this.pairs.findIndex((other) => other.includes(first) && other.includes(second))];
          correlations.of(pair).set(first < second ? row : row.toReversed());
        });
        const channels: [number, number] = [this.aperture.channels[a], this.aperture.channels[b]];
        return { channels, strength: this.scanner.rescan(vectors())?.strength ?? 0 };
      });
    return swaps.reduce((best, swap) => (swap.strength > best.strength ? swap : best));
  }
}
