import { EigenvalueDecomposition, Matrix } from 'ml-matrix';
import { Network } from '../src/dsp/network.ts';
import type { Random } from '../src/dsp/random.ts';
import { type Vector, type Vectors, vectors } from '../src/kernels/vectors.ts';
import { copyOf } from './frames.ts';

const WHITENING_DRAWS = 1000;

/** The positions that read a matrix column by column. */
function transposing(rowCount: number, columnCount: number): Float32Array {
  return new Float32Array(rowCount * columnCount).map(
    (_, index) => (index % rowCount) * columnCount + Math.floor(index / rowCount),
  );
}

/** Fits a network by back-propagation and Adam (Kingma and Ba 2015). */
export class Learner {
  readonly network: Network;
  private readonly gradients: Float32Array[];
  private readonly means: Float32Array[];
  private readonly squares: Float32Array[];
  /** For each layer, the positions that read its units column by column. */
  private readonly transpositions: Float32Array[];
  private stepCount = 0;
  private whitening!: Float32Array;

  constructor(random: Random, inputStarts: Float32Array, unitCounts: readonly number[], columnCount: number) {
    const sizes = [inputStarts.length, ...unitCounts];
    const layers = sizes.slice(1).map((unitCount, layer) => {
      const weights = random.noise(
        (sizes[layer] + 1) * unitCount,
        (layer < unitCounts.length - 1 ? 1 : 0.2) / Math.sqrt(sizes[layer]),
      );
      return weights.fill(0.2, sizes[layer] * unitCount);
    });
    this.network = new Network(layers, inputStarts, columnCount);
    const zeros = () => layers.map((layer) => new Float32Array(layer.length));
    [this.gradients, this.means, this.squares] = [zeros(), zeros(), zeros()];
    this.transpositions = sizes.slice(1).map((unitCount) => transposing(unitCount, columnCount));
  }

  /** The weights so far. */
  get weights(): Float32Array[] {
    const v = vectors();
    return this.network.layers.map((layer) => copyOf(v, v.recall(layer)));
  }

  /** Adds one example's gradient. `slopeOfLoss` turns the outputs into the loss's derivative by each. */
  accumulate(inputs: Float32Array, slopeOfLoss: (v: Vectors, outputs: Vector) => Vector): void {
    const { layers, starts, columnCount, activations } = this.network;
    const v = vectors();
    let slopes = slopeOfLoss(v, this.network.apply(v, v.load(inputs)));
    for (let layer = layers.length - 1; layer >= 0; layer--) {
      const inputCount = starts[layer].length;
      const unitCount = v.length(slopes) / columnCount;
      const rows = this.rowsOf(v, activations[layer], layer);
      const gradient = v.matrixProduct(rows, v.interpolate(slopes, v.load(this.transpositions[layer])), columnCount);
      v.store(this.gradients[layer], v.add(gradient, v.load(this.gradients[layer])));
      if (layer === 0) break;
      const weights = v.slice(v.recall(layers[layer]), 0, inputCount * unitCount);
      const isActive = v.greater(activations[layer], v.fill(inputCount * columnCount, 0));
      slopes = v.mul(v.matrixProduct(weights, slopes, unitCount), isActive);
    }
  }

  /** A layer's inputs as a matrix, with a row of ones for the biases. */
  private rowsOf(v: Vectors, inputs: Vector, layer: number): Vector {
    const { columnCount } = this.network;
    const starts = v.recall(this.network.starts[layer]);
    const inputCount = v.length(starts);
    const rows = v.fill((inputCount + 1) * columnCount, 1);
    for (let input = 0; input < inputCount; input++) {
      v.place(rows, input * columnCount, v.slice(inputs, v.at(starts, input), columnCount));
    }
    return rows;
  }

  /** Comes before the first step. Neighbouring inputs are much alike, so the first layer learns on axes along which they are not. */
  whiten(drawInputs: () => Float32Array): void {
    const { starts, columnCount, layers } = this.network;
    const size = starts[0].length + 1;
    const transposition = transposing(size, columnCount);
    const moments = new Float32Array(size * size);
    for (let count = 0; count < WHITENING_DRAWS; count++) {
      const v = vectors();
      const rows = this.rowsOf(v, v.load(drawInputs()), 0);
      const products = v.matrixProduct(rows, v.interpolate(rows, v.load(transposition)), columnCount);
      v.store(moments, v.mix(v.load(moments), 1, products, 1 / (WHITENING_DRAWS * columnCount)));
    }
    const { realEigenvalues, eigenvectorMatrix: axes } = new EigenvalueDecomposition(
      Matrix.from1DArray(size, size, moments),
      { assumeSymmetric: true },
    );
    const scales = Matrix.diag(realEigenvalues.map((value) => (value + 0.01) ** -0.5));
    this.whitening = Float32Array.from(axes.mmul(scales).mmul(axes.transpose()).to1DArray());
    const v = vectors();
    v.keep(layers[0], v.matrixProduct(v.load(this.whitening), v.recall(layers[0]), size));
  }

  /** Moves the weights against the gathered gradient. `progress` runs from 0 to 1 and sets the pace. */
  step(peakRate: number, progress: number): void {
    const rate = peakRate * Math.min(1, 30 * progress, 1.4 * (1 - progress)) * Math.sqrt(1 - 0.99 ** ++this.stepCount);
    this.network.layers.forEach((weights, layer) => {
      const v = vectors();
      const turn = (x: Vector) =>
        layer > 0 ? x : v.matrixProduct(v.load(this.whitening), x, this.network.starts[0].length + 1);
      const gradient = turn(v.load(this.gradients[layer]));
      const mean = v.mix(v.load(this.means[layer]), 0.9, v.affine(gradient, 1, 1e-12), 0.1);
      const square = v.mix(v.load(this.squares[layer]), 0.99, v.affine(v.mul(gradient, gradient), 1, 1e-12), 0.01);
      v.store(this.means[layer], mean);
      v.store(this.squares[layer], square);
      v.keep(weights, v.mix(v.recall(weights), 1 - 0.01 * rate, turn(v.div(mean, v.sqrt(square))), -rate));
      this.gradients[layer].fill(0);
    });
  }
}
