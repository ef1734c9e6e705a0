import type { Vector, Vectors } from '../../kernels/vectors.js';

/**
 * A small perceptron. Each layer has a row of weights for every input and then a row of biases. All layers but the last
 * are rectified, and the last has one unit.
 */
export type Layers = readonly Float32Array[];

/** Applies one perceptron to many columns of inputs at once. */
export class Network {
  /** Where each layer finds its inputs. */
  readonly starts: Float32Array[];

  /** Input k of column i is element `inputStarts[k] + i`. The columns are a multiple of 8. */
  constructor(
    readonly layers: Layers,
    inputStarts: Float32Array,
    readonly columnCount: number,
  ) {
    this.starts = [inputStarts];
    for (let layer = 0; layer < layers.length - 1; layer++) {
      const unitCount = layers[layer].length / (this.starts[layer].length + 1);
      this.starts.push(new Float32Array(unitCount).map((_, unit) => unit * columnCount));
    }
  }

  /** One output for each column. `activations` receives the rows of each rectified layer. */
  apply(v: Vectors, inputs: Vector, activations?: Vector[]): Vector {
    const last = this.layers.length - 1;
    let rows = inputs;
    for (let layer = 0; layer < last; layer++) {
      rows = v.rectifiedLayer(rows, v.load(this.starts[layer]), v.load(this.layers[layer]), this.columnCount);
      activations?.push(rows);
    }
    const unitCount = this.starts[last].length;
    const weights = v.slice(v.load(this.layers[last]), 0, unitCount);
    return v.affine(v.matrixProduct(weights, rows, unitCount), 1, this.layers[last][unitCount]);
  }
}

/** The output for a single column. */
export function applyToOne(v: Vectors, layers: Layers, inputs: Vector): number {
  const one = v.fill(1, 1);
  let row = v.concat(inputs, one);
  for (let layer = 0; layer < layers.length - 1; layer++) {
    const sums = v.matrixProduct(row, v.load(layers[layer]), v.length(row));
    row = v.concat(v.clamp(sums, 0, Number.POSITIVE_INFINITY), one);
  }
  return v.dot(row, v.load(layers[layers.length - 1]));
}
