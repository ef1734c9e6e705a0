import { Kept, type Vector, type Vectors } from '../kernels/vectors.ts';
import type { QuantisedMatrix, Weights } from './weights.ts';

/** A layer's size. With several columns, inputs and outputs are matrices with a row for each, and all columns share the weights. */
export interface LayerShape {
  inputs: number;
  units: number;
  /** 1, or a multiple of 8. */
  columns?: number;
}

export interface LinearOptions extends LayerShape {
  rectified?: boolean;
  /** Where each input's row begins, if they do not simply follow each other. */
  starts?: number[];
  /** A further bias for each unit and column. */
  offsets?: Float32Array;
  /** Ends the names `weight` and `bias`. */
  suffix?: string;
}

/** How many units the kernels take at a time. */
const TILE = { oneColumn: 24, columns: 4 };

/** W x + b. Layers hold no state, so all streams share them. */
export class Linear {
  private readonly integers: Kept;
  private readonly scales: Kept;
  private readonly biases: Kept;
  private readonly starts?: Kept;
  private readonly floor: number;
  private readonly outputCount: number;

  constructor(weights: Weights, options: LinearOptions) {
    const { inputs, units, columns = 1, offsets, suffix = '' } = options;
    const matrix = weights.matrix(`weight${suffix}`, units, inputs);
    const biases = weights.floats(`bias${suffix}`, units);
    const tile = columns > 1 ? TILE.columns : TILE.oneColumn;
    const paddedUnits = tile * Math.ceil(units / tile);
    this.integers = new Kept(tiled(matrix, paddedUnits, tile));
    this.scales = new Kept(new Float32Array(paddedUnits).map((_, unit) => matrix.scales[unit] ?? 0));
    this.biases = new Kept(
      new Float32Array(paddedUnits * columns).map(
        (_, at) => (biases[Math.floor(at / columns)] ?? 0) + (offsets?.[at] ?? 0),
      ),
    );
    if (columns > 1)
      this.starts = new Kept(options.starts ?? Array.from({ length: inputs }, (_, row) => row * columns));
    this.floor = options.rectified ? 0 : Number.NEGATIVE_INFINITY;
    this.outputCount = units * columns;
  }

  apply(v: Vectors, x: Vector): Vector {
    const [integers, scales, biases] = [v.recall(this.integers), v.recall(this.scales), v.recall(this.biases)];
    const outputs = this.starts
      ? v.layer(x, v.recall(this.starts), integers, scales, biases, this.floor)
      : v.dense(x, integers, scales, biases, this.floor);
    return this.biases.length > this.outputCount ? v.slice(outputs, 0, this.outputCount) : outputs;
  }
}

/** A gated recurrent unit (Cho et al. 2014), in PyTorch's form. */
export class Gru {
  private readonly fromInput: Linear;
  private readonly fromState: Linear;

  constructor(weights: Weights, { inputs, units, columns = 1 }: LayerShape) {
    this.fromInput = new Linear(weights, { inputs, units: 3 * units, columns, suffix: '_ih_l0' });
    this.fromState = new Linear(weights, { inputs: units, units: 3 * units, columns, suffix: '_hh_l0' });
  }

  /** Moves `state` on by one frame, and returns it. */
  step(v: Vectors, x: Vector, state: Kept): Vector {
    const last = v.recall(state);
    const next = v.gatedUpdate(this.fromInput.apply(v, x), this.fromState.apply(v, last), last);
    v.keep(state, next);
    return next;
  }
}

/** In the kernels' order: for each tile of units, for each two inputs, each unit's two weights. */
function tiled({ integers, scales }: QuantisedMatrix, paddedUnits: number, tile: number): Float32Array {
  const inputs = integers.length / scales.length;
  const pairCount = Math.ceil(inputs / 2);
  const ordered = new Int16Array(2 * pairCount * paddedUnits);
  for (let unit = 0; unit < scales.length; unit++) {
    const first = 2 * ((unit - (unit % tile)) * pairCount + (unit % tile));
    for (let input = 0; input < inputs; input++) {
      ordered[first + (input & ~1) * tile + (input & 1)] = integers[unit * inputs + input];
    }
  }
  return new Float32Array(ordered.buffer);
}
