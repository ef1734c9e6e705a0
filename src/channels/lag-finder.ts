import { highestPeak, LAG_RATE, lagBand } from '../dsp/lag.ts';
import { phaseCorrelation } from '../dsp/phase-transform.ts';
import type { SampleQueue } from '../dsp/sample-queue.ts';
import type { Vector, Vectors } from '../kernels/vectors.ts';

/** The constants of the alignment. */
export const ALIGNMENT = {
  /** The greatest lag that is found, to either side. */
  reachSeconds: 2,
  /** Channels are compared over stretches of this length, which hold several words. */
  stretchSeconds: 4,
  /** A lag is applied from this many stretches before the last that bears it out. */
  lookAheadStretches: 2,
  /** Sound takes this long to cross 3.4 m. A smaller lag says where the talker is, and the beams cope with it. */
  toleranceSeconds: 0.01,
  /** Unrelated speech gives peaks of up to 8 times the correlation's RMS. */
  prominence: 10,
  /** Lags within this of each other come from one clock, and from talkers at different places in a room. */
  spreadSeconds: 0.06,
  /** A lag counts if it holds for this share of the sound in so many stretches. An echo on a call's line holds for one side's. */
  agreement: 0.7,
  memoryStretches: 16,
  /** A channel is compared with up to this many of the first ones, since those may hold nothing. */
  anchorCount: 3,
  /** A change of lag is faded over this time. */
  fadeSeconds: 0.01,
};

export type AlignmentSettings = typeof ALIGNMENT;

/** A peak must stand out from the 100 ms to either side of it too. */
const FLANK_LENGTH = LAG_RATE / 10;

/** What one stretch says of a channel's lag. */
interface Vote {
  /** Seconds, or NaN if the channel has nothing in common with the anchor. */
  lag: number;
  energy: number;
  anchorEnergy: number;
}

/** Finds by how much each channel runs behind the others, by GCC-PHAT over one stretch after another. */
export class LagFinder {
  /** Seconds; 0 within the tolerance. */
  readonly lags: Float64Array;
  private readonly settings: AlignmentSettings;
  private readonly reach: number;
  private readonly length: number;
  private readonly fftSize: number;
  private readonly band: Float32Array;
  private readonly taper: Float32Array;
  private votes: Vote[][] = [];
  /** The channels whose place in time is known, in the order in which it became so. */
  private readonly placed = new Set<number>();

  constructor(settings: AlignmentSettings, channelCount: number) {
    this.settings = settings;
    this.lags = new Float64Array(channelCount);
    this.reach = Math.ceil(LAG_RATE * (settings.reachSeconds + settings.toleranceSeconds));
    this.length = Math.round(LAG_RATE * settings.stretchSeconds);
    this.fftSize = 2 ** Math.ceil(Math.log2(this.length + 2 * this.reach));
    this.band = lagBand(this.fftSize);
    // The phase transform would make a peak of the cuts at the stretch's ends.
    const edge = this.length / 16;
    this.taper = new Float32Array(this.length).map((_, n) => Math.min(1, n / edge, (this.length - n) / edge));
    this.reset();
  }

  /** Takes the votes of a stretch, for which the queue must reach `reachSeconds` further each way. */
  measure(v: Vectors, queue: SampleQueue, stretch: number): void {
    const start = stretch * this.length;
    const energies = Array.from(this.lags, (_, channel) => {
      const samples = queue.load(v, channel, start, this.length);
      const energy = v.dot(samples, samples);
      v.release(samples);
      return energy;
    });
    const sounding = [...new Set([...this.placed, ...this.lags.keys()])].filter((channel) => energies[channel] > 0);
    let chosen: { anchor: number; found: number[] } | undefined;
    for (const anchor of sounding.slice(0, Math.min(this.settings.anchorCount, sounding.length - 1))) {
      const spectrum = v.fft(v.mul(queue.load(v, anchor, start, this.length), v.load(this.taper)), this.fftSize);
      const found = sounding.map((channel) =>
        channel === anchor ? Number.NaN : this.lagBehind(v, spectrum, queue, channel, start),
      );
      const hasPartner = found.some(Number.isFinite);
      if (hasPartner || !chosen) chosen = { anchor, found };
      if (hasPartner) break;
    }
    if (!chosen) return;
    const { anchor, found } = chosen;
    for (const [place, channel] of sounding.entries()) {
      if (channel === anchor) continue;
      if (Number.isFinite(found[place])) this.placed.add(anchor).add(channel);
      // The first channel to be placed keeps the time.
      if (channel === this.placed.values().next().value) continue;
      this.vote(channel, {
        lag: found[place] + this.lags[anchor],
        energy: energies[channel],
        anchorEnergy: energies[anchor],
      });
    }
  }

  /** Counts the lags from the first channel that has been placed, whichever was placed first. */
  followFirstChannel(): void {
    if (this.placed.size === 0) return;
    const order = [...this.placed].sort((a, b) => a - b);
    const origin = this.lags[order[0]];
    this.placed.clear();
    for (const channel of order) {
      this.placed.add(channel);
      this.lags[channel] -= origin;
      for (const vote of this.votes[channel]) vote.lag -= origin;
    }
  }

  reset(): void {
    this.lags.fill(0);
    this.votes = Array.from(this.lags, () => []);
    this.placed.clear();
  }

  private lagBehind(v: Vectors, anchor: Vector, queue: SampleQueue, channel: number, start: number): number {
    const samples = queue.load(v, channel, start - this.reach, this.length + 2 * this.reach);
    const correlation = v.inverseFft(phaseCorrelation(v, anchor, v.fft(samples, this.fftSize), v.load(this.band)));
    const { place, prominence } = highestPeak(v, v.slice(correlation, 0, 2 * this.reach + 1), FLANK_LENGTH);
    v.release(samples);
    return prominence > this.settings.prominence ? (place - this.reach) / LAG_RATE : Number.NaN;
  }

  private vote(channel: number, vote: Vote): void {
    const { memoryStretches, spreadSeconds, agreement, toleranceSeconds } = this.settings;
    const votes = this.votes[channel];
    if (votes.push(vote) > memoryStretches) votes.shift();
    const near = ({ lag }: Vote) => votes.filter((other) => Math.abs(other.lag - lag) <= spreadSeconds);
    const total = (some: Vote[], key: keyof Vote) => some.reduce((sum, each) => sum + each[key], 0);
    const share = (some: Vote[]) =>
      Math.min(
        total(some, 'energy') / total(votes, 'energy'),
        total(some, 'anchorEnergy') / total(votes, 'anchorEnergy'),
      );
    const best = votes.map(near).reduce((a, b) => (share(b) > share(a) ? b : a));
    const lags = best.map(({ lag }) => lag);
    // Talkers near either microphone give lags to either side of the clocks' own.
    const middle = (Math.min(...lags) + Math.max(...lags)) / 2;
    const slack = this.lags[channel] === 0 ? toleranceSeconds : toleranceSeconds / 3;
    if (share(best) < 1 - agreement) this.lags[channel] = 0;
    else if (share(best) >= agreement && Math.abs(middle - this.lags[channel]) > slack) this.lags[channel] = middle;
  }
}
