import { Kept, type Vector, type Vectors } from '../kernels/vectors.ts';

/** A small perceptron. Each layer has a row of weights for every input, then a row of biases. All but the last are rectified. */
export type Weights = readonly ArrayLike<number>[];

export const toLayers = (weights: Weights): Kept[] => weights.map((layer) => new Kept(layer));

/** Applies one perceptron to many columns of inputs at once. */
export class Network {
  readonly columnCount: number;
  readonly layers: Kept[];
  /** Where each layer finds its inputs. */
  readonly starts: Kept[];
  /** The rows of inputs that each layer was last given. */
  readonly activations: Vector[] = [];

  /** Input k of column i is element `inputStarts[k] + i`. The columns are a multiple of 8. */
  constructor(weights: Weights, inputStarts: Float32Array, columnCount: number) {
    this.columnCount = columnCount;
    this.layers = toLayers(weights);
    this.starts = [new Kept(inputStarts)];
    for (let layer = 0; layer < weights.length - 1; layer++) {
      const unitCount = weights[layer].length / (this.starts[layer].length + 1);
      this.starts.push(new Kept(Array.from({ length: unitCount }, (_, unit) => unit * columnCount)));
    }
  }

  /** A row for each unit of the last layer. */
  apply(v: Vectors, inputs: Vector): Vector {
    let rows = inputs;
    for (let layer = 0; layer < this.layers.length; layer++) {
      this.activations[layer] = rows;
      rows = this.applyLayer(v, layer, rows);
    }
    return rows;
  }

  protected applyLayer(v: Vectors, layer: number, inputs: Vector): Vector {
    const floor = floorOf(this.layers, layer);
    return v.layer(inputs, v.recall(this.starts[layer]), v.recall(this.layers[layer]), this.columnCount, floor);
  }
}

/** The outputs for a single column of inputs. */
export function applyToOne(v: Vectors, layers: readonly Kept[], inputs: Vector): Vector {
  let row = inputs;
  for (let layer = 0; layer < layers.length; layer++) {
    row = v.dense(row, v.recall(layers[layer]), floorOf(layers, layer));
  }
  return row;
}

function floorOf(layers: readonly Kept[], layer: number): number {
  return layer < layers.length - 1 ? 0 : Number.NEGATIVE_INFINITY;
}
