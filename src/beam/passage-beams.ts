import { Bearings } from '../direction/bearings.ts';
import { smoothingFactor } from '../dsp/stage.ts';
import { TINY, type Vector, type Vectors, vectors } from '../kernels/vectors.ts';
import { StoredCholesky } from '../linalg/cholesky.ts';
import type { Floor } from '../masks/floor.ts';
import type { TalkerMask } from '../masks/masks.ts';
import type { Passage } from '../masks/passage.ts';
import { dominance, noiseMask, onsets, smoothFrames, speechMask } from '../masks/presence.ts';
import type { Bins } from './bins.ts';
import { Mvdr } from './mvdr.ts';
import { NOISE_SETTINGS, NoiseCovariance } from './noise-covariance.ts';
import type { AdaptiveBeamOptions } from './options.ts';
import type { Steering } from './steering.ts';
import { TalkerModel } from './talker-model.ts';

export const PASSAGE_BEAM_SETTINGS = {
  /** The first pass takes the estimator's masks, and each later one sharper masks from the beams so far. */
  passes: 3,
  /** One talker who stays where they were needs one pass, over one segment in so many. */
  settledStep: 2,
  /** A bin steers a talker's beam if it is this many times as strong in it as in the others', and is their image at less. */
  dominance: { speech: 16, image: 3 },
  /** Others count for more than their mean power, since it is their peaks that are heard. */
  imageWeight: 4,
  /** The share of a talker's segments that are clearer than the one that stands for them all. */
  clearShare: 0.25,
};

/** The segments that a pass learns from, and whether there are beams to hear them with. */
interface Pass {
  segments: number[];
  hasBeams: boolean;
}

/** What a pass hears of one talker in one segment, as rows of bins. */
interface Heard {
  talker: number;
  segment: number;
  power: Float32Array;
  /** Beside other talkers: how far each bin steers this one's beam, and how far it is their image. */
  shares?: { speech: Float32Array; image: Float32Array };
  /** The beam against the noise alone. */
  beam?: Mvdr;
  evidence: number;
}

/** Learns the noise and the talkers from a passage's masks, and gives the beams for its frames. */
export class PassageBeams {
  private readonly bins: Bins;
  private readonly delays?: ArrayLike<number>;
  private readonly bearings?: Bearings;
  private readonly noise: NoiseCovariance;
  private readonly factor: StoredCholesky;
  private readonly models: TalkerModel[] = [];
  private readonly designs = new Map<string, Mvdr>();

  constructor(bins: Bins, { channelCount, delays, array }: AdaptiveBeamOptions) {
    this.bearings = delays ? undefined : Bearings.for(array, bins.layout);
    this.bins = bins;
    this.delays = delays;
    this.noise = new NoiseCovariance(bins, channelCount, delays !== undefined);
    this.factor = new StoredCholesky(channelCount, bins.width);
  }

  learn(passage: Passage, masks: readonly TalkerMask[], floor: Floor): void {
    const { passes, settledStep } = PASSAGE_BEAM_SETTINGS;
    const { segmentCount, segmentSeconds } = passage;
    const holds = masks.map(({ talker, isNew, isMoving }) => {
      this.models[talker] ??= new TalkerModel(this.bins, passage.channelCount, this.delays);
      return this.models[talker].begin(segmentCount, isMoving) && !isNew;
    });
    const isSettled = masks.length === 1 && holds[0];
    const segments = Array.from({ length: segmentCount }, (_, segment) => segment);
    this.designs.clear();
    for (let index = 0; index < (isSettled ? 1 : passes); index++) {
      const pass: Pass = {
        segments: isSettled ? segments.filter((segment) => segment % settledStep === 0) : segments,
        hasBeams: isSettled || index > 0,
      };
      const heard = this.listen(passage, pass, masks, floor);
      this.noise.forget(
        index > 0 ? 0 : smoothingFactor(NOISE_SETTINGS.memorySeconds, pass.segments.length * segmentSeconds),
      );
      this.learnNoise(passage, heard);
      for (const [talker, own] of this.delays ? [] : heard) this.learnTalker(passage, this.models[talker], own);
      this.designs.clear();
    }
  }

  /** A talker's beam in a segment, against the noise and any others who are `open`. */
  beam(v: Vectors, talker: number, segment: number, open: readonly number[], absent: readonly number[]): Mvdr {
    const others = open.filter((other) => other !== talker);
    const key = [talker, this.models[talker].spanOf(segment), others.sort(), absent].join('/');
    const known = this.designs.get(key);
    if (known) return known;
    const start = v.allocate(0);
    const images = others.flatMap((other) => this.models[other].image(v) ?? []);
    const interference = images.reduce(
      (sum, image) => sum.mix(1, image, PASSAGE_BEAM_SETTINGS.imageWeight),
      this.noise.mean(v),
    );
    const beam = new Mvdr(this.bins, interference.rows);
    beam.design(this.steering(talker, segment), this.noise.factorise(interference.without(absent)), absent);
    v.release(start);
    this.designs.set(key, beam);
    return beam;
  }

