import { allocateChannels, type Block } from '../dsp/audio.ts';
import { BitReader } from './bit-reader.ts';

const MAX_BLOCK_LENGTH = 2 ** 16;
const SYNC_CODE = 0x7ffc;
/** By their code in a frame's header. The first stands for the stream's own. */
const BIT_DEPTHS = [undefined, 8, 12, NaN, 16, 20, 24, 32];
const [LEFT_SIDE, SIDE_RIGHT, MID_SIDE] = [8, 9, 10];
const FIXED_PREDICTORS = [[], [1], [2, -1], [3, -3, 1], [4, -6, 4, -1]].map((taps) => Float64Array.from(taps));

const CRC_TABLE = Uint16Array.from({ length: 256 }, (_, byte) => {
  let crc = byte << 8;
  for (let bit = 0; bit < 8; bit++) crc = (crc << 1) ^ (crc & 0x8000 ? 0x8005 : 0);
  return crc;
});

/** A frame's samples and its size in bytes; or why there are none. */
export type FrameOutcome = { block: Block; byteCount: number } | 'incomplete' | 'damaged';

/** Decodes FLAC's frames (RFC 9639, section 9). Doubles hold all of its whole numbers exactly, up to 32-bit audio. */
export class FlacFrames {
  private readonly streamBits: number;
  private readonly integers: Float64Array[];
  private readonly channels: Float32Array[];
  private rateCode?: number;

  constructor(channelCount: number, bits: number) {
    this.streamBits = bits;
    this.integers = Array.from({ length: channelCount }, () => new Float64Array(MAX_BLOCK_LENGTH));
    this.channels = allocateChannels(channelCount, MAX_BLOCK_LENGTH);
  }

  /** The frame that these bytes begin with. Its block is overwritten by the next. */
  decode(bytes: Uint8Array): FrameOutcome {
    const reader = new BitReader(bytes);
    const block = this.readFrame(reader);
    const byteCount = Math.ceil(reader.position / 8) + 2;
    if (byteCount > bytes.length) return 'incomplete';
    return block && crc16(bytes, byteCount) === 0 ? { block, byteCount } : 'damaged';
  }

  private readFrame(reader: BitReader): Block | undefined {
    const header = readHeader(reader);
    if (!header) return undefined;
    const { length, rateCode, layout, bits = this.streamBits } = header;
    this.rateCode ??= rateCode;
    const channelCount = layout < LEFT_SIDE ? layout + 1 : 2;
    if (rateCode !== this.rateCode || channelCount !== this.channels.length) return undefined;
    const sideChannel = layout < LEFT_SIDE ? -1 : layout === SIDE_RIGHT ? 0 : 1;
    const integers = this.integers.map((samples) => samples.subarray(0, length));
    if (
      !integers.every((samples, channel) => readSubframe(reader, samples, channel === sideChannel ? bits + 1 : bits))
    ) {
      return undefined;
    }
    if (sideChannel >= 0) restoreStereo(integers[0], integers[1], layout);
    return integers.map((samples, channel) => scaleInto(this.channels[channel], samples, 2 ** (1 - bits)));
  }
}

/** Section 9.1. The header's own check is left to the frame's, which covers it. */
function readHeader(reader: BitReader) {
  if (reader.unsigned(16) >> 1 !== SYNC_CODE) return undefined;
  const [lengthCode, rateCode, layout] = [reader.unsigned(4), reader.unsigned(4), reader.unsigned(4)];
  const bits = BIT_DEPTHS[reader.unsigned(4) >> 1];
  // The frame's number is coded as in UTF-8.
  const numberBytes = Math.clz32(~(reader.unsigned(8) << 24));
  reader.position += 8 * Math.max(0, numberBytes - 1);
  const length = blockLength(lengthCode, reader);
  const rateBytes = rateCode === 12 ? 1 : rateCode > 12 ? 2 : 0;
  reader.position += 8 * (rateBytes + 1);
  return lengthCode === 0 || layout > MID_SIDE || Number.isNaN(bits) ? undefined : { length, rateCode, layout, bits };
}

