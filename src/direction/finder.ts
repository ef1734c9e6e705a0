import type { MicrophoneArray } from '../../arrays/index.ts';
import { type Stage, smoothingFactor } from '../dsp/stage.ts';
import type { Spectra, StftLayout } from '../dsp/stft.ts';
import { vectors } from '../kernels/vectors.ts';
import { chooseAperture } from './aperture.ts';
import { type DirectionMethodName, Evidence } from './evidence.ts';
import { type FoundDirection, Scanner } from './scanner.ts';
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
}

/** A vote for every second, which is all that is worked out when nobody follows. */
const BATCHES_PER_VOTE = 4;
/** A direction is taken if its strength is this share of the greatest lately, which fades with this time constant. */
const HOLD = { share: 0.2, seconds: 10 };

/** Finds where the sound comes from: about four times a second, and over the whole stream. */
export class DirectionFinder implements Stage<Spectra> {
  private readonly next: Stage<DirectionFrame>;
  /** Whether directions over time are handed on. */
  isFollowing = true;
  private readonly evidence: Evidence;
  private readonly scanner: Scanner;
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
    this.evidence = new Evidence(layout, aperture, method);
    this.scanner = new Scanner(aperture);
    this.hopSeconds = layout.hopSeconds;
  }

  push(spectra: Spectra): void {
    // The search waits for the frame after its batch, so that no frame pays for both.
    if (this.isDue) this.follow();
    this.isDue = this.evidence.add(spectra);
    if (this.isDue) this.batchCount++;
    this.frameCount++;
  }

  flush(): void {
    if (this.evidence.endBatch() || this.isDue) this.follow();
    this.next.flush();
  }

  reset(): void {
    this.evidence.reset();
    this.votes.reset();
    this.held = undefined;
    this.greatestStrength = 0;
    this.frameCount = 0;
    this.batchCount = 0;
    this.lastTime = 0;
    this.isDue = false;
    this.next.reset();
  }

  /** The direction over the whole stream so far; nothing unless two microphones had sound. */
  overall(): FoundDirection | undefined {
    const v = vectors();
    const pooled = this.scanner.scan(v, this.evidence.overall(v));
    return pooled && this.votes.confirm(pooled);
  }

  private follow(): void {
    const isVote = this.isDue && this.batchCount % BATCHES_PER_VOTE === 0;
    this.isDue = false;
    if (!this.isFollowing && !isVote) return;
    const v = vectors();
    const found = this.scanner.scan(v, this.evidence.lately(v));
    if (found && isVote) this.votes.add(found);
    if (found && this.isFollowing) this.handOn(found);
  }

  private handOn(found: FoundDirection): void {
    const time = (this.frameCount - 1) * this.hopSeconds;
    const faded = this.greatestStrength * smoothingFactor(HOLD.seconds, time - this.lastTime);
    this.greatestStrength = Math.max(found.strength, faded);
    this.lastTime = time;
    const held = found.strength < HOLD.share * this.greatestStrength ? this.held : undefined;
    this.held = held ?? found;
    this.next.push({ time, ...this.held, strength: found.strength, isHeld: held !== undefined });
  }
}
