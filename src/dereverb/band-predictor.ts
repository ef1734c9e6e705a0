import { smoothingFactor } from '../dsp/stage.ts';
import { TINY, type Vector, type Vectors, vectors } from '../kernels/vectors.ts';
import { cholesky } from '../linalg/cholesky.ts';
import { Matrix, StoredMatrix } from '../linalg/matrix.ts';
import { PredictionGain } from './prediction-gain.ts';
import { DEREVERBERATION_SETTINGS } from './settings.ts';
import { BAND_WIDTH, type Taps } from './taps.ts';

/** The frames to learn from, which all bands share. */
export interface FrameBlock {
  /** Indices into a run of a band's frames: of each frame, of its taps, and of both. */
  frames: Vector;
  taps: Vector;
  tapsAndFrames: Vector;
  /** A row for each frame: 1 if it is to be learnt from, else 0. */
  usable: Vector;
  seconds: number;
}

/**
 * Weighted prediction error (Nakatani et al. 2010) in a band of four bins. With a frame's taps x̃ and the talker's power λ,
 * R = Σ x̃ x̃ᴴ / λ and P = Σ x̃ xᴴ / λ give the filter G = R⁻¹P, and the reverberation in x is Gᴴx̃.
 */
export class BandPredictor {
  private readonly taps: Taps;
  private readonly newShare: number;
  readonly gain: PredictionGain;
  /** R, and then P. */
  private readonly correlations: StoredMatrix;
  private readonly filter: StoredMatrix;
  /** Of the later taps alone, where the gain is judged by that. */
  private readonly lateFilter?: StoredMatrix;
  private seconds = 0;
  private unsolvedSeconds = 0;

  /** The filter is solved for whenever `newShare` of the correlations is new. */
  constructor(taps: Taps, newShare: number) {
    const { inputCount, channelCount, earlyCount } = taps;
    this.taps = taps;
    this.newShare = newShare;
    this.gain = new PredictionGain(inputCount - earlyCount);
    this.correlations = new StoredMatrix(inputCount, inputCount + channelCount, BAND_WIDTH);
    this.filter = new StoredMatrix(inputCount, channelCount, BAND_WIDTH);
    if (earlyCount > 0) this.lateFilter = new StoredMatrix(inputCount - earlyCount, channelCount, BAND_WIDTH);
  }

  get isSettled(): boolean {
    return this.seconds > DEREVERBERATION_SETTINGS.settledSeconds;
  }

  /** The reverberation in each frame of a run whose taps are given. */
  predict(v: Vectors, run: Vector, tapIndices: Vector): Matrix {
    return this.filter.load(v).adjointTimes(this.gather(v, run, tapIndices, this.taps.inputCount));
  }

  learn(v: Vectors, run: Vector, block: FrameBlock): void {
    const { inputCount, channelCount, earlyCount } = this.taps;
    const frames = this.gather(v, run, block.frames, channelCount);
    const input = v.affine(frames.powers(), 1, TINY);
    const taps = this.gather(v, run, block.taps, inputCount);
    const errorOf = (filter: StoredMatrix, inputs: Matrix) =>
      v.affine(frames.minus(filter.load(v).adjointTimes(inputs)).powers(), 1, TINY);
    const error = errorOf(this.filter, taps);
    const lateError = this.lateFilter && errorOf(this.lateFilter, taps.row(earlyCount, this.lateFilter.rows));
    this.gain.measure(v, input, lateError ?? error, block.usable, block.seconds);
    const stacked = this.gather(v, run, block.tapsAndFrames, inputCount + channelCount);
    const added = stacked.outerProducts(v.div(block.usable, talkerPower(v, input, error))).row(0, inputCount);
    const forgetting = smoothingFactor(DEREVERBERATION_SETTINGS.memorySeconds, block.seconds);
    const correlations = this.correlations.accumulate(added, forgetting);
    this.seconds = forgetting * this.seconds + block.seconds;
    this.unsolvedSeconds += block.seconds;
    if (this.unsolvedSeconds >= this.newShare * this.seconds) this.solve(correlations);
  }

  /** Stops using a channel and predicting it. The filter is cleared until the next block, since its taps balance each other. */
  forget(channel: number): void {
    const { lags, channelCount } = this.taps;
    const indices = Array.from({ length: lags.length + 1 }, (_, tap) => tap * channelCount + channel);
    this.correlations.store(this.correlations.load(vectors()).without(indices, true));
    this.filter.values.fill(0);
    this.lateFilter?.values.fill(0);
    this.unsolvedSeconds = this.seconds;
  }

  private gather(v: Vectors, run: Vector, indices: Vector, rows: number): Matrix {
    return new Matrix(v, v.gatherRows(run, this.taps.frameLength, indices), rows, BAND_WIDTH);
  }

  private solve(correlations: Matrix): void {
    const { inputCount, channelCount, earlyCount } = this.taps;
    const { relative, early, absolute } = DEREVERBERATION_SETTINGS.loading;
    const loading = correlations.v.fill(BAND_WIDTH, absolute);
    const filterFrom = (first: number) => {
      const rows = first > 0 ? correlations.row(first, inputCount - first) : correlations;
      const factor = cholesky(rows.column(first, inputCount - first), relative + early / this.seconds ** 2, loading);
      return factor.solve(rows.column(inputCount, channelCount));
    };
    this.filter.store(filterFrom(0));
    this.lateFilter?.store(filterFrom(earlyCount));
    this.gain.fittedSeconds = this.seconds;
    this.unsolvedSeconds = 0;
  }
}

/** From a row for each frame of the input's power and of the prediction error's. */
function talkerPower(v: Vectors, input: Vector, error: Vector): Vector {
  const { leastPower, neighbourShare } = DEREVERBERATION_SETTINGS;
  const length = v.length(input);
  const own = v.affine(
    v.mix(v.min(input, error), 1, input, leastPower.input),
    1,
    (leastPower.mean * v.sum(input)) / length,
  );
  return v.mix(own, 1, v.add(v.slice(own, -BAND_WIDTH, length), v.slice(own, BAND_WIDTH, length)), neighbourShare);
}