function blockLength(code: number, reader: BitReader): number {
  if (code === 6 || code === 7) return reader.unsigned(code === 6 ? 8 : 16) + 1;
  return code === 1 ? 192 : code < 6 ? 144 << code : 1 << code;
}

/** Section 9.2. Returns whether it was well formed. */
function readSubframe(reader: BitReader, samples: Float64Array, frameBits: number): boolean {
  const type = reader.unsigned(7);
  const wastedBits = reader.unsigned(1) ? reader.unary() + 1 : 0;
  const bits = frameBits - wastedBits;
  const isFixed = type >= 8 && type <= 12;
  const isLinear = type >= 32 && type < 64;
  const plainCount = isFixed ? type - 8 : isLinear ? type - 31 : type === 1 ? samples.length : 1;
  if (bits < 1 || plainCount > samples.length || !(type <= 1 || isFixed || isLinear)) return false;
  for (let index = 0; index < plainCount; index++) samples[index] = reader.signed(bits);
  if (type === 0) samples.fill(samples[0]);
  if (isFixed || isLinear) {
    const taps = isFixed ? FIXED_PREDICTORS[plainCount] : readPredictor(reader, plainCount);
    if (!readResidual(reader, samples, plainCount)) return false;
    addPrediction(samples, taps);
  }
  if (wastedBits > 0) scaleInto(samples, samples, 2 ** wastedBits);
  return true;
}

/** Section 9.2.6. Dividing the taps by a power of two is exact, so it serves for the shift of their sum. */
function readPredictor(reader: BitReader, order: number): Float64Array {
  const precision = reader.unsigned(4) + 1;
  const step = 2 ** -reader.signed(5);
  return new Float64Array(order).map(() => reader.signed(precision) * step);
}

/** Section 9.2.7. */
function readResidual(reader: BitReader, samples: Float64Array, order: number): boolean {
  const parameterBits = 4 + reader.unsigned(2);
  const partitionLength = samples.length / 2 ** reader.unsigned(4);
  if (parameterBits > 5 || !Number.isInteger(partitionLength) || partitionLength < order) return false;
  for (let start = order, end = partitionLength; end <= samples.length; start = end, end += partitionLength) {
    const parameter = reader.unsigned(parameterBits);
    if (parameter < 2 ** parameterBits - 1) {
      reader.rice(samples, start, end, parameter);
    } else {
      const bits = reader.unsigned(5);
      for (let index = start; index < end; index++) samples[index] = reader.signed(bits);
    }
  }
  return true;
}

/** The newest sample is added last, so that the rest of the sum need not wait for it. */
function addPrediction(samples: Float64Array, taps: Float64Array): void {
  const order = taps.length;
  for (let index = order; index < samples.length; index++) {
    let sum = 0;
    for (let tap = order - 1; tap >= 0; tap--) sum += taps[tap] * samples[index - 1 - tap];
    samples[index] += Math.floor(sum);
  }
}

/** Section 4.2. The mid channel has lost its last bit, which is the side's. */
function restoreStereo(first: Float64Array, second: Float64Array, layout: number): void {
  for (let index = 0; index < first.length; index++) {
    if (layout === SIDE_RIGHT) {
      first[index] += second[index];
    } else {
      if (layout === MID_SIDE) first[index] += Math.ceil(second[index] / 2);
      second[index] = first[index] - second[index];
    }
  }
}

function scaleInto<Target extends Float32Array | Float64Array>(target: Target, samples: Float64Array, factor: number) {
  for (let index = 0; index < samples.length; index++) target[index] = samples[index] * factor;
  return target.subarray(0, samples.length) as Target;
}

function crc16(bytes: Uint8Array, count: number): number {
  let crc = 0;
  for (let index = 0; index < count; index++) crc = ((crc << 8) & 0xffff) ^ CRC_TABLE[(crc >> 8) ^ bytes[index]];
  return crc;
}