  steering(talker: number, segment: number): Steering {
    return this.models[talker].steering(segment);
  }

  /** What is heard of each talker, in the segments in which their stream is open. */
  private listen(passage: Passage, pass: Pass, masks: readonly TalkerMask[], floor: Floor): Map<number, Heard[]> {
    const { samplesPerSegment: samples } = passage;
    const heard = pass.segments.flatMap((segment) => {
      const open = [...new Set(floor.open.slice(segment * samples, (segment + 1) * samples).flat())];
      if (pass.hasBeams) return this.throughBeams(passage, segment, open, masks.length > 1);
      return this.throughMasks(
        passage,
        segment,
        masks.filter(({ talker }) => open.includes(talker)),
      );
    });
    return new Map(masks.map(({ talker }) => [talker, passage.alike(heard.filter((each) => each.talker === talker))]));
  }

  private throughMasks(passage: Passage, segment: number, masks: readonly TalkerMask[]): Heard[] {
    const v = vectors();
    const frames = passage.soundFrames(v, segment);
    const power = this.bins.smooth(v, v.affine(frames.powers(), 1 / frames.rows, 0));
    return masks.map(({ talker, shares }) => {
      if (!shares) return { talker, segment, power: copyOf(v, power), evidence: 0 };
      const share = copyOf(v, shares(v, segment));
      return {
        talker,
        segment,
        power: copyOf(v, v.mul(power, v.load(share))),
        shares: { speech: share, image: share },
        evidence: 0,
      };
    });
  }

  private throughBeams(passage: Passage, segment: number, open: readonly number[], hasOthers: boolean): Heard[] {
    const { speech, image } = PASSAGE_BEAM_SETTINGS.dominance;
    const v = vectors();
    const frames = passage.soundFrames(v, segment);
    const absent = passage.absent(segment);
    const powers = open.map((talker) =>
      this.bins.smooth(v, this.beam(v, talker, segment, open, absent).apply(frames).powers()),
    );
    const total = powers.reduce((a, b) => v.add(a, b));
    return open.map((talker, index) => {
      const power = powers[index];
      const share = (margin: number) => copyOf(v, dominance(v, power, total, margin));
      const shares = hasOthers ? { speech: share(speech), image: share(image) } : undefined;
      const beam = this.beam(v, talker, segment, [], absent);
      return { talker, segment, power: copyOf(v, power), shares, beam, evidence: beam.evidence(v, power) };
    });
  }

  private learnNoise(passage: Passage, heard: Map<number, Heard[]>): void {
    const { bins, noise } = this;
    for (const [segment, talkers] of Map.groupBy([...heard.values()].flat(), ({ segment }) => segment)) {
      const v = vectors();
      const frames = passage.soundFrames(v, segment);
      const input = frames.powers();
      if (v.maximum(input) <= TINY) continue;
      const speech = talkers.map(({ power }) => v.load(power)).reduce((a, b) => v.add(a, b));
      noise.add(frames, noiseMask(v, speech, bins.smooth(v, v.affine(input, 1 / frames.rows, 0)), bins.width));
      noise.measure(frames, input, talkers[0].beam?.reference ?? 0, passage.segmentSeconds);
    }
    this.factor.store(noise.factorise(noise.mean(vectors())));
  }

  private learnTalker(passage: Passage, model: TalkerModel, heard: Heard[]): void {
    const { width, hopSeconds } = passage.layout;
    const recentPower = new Float32Array(width);
    const inputPrecision = this.noise.inputPrecision(vectors());
    model.clear(heard.length * passage.segmentSeconds);
    for (const { segment, power: values, shares, beam } of heard) {
      const v = vectors();
      const power = v.load(values);
      const snr = v.scaleBins(smoothFrames(v, power, width), v.load(beam?.precision ?? inputPrecision), width);
      const mask = speechMask(v, snr, onsets(v, power, recentPower, passage.stride * hopSeconds));
      const frames = passage.soundFrames(v, segment);
      if (shares) model.add(frames, segment, v.mul(mask, v.load(shares.speech)), v.load(shares.image));
      else model.add(frames, segment, mask);
    }
    const evidences = heard.map(({ evidence }) => evidence).sort((a, b) => b - a);
    model.steer(
      this.factor,
      this.bearings,
      evidences[Math.floor(PASSAGE_BEAM_SETTINGS.clearShare * evidences.length)] ?? 0,
    );
  }
}

function copyOf(v: Vectors, rows: Vector): Float32Array {
  return v.view(rows, v.length(rows)).slice();
}
