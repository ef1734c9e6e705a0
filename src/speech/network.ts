import { Kept, type Vector, type Vectors } from '../kernels/vectors.ts';
import { Gru, Linear } from '../nn/layers.ts';
import { type StoredWeights, Weights } from '../nn/weights.ts';
import { BANDS_PER_TOKEN, CHANNELS, CONTEXT, Decoder, FullBand, SubBand, TOKENS } from './blocks.ts';
import type { SpeechFrame } from './frame.ts';
import { BAND_COUNT, bandPosition, comb, PITCH_COUNT, SETTINGS, stepHz } from './grid.ts';
import { PitchHead, softmax } from './pitch-head.ts';
import { AXIS_LENGTH, BAND_VIEW_COUNT, LOWEST_STEP, type Views } from './views.ts';

const FORMAT = { format: 'rahmonic-speech-model', version: 1 };
const UNITS = { light: 24, forwards: 128, backwards: 96 };
/** The lowest bands are single bins, which can show a comb. */
const COMB_BANDS = SETTINGS.bandEdges.findIndex((edge, band) => edge > band) - 1;

/** A frame on its way through the network. */
export interface Activations {
  readonly frame: SpeechFrame;
  readonly views: Views;
  readonly encoded: Float32Array;
  readonly tokens: Float32Array;
  /** The forward state, and then the backward one. */
  readonly states: Float32Array;
  /** For each step of the logarithmic axis, how far it tells of the pitch. */
  readonly emphasis: Float32Array;
}

export function allocateActivations(frame: SpeechFrame, views: Views): Activations {
  const [encoded, tokens] = [new Float32Array(CHANNELS * TOKENS), new Float32Array(CHANNELS * TOKENS)];
  const states = new Float32Array(UNITS.forwards + UNITS.backwards);
  return { frame, views, encoded, tokens, states, emphasis: new Float32Array(AXIS_LENGTH) };
}

/** What one stream's network remembers, by the pass that it belongs to. */
export function allocateMemory() {
  const subBand = () => new Kept(CHANNELS * TOKENS);
  return {
    light: { outline: new Kept(UNITS.light), earlier: new Kept(AXIS_LENGTH) },
    forward: {
      first: subBand(),
      fullBand: new Kept(UNITS.forwards),
      second: subBand(),
      earlier: new Kept(AXIS_LENGTH),
    },
    backward: { fullBand: new Kept(UNITS.backwards), third: subBand() },
  };
}
export type Memory = ReturnType<typeof allocateMemory>;

const networks = new WeakMap<StoredWeights, SpeechNetwork>();

/** The speech model's fitted layers, which training/network.py repeats. A frame takes the passes in this order. */
export class SpeechNetwork {
  private readonly outlineEdges = new Kept(
    Array.from({ length: 2 * TOKENS + 1 }, (_, token) => token * BANDS_PER_TOKEN),
  );
  private readonly axisBands = new Kept(
    Array.from({ length: AXIS_LENGTH }, (_, at) => bandPosition(stepHz(at + LOWEST_STEP))),
  );
  private readonly combs = new Kept(
    new Float32Array(PITCH_COUNT * COMB_BANDS).map((_, at) =>
      comb(((at % COMB_BANDS) * SETTINGS.binHz) / stepHz(Math.floor(at / COMB_BANDS))),
    ),
  );
  private readonly lightGru: Gru;
  private readonly lightHead: PitchHead;
  private readonly encoder: Linear;
  private readonly first: SubBand;
  private readonly forwards: FullBand;
  private readonly second: SubBand;
  private readonly live: Decoder;
  private readonly backwards: FullBand;
  private readonly third: SubBand;
  private readonly offline: Decoder;
  private readonly head: PitchHead;

  /** All streams with the same weights share one network. */
  static of(stored: StoredWeights): SpeechNetwork {
    if (stored?.format !== FORMAT.format || stored.version !== FORMAT.version || !stored.tensors) {
      throw new RangeError(
        `Expected a model of the format ${FORMAT.format} ${FORMAT.version}, but got ${stored?.format} ${stored?.version}; write it with this release's training/export.py.`,
      );
    }
    const network = networks.get(stored) ?? new SpeechNetwork(new Weights(stored.tensors));
    networks.set(stored, network);
    return network;
  }

