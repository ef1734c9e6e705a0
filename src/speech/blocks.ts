// The network's blocks. They work on tokens of four bands each, as a row of tokens for every channel.
import { Kept, type Vector, type Vectors } from '../kernels/vectors.ts';
import { Gru, Linear } from '../nn/layers.ts';
import type { Weights } from '../nn/weights.ts';
import { BAND_COUNT } from './grid.ts';

export const BANDS_PER_TOKEN = 4;
export const TOKENS = BAND_COUNT / BANDS_PER_TOKEN;
export const CHANNELS = 32;
export const CONTEXT = 48;
const HEADS = 4;
const SUMMARY_CHANNELS = 8;

const forEachToken = (inputs: number, units: number) => ({ inputs, units, columns: TOKENS });

/** One recurrent layer over a summary of all tokens. */
export class FullBand {
  private readonly gru: Gru;
  private readonly squeeze: Linear;
  private readonly spread: Linear;
  private readonly widen: Linear;

  constructor(weights: Weights, units: number) {
    this.squeeze = new Linear(weights.of('squeeze'), forEachToken(CHANNELS, SUMMARY_CHANNELS));
    this.gru = new Gru(weights.of('gru'), { inputs: TOKENS * SUMMARY_CHANNELS, units });
    this.spread = new Linear(weights.of('spread'), { inputs: units, units: TOKENS * SUMMARY_CHANNELS });
    this.widen = new Linear(weights.of('widen'), forEachToken(SUMMARY_CHANNELS, CHANNELS));
  }

  step(v: Vectors, tokens: Vector, state: Kept): Vector {
    const summary = this.gru.step(v, this.squeeze.apply(v, tokens), state);
    return v.add(tokens, this.widen.apply(v, this.spread.apply(v, summary)));
  }
}

/** A recurrent layer that all tokens share, then a layer across the tokens for each group of channels. */
export class SubBand {
  private readonly gru: Gru;
  private readonly enter: Linear;
  private readonly across: Kept[];
  private readonly leave: Linear;

  constructor(weights: Weights) {
    const across = weights.floats('across', HEADS, TOKENS, TOKENS);
    this.gru = new Gru(weights.of('gru'), forEachToken(CHANNELS, CHANNELS));
    this.enter = new Linear(weights.of('enter'), { ...forEachToken(CHANNELS, CHANNELS), rectified: true });
    this.across = Array.from(
      { length: HEADS },
      (_, head) => new Kept(across.subarray(head * TOKENS ** 2, (head + 1) * TOKENS ** 2)),
    );
    this.leave = new Linear(weights.of('leave'), forEachToken(CHANNELS, CHANNELS));
  }

  step(v: Vectors, tokens: Vector, state: Kept): Vector {
    const recurred = v.add(tokens, this.gru.step(v, tokens, state));
    const groups = this.enter.apply(v, recurred);
    const length = (CHANNELS / HEADS) * TOKENS;
    for (let head = 0; head < HEADS; head++) {
      const group = v.slice(groups, head * length, length);
      v.place(groups, head * length, v.matrixProduct(group, v.recall(this.across[head]), TOKENS));
    }
    return v.add(recurred, this.leave.apply(v, groups));
  }
}

/** From tokens back to bands, and from the full-band states to the pitch head's context. */
export class Decoder {
  readonly context: Linear;
  private readonly hidden: Linear;
  private readonly bands: Linear;

  constructor(weights: Weights, units: number) {
    this.hidden = new Linear(weights.of('hidden'), { ...forEachToken(2 * CHANNELS, CHANNELS), rectified: true });
    this.bands = new Linear(weights.of('bands'), forEachToken(CHANNELS, 3 * BANDS_PER_TOKEN));
    this.context = new Linear(weights.of('context'), { inputs: units, units: CONTEXT });
  }

  /** Three rows of bands: the mask's log odds, the comb's weight, and the log odds that the band tells of the pitch. */
  rows(v: Vectors, tokens: Vector, encoded: Vector): Vector {
    return v.transpose(this.bands.apply(v, this.hidden.apply(v, v.concat(tokens, encoded))), 3 * TOKENS);
  }
}
