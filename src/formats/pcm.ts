import type { Block } from '../dsp/audio.ts';
import { vectors } from '../kernels/vectors.ts';
import { dataView } from './byte-reader.ts';

/** The size of one sample in each format. `int24in32` is ALSA's S24_LE, whose fourth byte means nothing. */
export const SAMPLE_BYTES = {
  uint8: 1,
  int8: 1,
  int16: 2,
  int24: 3,
  int24in32: 4,
  int32: 4,
  float32: 4,
  float64: 8,
  alaw: 1,
  mulaw: 1,
} as const;

/** How a file stores its samples. */
export type SampleFormat = keyof typeof SAMPLE_BYTES;

const DECODING_KERNELS = {
  int16: 'fromInt16',
  int24: 'fromInt24',
  int24in32: 'fromInt32',
  int32: 'fromInt32',
  float32: 'strided',
} as const;

/** What each byte stands for in the one-byte formats; the two laws are those of ITU-T G.711. */
const BYTE_VALUES = {
  uint8: (byte: number) => byte / 128 - 1,
  int8: (byte: number) => ((byte << 24) >> 24) / 128,
  alaw(byte: number) {
    const code = byte ^ 0x55;
    const segment = (code >> 4) & 7;
    const step = ((code & 15) << 4) + 8;
    return (segment === 0 ? step : (step + 256) << (segment - 1)) / (code & 128 ? 32768 : -32768);
  },
  mulaw(byte: number) {
    const code = ~byte;
    return (((((code & 15) << 3) + 132) << ((code >> 4) & 7)) - 132) / (code & 128 ? -32768 : 32768);
  },
};

export function isFloat(format: SampleFormat): boolean {
  return format === 'float32' || format === 'float64';
}

function isOneByte(format: SampleFormat): format is keyof typeof BYTE_VALUES {
  return SAMPLE_BYTES[format] === 1;
}

/** Fills the channels of `target` from interleaved little-endian samples. */
export function decodePcm(target: Block, bytes: Uint8Array, format: SampleFormat): void {
  const stride = target.length;
  if (format === 'float64' || isOneByte(format)) {
    const values = format === 'float64' ? new Float64Array(bytes.slice().buffer) : expand(bytes, BYTE_VALUES[format]);
    target.forEach((samples, channel) => {
      for (let i = 0; i < samples.length; i++) samples[i] = values[channel + i * stride];
    });
    return;
  }
  const v = vectors();
  const loaded = v.loadBytes(format === 'int24in32' ? raisedByOneByte(bytes) : bytes);
  target.forEach((samples, channel) => {
    v.store(samples, v[DECODING_KERNELS[format]](loaded, channel, stride, samples.length));
  });
}

function raisedByOneByte(bytes: Uint8Array): Uint8Array {
  return new Uint8Array(new Int32Array(bytes.slice().buffer).map((sample) => sample << 8).buffer);
}

function expand(bytes: Uint8Array, valueFor: (byte: number) => number): Float32Array {
  const values = new Float32Array(bytes.length);
  for (let i = 0; i < bytes.length; i++) values[i] = valueFor(bytes[i]);
  return values;
}

/** Turns big-endian samples into little-endian ones, in place. */
export function swapByteOrder(bytes: Uint8Array, format: SampleFormat): void {
  const size = SAMPLE_BYTES[format];
  for (let start = 0; start < bytes.length; start += size) {
    for (let low = start, high = start + size - 1; low < high; low++, high--) {
      const byte = bytes[low];
      bytes[low] = bytes[high];
      bytes[high] = byte;
    }
  }
}

export function interleave(block: Block): Float32Array {
  if (block.length === 1) return block[0];
  const values = new Float32Array(block.length * block[0].length);
  block.forEach((samples, channel) => {
    for (let i = 0; i < samples.length; i++) values[channel + i * block.length] = samples[i];
  });
  return values;
}

/**
 * Little-endian samples. Integer formats round to the nearest step and stop at full scale.
 * @param room Where the result may be put: from the start of its buffer, with a byte more than the samples need.
 */
export function encodePcm(values: Float32Array, format: SampleFormat, room?: Uint8Array): Uint8Array {
  if (isOneByte(format)) return compress(values, BYTE_VALUES[format]);
  const size = SAMPLE_BYTES[format];
  // One spare byte lets the last 24-bit sample be stored as four.
  const bytes = room ?? new Uint8Array(values.length * size + 1);
  const samples = bytes.subarray(0, values.length * size);
  if (isFloat(format)) {
    new (format === 'float32' ? Float32Array : Float64Array)(bytes.buffer as ArrayBuffer, 0, values.length).set(values);
    return samples;
  }
  if (format === 'int16') {
    const v = vectors();
    v.storeBytes(samples, v.toInt16(v.load(values), 2 ** 15));
    return samples;
  }
  const view = dataView(bytes);
  const fullScale = 2 ** (format === 'int32' ? 31 : 23);
  for (let i = 0; i < values.length; i++) {
    const rounded = Math.floor(values[i] * fullScale + 0.5);
    view.setInt32(i * size, Math.max(-fullScale, Math.min(fullScale - 1, rounded)), true);
  }
  return samples;
}

/** Finds each value's nearest code by bisection. */
function compress(values: Float32Array, valueFor: (byte: number) => number): Uint8Array {
  const codes = Array.from({ length: 256 }, (_, byte) => byte).sort((a, b) => valueFor(a) - valueFor(b));
  const lowerEdges = codes.map((code, rank) => (valueFor(code) + valueFor(codes[Math.max(0, rank - 1)])) / 2);
  const bytes = new Uint8Array(values.length);
  for (let i = 0; i < values.length; i++) {
    let rank = 0;
    for (let step = 128; step > 0; step >>= 1) if (values[i] >= lowerEdges[rank + step]) rank += step;
    bytes[i] = codes[rank];
  }
  return bytes;
}
