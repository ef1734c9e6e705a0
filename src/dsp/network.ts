import type { Vector, Vectors } from '../kernels/vectors.js';

/** A small perceptron. Each layer has a row of weights for every input, then a row of biases. All but the last are rectified. */
export type Layers = readonly Float32Array[];

export const toLayers = (layers: number[][]): Layers => layers.map((layer) => new Float32Array(layer));

/** Applies one perceptron to many columns of inputs at once. */
export class Network {
  /** Where each layer finds its inputs. */
  readonly starts: Float32Array[];
  /** The rows of inputs that each layer was last given. */
  readonly activations: Vector[] = [];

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

  /** A row for each unit of the last layer. */
  apply(v: Vectors, inputs: Vector): Vector {
    const { layers, starts, activations, columnCount } = this;
    let rows = inputs;
    for (let layer = 0; layer < layers.length; layer++) {
      activations[layer] = rows;
      const floor = layer < layers.length - 1 ? 0 : Number.NEGATIVE_INFINITY;
      rows = v.layer(rows, v.load(starts[layer]), v.load(layers[layer]), columnCount, floor);
    }
    return rows;
  }
}

/** The outputs for a single column of inputs. */
export function applyToOne(v: Vectors, layers: Layers, inputs: Vector): Vector {
  const one = v.fill(1, 1);
  let row = inputs;
  for (let layer = 0; layer < layers.length; layer++) {
    if (layer > 0) row = v.clamp(row, 0, Number.POSITIVE_INFINITY);
    row = v.matrixProduct(v.concat(row, one), v.load(layers[layer]), v.length(row) + 1);
  }
  return row;
}
