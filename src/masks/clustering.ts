import { type Vectors, vectors } from '../kernels/vectors.ts';
import type { TalkerHints, TalkerMask } from './masks.ts';
import { fitMixture, type MixtureSegment } from './mixture.ts';
import type { Passage } from './passage.ts';
import { type Attendance, Roster } from './roster.ts';
import type { Band } from './signatures.ts';

export const CLUSTERING_SETTINGS = {
  /** Every talker who is heard may be in any segment, at first with this prior. In a given turn they keep it. */
  leastPrior: 0.15,
  /** The share of a segment that fits no seat goes to none, against the squared fits. */
  unexplained: 0.05,
};

/** Estimates the talkers' masks from where the sound comes from. With one talker in a passage, there is nothing to fit. */
export class SpatialClustering {
  private readonly hints: TalkerHints;
  private readonly roster: Roster;

  constructor(hints: TalkerHints) {
    this.hints = hints;
    this.roster = new Roster(hints);
  }

  /** A mask for each talker who is heard: at least one. */
  masks(passage: Passage, isWholeStream: boolean): TalkerMask[] {
    const attendance = this.roster.call(passage, isWholeStream);
    const { talkers, seats, signatures } = attendance;
    if (talkers.length === 1) return [{ ...talkers[0], activity: passage.coverage() }];
    const turns = this.hints.turns?.map((own) => passage.coverage(own));
    const mixture = firstGuess(attendance, turns);
    fitMixture(mixture, signatures.soundingCount);
    return talkers.map((each) => {
      const classes = [...seats.keys()].filter((seat) => seats[seat].talker === each.talker);
      const samples = passage.samplesPerSegment;
      const activity = passage.coverage().map((_, sample) => {
        const { priors } = mixture[Math.floor(sample / samples)];
        const prior = classes.reduce((sum, seat) => sum + priors[seat][sample % samples], 0);
        return Math.max(prior, CLUSTERING_SETTINGS.leastPrior * (turns?.[each.talker][sample] ?? 0));
      });
      const shares = (v: Vectors, segment: number) => {
        const masks = classes.flatMap((seat) => mixture[segment].masks[seat] ?? []);
        return widened(
          v,
          masks,
          activity.subarray(segment * samples, (segment + 1) * samples),
          signatures.band,
          passage.layout.width,
        );
      };
      return { ...each, activity, shares };
    });
  }
}

/** A class for each seat, and one for the noise. A prior of 0 stays 0, which is how given turns guide the fit. */
function firstGuess({ seats, signatures }: Attendance, turns?: Float32Array[]): MixtureSegment[] {
  const { leastPrior, unexplained } = CLUSTERING_SETTINGS;
  return signatures.segments.map((frames, segment) => {
    const v = vectors();
    const { columns } = frames;
    const allowed = seats.map(({ talker }) =>
      new Float32Array(columns).map((_, frame) => turns?.[talker][segment * columns + frame] ?? 1),
    );
    const fits = seats.map(({ place }, seat) => {
      const fit = place.purity > 0 ? Math.max(0, place.affinities[segment] / place.purity) : 0;
      return Math.max(...allowed[seat]) * (turns ? Math.max(fit, leastPrior) : fit) ** 2;
    });
    const total = fits.reduce((sum, fit) => sum + fit, unexplained);
    const speech = signatures.presence(v, segment);
    const masks = [...fits.map((fit) => v.affine(speech, fit / total, 0)), v.affine(speech, -1, 1)];
    const priors = allowed.map((own, seat) =>
      own.map((isAllowed) => isAllowed * Math.max(fits[seat] / total, leastPrior)),
    );
    return {
      frames,
      priors: [...priors, new Float32Array(columns).fill(0.5)],
      masks: masks.map((mask) => v.view(mask, v.length(mask)).slice()),
    };
  });
}

/** The sum of masks over the band, as whole rows of bins. Outside the band, each bin has its frame's prior. */
function widened(v: Vectors, masks: Float32Array[], priors: Float32Array, band: Band, width: number) {
  const rows = v.matrixProduct(v.load(priors), v.fill(width, 1), 1);
  const sum = masks.reduce((total, mask) => v.add(total, v.load(mask)), v.fill(priors.length * band.width, 0));
  for (const row of priors.keys()) v.place(rows, row * width + band.first, v.slice(sum, row * band.width, band.width));
  return rows;
}
