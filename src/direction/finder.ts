import type { MicrophoneArray } from '../../arrays/index.ts';
import { type Stage, smoothingFactor } from '../dsp/stage.ts';
import type { Spectra, StftLayout } from '../dsp/stft.ts';
import { vectors } from '../kernels/vectors.ts';
import { chooseAperture } from './aperture.ts';
import { CrossSpectra, type DirectionMethodName } from './cross-spectra.ts';
import { type FoundDirection, Scanner } from './scanner.ts';
import { type LocatedTalker, Tracks } from './tracks.ts';
import { Votes } from './votes.ts';

export interface DirectionFinderOptions {
  layout: StftLayout;
  array: MicrophoneArray;
  /** Default `talker`. */
  method?: DirectionMethodName;
}

/** The direction at one time. */
export interface DirectionFrame extends FoundDirection {
  /** Seconds. It rests on the last half second of sound up to this time. */
  time: number;
  /** Whether the sound was too weak to go by, as in a pause, so that the direction is the last good one. */
  isHeld: boolean;
  /** Those who speak now, the strongest first. A newcomer is listed after about a second of speech. */
  talkers: LocatedTalker[];
}

/** The direction over a whole stream, which is that of the talker with most support. */
export interface OverallDirection extends FoundDirection {
  /** Everyone who spoke, by their numbers, each where they spoke from most. */
  talkers: LocatedTalker[];
}

export const FINDER_SETTINGS = {
  /** Directions a second apart rest on different sound. */
  batchesPerVote: 4,
  /** A direction is taken if its strength is this share of the greatest lately, which fades with this time constant. */
  hold: { share: 0.2, seconds: 10 },
};

/** Finds where the sound comes from: about four times a second, and over the whole stream. */
export class DirectionFinder implements Stage<Spectra> {
  private readonly next: Stage<DirectionFrame>;
  /** Whether directions over time are handed on. Without that, the talkers are looked for only after every second batch. */
  isFollowing = true;
  private readonly crossSpectra: CrossSpectra;
  private readonly scanner: Scanner;
  /** Only the `talker` method tells speech from other sound. */
  private readonly tracks?: Tracks;
  private readonly votes = new Votes();
  private readonly hopSeconds: number;
  private held?: FoundDirection;
  private greatestStrength = 0;
  private frameCount = 0;
  private batchCount = 0;
  private lastTime = 0;
  private isDue = false;

  constructor({ layout, array, method = 'talker' }: DirectionFinderOptions, next: Stage<DirectionFrame>) {
    this.next = next;
    const aperture = chooseAperture(array, layout);
    this.crossSpectra = new CrossSpectra(layout, aperture, method);
    this.scanner = new Scanner(aperture);
    this.tracks = method === 'talker' ? new Tracks(aperture) : undefined;
    this.hopSeconds = layout.hopSeconds;
  }

  push(spectra: Spectra): void {
    // The search waits for the frame after its batch, so that no frame pays for both.
    if (this.isDue) this.follow();
    this.isDue = this.crossSpectra.add(spectra);
    if (this.isDue) this.batchCount++;
    this.frameCount++;
  }

  flush(): void {
    if (this.crossSpectra.endBatch() || this.isDue) this.follow();
    this.next.flush();
  }

  reset(): void {
    this.crossSpectra.reset();
    this.votes.reset();
    this.tracks?.reset();
    this.held = undefined;
    this.greatestStrength = 0;
    this.frameCount = 0;
    this.batchCount = 0;
    this.lastTime = 0;
    this.isDue = false;
    this.next.reset();
  }

  /** The direction over the whole stream so far; nothing unless two microphones had sound. */
  overall(): OverallDirection | undefined {
    const v = vectors();
    const pooled = this.scanner.scan(this.crossSpectra.overall(v));
    if (!pooled) return undefined;
    const main = this.votes.confirm(pooled);
    const talkers = this.tracks?.talkers() ?? [];
    // Speech that is too faint to follow still adds up over the stream.
    return { ...main, talkers: talkers.length > 1 ? talkers : [{ talker: 0, ...main }] };
  }

  private follow(): void {
    const isVote = this.isDue && this.batchCount % FINDER_SETTINGS.batchesPerVote === 0;
    this.isDue = false;
    if (!this.isFollowing && this.batchCount % 2 > 0) return;
    const time = (this.frameCount - 1) * this.hopSeconds;
    const lately = this.crossSpectra.lately(vectors());
    const found = this.scanner.scan(lately);
    if (!found) return;
    if (isVote) this.votes.add(found);
    const talkers = this.tracks?.update(time, lately, found) ?? [];
    if (this.isFollowing) this.next.push({ time, ...this.hold(time, found), talkers });
  }

  private hold(time: number, found: FoundDirection): FoundDirection & { isHeld: boolean } {
    const { share, seconds } = FINDER_SETTINGS.hold;
    const faded = this.greatestStrength * smoothingFactor(seconds, time - this.lastTime);
    this.greatestStrength = Math.max(found.strength, faded);
    this.lastTime = time;
    const held = found.strength < share * this.greatestStrength ? this.held : undefined;
    this.held = held ?? found;
    return { ...this.held, strength: found.strength, isHeld: held !== undefined };
  }
}
