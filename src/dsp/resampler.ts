import { Kept, vectors } from '../kernels/vectors.ts';
import { type Audio, allocateChannels, type Block, copyBlock } from './audio.ts';
import { Beginnings } from './beginnings.ts';
import { type Stage, sink } from './stage.ts';

export interface ResamplerOptions {
  channelCount: number;
  fromRate: number;
  toRate: number;
  /** The filter's reach to each side, in samples of the lower rate. Longer is sharper and slower. Default 32. */
  reach?: number;
  /** Where the filter is at −6 dB, as a share of the lower rate's Nyquist frequency. By default little aliases. */
  cutoff?: number;
}

/** Rates with no large common divisor share this many filter phases; the timing error stays under −60 dB. */
const MAX_PHASES = 1024;
const BUFFERED_OUTPUTS = 8192;

/** A windowed-sinc resampler without delay: output sample n stands at time n / toRate exactly. */
export class Resampler implements Stage<Block> {
  private readonly next: Stage<Block>;
  /** Input samples that must follow an output sample's time before it is handed on. */
  readonly latencySamples: number;
  /** Output n stands at input position n × step / unit. */
  private readonly step: number;
  private readonly unit: number;
  private readonly tapCount: number;
  private readonly bank: Kept;
  private readonly inputs: Float32Array[];
  private readonly filledInputs: Beginnings;
  private readonly outputs: Beginnings;
  private filled: number;
  private phase = 0;

  constructor(options: ResamplerOptions, next: Stage<Block>) {
    // By default the transition band ends near the lower rate's Nyquist frequency.
    const { channelCount, fromRate, toRate, reach = 32, cutoff = 1 - 1.5 / reach } = options;
    this.next = next;
    const divisor = greatestCommonDivisor(fromRate, toRate);
    this.step = fromRate / divisor;
    this.unit = toRate / divisor;
    const stretch = Math.max(1, fromRate / toRate);
    this.latencySamples = fromRate === toRate ? 0 : 4 * Math.ceil((reach * stretch) / 4);
    this.tapCount = 2 * this.latencySamples;
    this.bank = new Kept(sincBank(Math.min(this.unit, MAX_PHASES), this.tapCount, cutoff / stretch));
    const inputCount = Math.ceil((BUFFERED_OUTPUTS * fromRate) / toRate);
    this.inputs = allocateChannels(channelCount, this.tapCount + inputCount);
    this.filledInputs = new Beginnings(this.inputs);
    const outputCount = Math.ceil(((inputCount + 1) * toRate) / fromRate) + 1;
    this.outputs = new Beginnings(allocateChannels(channelCount, outputCount));
    this.filled = this.latencySamples - 1;
  }

  push(block: Block): void {
    if (this.step === this.unit) {
      this.next.push(block);
      return;
    }
    for (let taken = 0; taken < block[0].length; ) {
      const count = Math.min(block[0].length - taken, this.inputs[0].length - this.filled);
      copyBlock(this.inputs, this.filled, block, taken, count);
      this.filled += count;
      taken += count;
      this.filter();
    }
  }

  flush(): void {
    if (this.latencySamples > 0) this.push(allocateChannels(this.inputs.length, this.latencySamples));
    this.next.flush();
  }

  reset(): void {
    for (const input of this.inputs) input.fill(0);
    this.filled = this.latencySamples - 1;
    this.phase = 0;
    this.next.reset();
  }

  private filter(): void {
    const { step, unit, tapCount, filled } = this;
    const count = Math.ceil(((filled - tapCount + 1) * unit - this.phase) / step);
    if (count <= 0) return;
    const block = this.outputs.of(count);
    const inputs = this.filledInputs.of(filled);
    const end = this.phase + count * step;
    const used = Math.floor(end / unit);
    const v = vectors();
    const bank = v.recall(this.bank);
    for (let channel = 0; channel < block.length; channel++) {
      const input = v.load(inputs[channel]);
      v.store(block[channel], v.polyphase(input, bank, tapCount, this.phase, step, unit, count));
      v.release(input);
      inputs[channel].copyWithin(0, used);
    }
    this.filled -= used;
    this.phase = end % unit;
    this.next.push(block);
  }
}

/** A whole recording at another rate, in time with the original. */
export function resample({ sampleRate, channels }: Audio, toRate: number): Audio {
  const resampled = allocateChannels(channels.length, Math.ceil((channels[0].length * toRate) / sampleRate));
  let written = 0;
  const collect = sink<Block>((block) => {
    copyBlock(resampled, written, block, 0, block[0].length);
    written += block[0].length;
  });
  const resampler = new Resampler({ channelCount: channels.length, fromRate: sampleRate, toRate }, collect);
  resampler.push(channels);
  resampler.flush();
  return { sampleRate: toRate, channels: resampled };
}

/** Blackman-windowed low-pass filters, one row for each fractional delay. `cutoff` is a share of the Nyquist frequency. */
function sincBank(phaseCount: number, tapCount: number, cutoff: number): Float32Array {
  const bank = new Float32Array(phaseCount * tapCount);
  for (let index = 0; index < bank.length; index++) {
    const offset = (index % tapCount) - (tapCount / 2 - 1) - Math.floor(index / tapCount) / phaseCount;
    const angle = (2 * Math.PI * offset) / tapCount;
    const sinc = offset === 0 ? cutoff : Math.sin(Math.PI * cutoff * offset) / (Math.PI * offset);
    bank[index] = sinc * (0.42 + 0.5 * Math.cos(angle) + 0.08 * Math.cos(2 * angle));
  }
  return bank;
}

export function greatestCommonDivisor(a: number, b: number): number {
  return b === 0 ? a : greatestCommonDivisor(b, a % b);
}
