import { Kept, type Vector, type Vectors, vectors } from '../kernels/vectors.ts';
import { Network, type Weights } from './network.ts';

/** Steps to a unit. So inputs may reach ±32, and weights ±8. */
const INPUT_STEPS = 2 ** 10;
const WEIGHT_STEPS = 2 ** 12;

/**
 * A fitted network with a quicker first layer, which is most of the work. The inputs from element `quickLength` on seldom
 * change, and are given apart; the others are rounded to 16 bits. That layer's units are a multiple of 3.
 */
export class CoarseNetwork extends Network {
  private readonly quick: Record<'starts' | 'weights', Kept>;
  private readonly slow: Record<'starts' | 'weights' | 'sums', Kept>;

  constructor(weights: Weights, inputStarts: Float32Array, columnCount: number, quickLength: number) {
    super(weights, inputStarts, columnCount);
    const unitCount = weights[0].length / (inputStarts.length + 1);
    const first = Array.from(weights[0]);
    const rowOf = (input: number) => first.slice(input * unitCount, (input + 1) * unitCount);
    const inputs = Array.from(inputStarts, (start, input) => ({ start, row: rowOf(input) }));
    const slow = inputs.filter(({ start }) => start >= quickLength);
    this.slow = {
      starts: new Kept(slow.map(({ start }) => start - quickLength)),
      weights: new Kept([...slow.flatMap(({ row }) => row), ...rowOf(inputs.length)]),
      sums: new Kept(unitCount * columnCount),
    };

    const quick = inputs.filter(({ start }) => start < quickLength);
    if (quick.length % 2 > 0) quick.push({ start: 0, row: new Array(unitCount).fill(0) });
    const paired = quick.flatMap(({ row }, input) =>
      input % 2 > 0 ? [] : row.flatMap((weight, unit) => [weight, quick[input + 1].row[unit]]),
    );
    this.quick = { starts: new Kept(quick.map(({ start }) => start)), weights: new Kept(paired.length / 2) };
    const v = vectors();
    v.keep(this.quick.weights, v.toInt16(v.load(Float32Array.from(paired)), WEIGHT_STEPS));
  }

  /** Comes before the first `apply`, which then takes the quick inputs alone. */
  setSlowInputs(v: Vectors, inputs: Vector): void {
    const { starts, weights, sums } = this.slow;
    v.keep(sums, v.layer(inputs, v.recall(starts), v.recall(weights), this.columnCount, Number.NEGATIVE_INFINITY));
  }

  protected override applyLayer(v: Vectors, layer: number, inputs: Vector): Vector {
    if (layer > 0) return super.applyLayer(v, layer, inputs);
    return v.coarseLayer(
      v.toInt16(inputs, INPUT_STEPS),
      v.recall(this.quick.starts),
      v.recall(this.quick.weights),
      1 / (INPUT_STEPS * WEIGHT_STEPS),
      v.recall(this.slow.sums),
      this.columnCount,
    );
  }
}
