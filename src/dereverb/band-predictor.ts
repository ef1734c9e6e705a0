import { forgetChannel } from '../channels/forget-channel.ts';
import { smoothingFactor } from '../dsp/stage.ts';
import { TINY, type Vector, type Vectors } from '../kernels/vectors.ts';
import { LEARNING_HOP_SECONDS } from './learning-stride.ts';
import { BAND_WIDTH, type Taps } from './taps.ts';

/** In seconds of sound that has been learnt from. */
const ROOM_MEMORY_SECONDS = 20;
const SETTLED_SECONDS = 12;
const BENEFIT_MEMORY_SECONDS = 3;
/** A filter learnt from less, such as a held vowel's onset, would be credited with little but its handicap. */
const LEAST_JUDGED_SECONDS = 0.25;
/** The verdict starts as if this much sound had shown no benefit. */
const DOUBT_SECONDS = 0.5;
/** Speech predicts itself a little even without a room: this share of how far it rises and falls over the noise. */
const SELF_PREDICTION = 0.04;
/** The talker's power is taken from the prediction's error, but as no less than these shares of the input and its mean. */
const INPUT_SHARE = 0.05;
const MEAN_SHARE = 1e-4;
/** Of each neighbouring frame's power. A frame that the filter fits by chance would else count far too much. */
const NEIGHBOUR_SHARE = 0.4;
/** Single precision needs this much loading; while there are few frames, EARLY_LOADING over seconds² is added. */
const LOADING = 1e-4;
const EARLY_LOADING = 0.001;
/** The weighted statistics grow by about 1 a frame, so this only keeps an absent channel from dividing by 0. */
const ABSOLUTE_LOADING = 0.01;

/** The frames to learn from, which all bands share. */
export interface Lesson {
  /** Indices into a band's frames: of each frame, of its taps, and of both. */
  frames: Vector;
  taps: Vector;
  tapsAndFrames: Vector;
  /** Sums a frame's squares over channels, bin by bin. */
  channelSum: Vector;
  /** A row for each frame: 1 if it is to be learnt from, else 0. */
  usable: Vector;
  seconds: number;
}

/** Weighted prediction error (Nakatani et al. 2010) in a band of four bins. */
export class BandPredictor {
  private readonly taps: Taps;
  /** The mean log of input over error power, on frames not yet learnt from, that a filter without handicap would give. */
  benefit = 0;
  private benefitWeight = DOUBT_SECONDS;
  private seconds = 0;
  /** The taps' covariance, followed by their correlation with the frame. */
  private readonly statistics: Float32Array;
  private readonly filter: Float32Array;

  constructor(taps: Taps) {
    this.taps = taps;
    const { inputCount, channelCount } = taps;
    this.statistics = new Float32Array(2 * BAND_WIDTH * inputCount * (inputCount + channelCount));
    this.filter = new Float32Array(2 * BAND_WIDTH * inputCount * channelCount);
  }

  get isSettled(): boolean {
    return this.seconds > SETTLED_SECONDS;
  }

  /** What a filter fitted to so few frames loses by chance. */
  get handicap(): number {
    const { inputCount } = this.taps;
    return Math.log(1 + inputCount / (this.seconds / LEARNING_HOP_SECONDS + inputCount));
  }

  /** The reverberation in each frame whose taps are given. */
  predict(v: Vectors, band: Vector, tapIndices: Vector): Vector {
    const inputs = v.gatherRows(band, this.taps.frameLength, tapIndices);
    return v.adjointProduct(v.load(this.filter), inputs, this.taps.inputCount, BAND_WIDTH);
  }

  /** `isNew` is false on a second pass, whose benefit would flatter the filter. */
  learn(v: Vectors, band: Vector, lesson: Lesson, isNew: boolean): void {
    const { frameLength, inputCount, channelCount } = this.taps;
    const frames = v.gatherRows(band, frameLength, lesson.frames);
    const power = (x: Vector) => v.affine(v.matrixProduct(v.mul(x, x), lesson.channelSum, frameLength), 1, TINY);
    const input = power(frames);
    const error = power(v.sub(frames, this.predict(v, band, lesson.taps)));
    if (isNew && this.seconds > LEAST_JUDGED_SECONDS) this.judge(v, input, error, lesson);

    const talker = talkerPower(v, input, error);
    const stacked = v.gatherRows(band, frameLength, lesson.tapsAndFrames);
    const weighted = v.scaleBins(stacked, v.div(lesson.usable, v.sqrt(talker)), BAND_WIDTH);
    const size = inputCount + channelCount;
    const added = v.columns(
      v.outerProducts(weighted, size, BAND_WIDTH),
      2 * BAND_WIDTH * size,
      0,
      2 * BAND_WIDTH * inputCount,
    );
    const kept = smoothingFactor(ROOM_MEMORY_SECONDS, lesson.seconds);
    this.seconds = kept * this.seconds + lesson.seconds;
    this.solve(v, v.mix(v.load(this.statistics), kept, added, 1));
  }

  /** Stops using a channel and predicting it. The filter is cleared until the next lesson, since its taps balance each other. */
  forget(channel: number): void {
    const { inputCount, channelCount } = this.taps;
    forgetChannel(this.statistics, inputCount, BAND_WIDTH, channel, channelCount);
    this.filter.fill(0);
  }

  private judge(v: Vectors, input: Vector, error: Vector, { usable, seconds }: Lesson): void {
    const count = v.sum(usable);
    const mean = (x: Vector) => v.dot(x, usable) / count;
    const dynamics = Math.log(mean(input)) - mean(v.log(input));
    const benefit = mean(v.log(v.div(input, error))) + this.handicap - SELF_PREDICTION * dynamics;
    // An early verdict is mostly handicap, and counts little.
    const weight = seconds * Math.min(1, this.seconds / BENEFIT_MEMORY_SECONDS);
    this.benefitWeight = smoothingFactor(BENEFIT_MEMORY_SECONDS, seconds) * this.benefitWeight + weight;
    this.benefit += ((benefit - this.benefit) * weight) / this.benefitWeight;
  }

  private solve(v: Vectors, statistics: Vector): void {
    const { inputCount } = this.taps;
    const loading = LOADING + EARLY_LOADING / this.seconds ** 2;
    const factor = v.cholesky(statistics, inputCount, BAND_WIDTH, loading, v.fill(BAND_WIDTH, ABSOLUTE_LOADING));
    const correlation = v.slice(statistics, this.statistics.length - this.filter.length, this.filter.length);
    v.store(this.statistics, statistics);
    v.store(this.filter, v.choleskySolve(factor, correlation, inputCount, BAND_WIDTH));
  }
}

/** From a row for each frame of the input's power and of the prediction error's. */
function talkerPower(v: Vectors, input: Vector, error: Vector): Vector {
  const length = v.length(input);
  const own = v.affine(v.mix(v.min(input, error), 1, input, INPUT_SHARE), 1, (MEAN_SHARE * v.sum(input)) / length);
  return v.mix(own, 1, v.add(v.slice(own, -BAND_WIDTH, length), v.slice(own, BAND_WIDTH, length)), NEIGHBOUR_SHARE);
}