  private constructor(weights: Weights) {
    const offsets = weights.floats('places', CHANNELS, TOKENS);
    const inputs = (BAND_VIEW_COUNT + 1) * BANDS_PER_TOKEN;
    this.lightGru = new Gru(weights.of('light_gru'), { inputs: 2 * TOKENS, units: UNITS.light });
    this.lightHead = new PitchHead(weights.of('light_head'), 8, UNITS.light);
    this.encoder = new Linear(weights.of('encoder'), {
      inputs,
      units: CHANNELS,
      columns: TOKENS,
      offsets,
      rectified: true,
    });
    this.first = new SubBand(weights.of('first'));
    this.forwards = new FullBand(weights.of('forwards'), UNITS.forwards);
    this.second = new SubBand(weights.of('second'));
    this.live = new Decoder(weights.of('live'), UNITS.forwards);
    this.backwards = new FullBand(weights.of('backwards'), UNITS.backwards);
    this.third = new SubBand(weights.of('third'));
    this.offline = new Decoder(weights.of('offline'), UNITS.forwards + UNITS.backwards);
    this.head = new PitchHead(weights.of('head'), 16, CONTEXT);
  }

  /** A first pitch and verdict, at a twentieth of the cost. In a clean recording they are all that a tracker needs. */
  light(v: Vectors, { frame, views }: Activations, memory: Memory['light']): void {
    const outline = v.affine(v.sumsBetween(v.load(views.bands), v.recall(this.outlineEdges)), 1 / BANDS_PER_TOKEN, 0);
    const context = this.lightGru.step(v, outline, memory.outline);
    const contrast = v.load(views.contrast);
    this.lightHead.judge(v, contrast, v.load(views.loudness), v.recall(memory.earlier), context, frame);
    v.keep(memory.earlier, contrast);
    frame.maskLogits.fill(0);
  }

  forward(v: Vectors, activations: Activations, memory: Memory['forward']): void {
    const likelyComb = v.matrixProduct(
      softmax(v, v.load(activations.frame.pitchLogits)),
      v.recall(this.combs),
      PITCH_COUNT,
    );
    const rows = v.concat(v.load(activations.views.bands), v.slice(likelyComb, 0, BAND_COUNT));
    const encoded = this.encoder.apply(v, v.transpose(rows, BANDS_PER_TOKEN));
    const tokens = this.forwards.step(v, this.first.step(v, encoded, memory.first), memory.fullBand);
    v.store(activations.encoded, encoded);
    v.store(activations.tokens, this.second.step(v, tokens, memory.second));
    activations.states.set(v.view(v.recall(memory.fullBand), UNITS.forwards));
  }

  /** Offline, from the latest frame to the earliest. */
  backward(v: Vectors, activations: Activations, memory: Memory['backward']): Vector {
    const tokens = this.third.step(
      v,
      this.backwards.step(v, v.load(activations.tokens), memory.fullBand),
      memory.third,
    );
    activations.states.set(v.view(v.recall(memory.fullBand), UNITS.backwards), UNITS.forwards);
    return tokens;
  }

  /** Fills in the frame's mask: from the `backward` tokens, or live without them. */
  mask(v: Vectors, { frame, encoded, tokens, emphasis }: Activations, backward?: Vector): void {
    const rows = (backward ? this.offline : this.live).rows(v, backward ?? v.load(tokens), v.load(encoded));
    v.store(frame.maskLogits, rows);
    v.store(frame.combWeights, v.slice(rows, BAND_COUNT, BAND_COUNT));
    v.store(
      emphasis,
      v.interpolate(v.logistic(v.slice(rows, 2 * BAND_COUNT, BAND_COUNT), 30), v.recall(this.axisBands)),
    );
  }

  /** Replaces the light pitch and verdict by those of the spectrum without its noise. */
  pitch(v: Vectors, { frame, views, states, emphasis }: Activations, memory: Memory['forward'], isLive: boolean): void {
    const shares = v.load(emphasis);
    const contrast = v.mul(v.load(views.contrast), shares);
    const context = isLive
      ? this.live.context.apply(v, v.slice(v.load(states), 0, UNITS.forwards))
      : this.offline.context.apply(v, v.load(states));
    this.head.judge(v, contrast, v.mul(v.load(views.loudness), shares), v.recall(memory.earlier), context, frame);
    v.keep(memory.earlier, contrast);
  }
}
