import type { AudioFormat } from './audio-stream.ts';
import { SAMPLE_BYTES, type SampleFormat } from './pcm.ts';
import { EXTENSIBLE, WAV_CODES } from './wav-reader.ts';

/** The largest size that a plain WAV header can state. It also stands for "unknown". */
export const MAX_WAV_BYTES = 0xffffffff;

const GUID_TAIL = [0, 0, 0, 0, 0x10, 0, 0x80, 0, 0, 0xaa, 0, 0x38, 0x9b, 0x71];
const LONG_SIZES_BYTES = 28;
const NEAREST_IN_WAV: Partial<Record<SampleFormat, SampleFormat>> = { int8: 'uint8', int24in32: 'int24' };

/** The format itself if WAV has it, or else one that holds the same values. */
export function wavFormatFor(format: SampleFormat): SampleFormat {
  return NEAREST_IN_WAV[format] ?? format;
}

/**
 * The bytes before a WAV file's samples. `frameCount` is Infinity while unknown. With `mayBeLong`, room is kept for
 * RF64's long sizes (EBU Tech 3306), so that the header is equally long whatever the count turns out to be.
 */
export function wavHeader(format: AudioFormat, frameCount: number, mayBeLong: boolean, software?: string): Uint8Array {
  const dataBytes = frameCount * format.channelCount * SAMPLE_BYTES[format.sampleFormat];
  const description = chunk('fmt ', describe(format));
  if (WAV_CODES[format.sampleFormat] !== 1) description.push(...chunk('fact', size(frameCount)));
  if (software) description.push(...softwareTag(software));
  const riffBytes = 12 + (mayBeLong ? 8 + LONG_SIZES_BYTES : 0) + description.length + 2 * Math.ceil(dataBytes / 2);
  const isLong = mayBeLong && riffBytes > MAX_WAV_BYTES && frameCount < Infinity;
  const room = mayBeLong ? chunk('JUNK', integer(0, LONG_SIZES_BYTES)) : [];
  const longSizes = [...integer(riffBytes, 8), ...integer(dataBytes, 8), ...integer(frameCount, 8), ...integer(0, 4)];
  return Uint8Array.from([
    ...tag(isLong ? 'RF64' : 'RIFF'),
    ...size(riffBytes),
    ...tag('WAVE'),
    ...(isLong ? chunk('ds64', longSizes) : room),
    ...description,
    ...tag('data'),
    ...size(isLong ? Infinity : dataBytes),
  ]);
}

function describe({ sampleRate, channelCount, sampleFormat }: AudioFormat): number[] {
  const code = WAV_CODES[sampleFormat] ?? 1;
  const sampleBytes = SAMPLE_BYTES[sampleFormat];
  const fields = [
    ...integer(channelCount, 2),
    ...integer(sampleRate, 4),
    ...integer(sampleRate * channelCount * sampleBytes, 4),
    ...integer(channelCount * sampleBytes, 2),
    ...integer(8 * sampleBytes, 2),
  ];
  if (code !== 1) return [...integer(code, 2), ...fields, ...integer(0, 2)];
  if (channelCount <= 2) return [...integer(code, 2), ...fields];
  // The channel mask is zero: microphones are not loudspeakers, and no program should mix them as such.
  const extension = [...integer(8 * sampleBytes, 2), ...integer(0, 4), ...integer(code, 2), ...GUID_TAIL];
  return [...integer(EXTENSIBLE, 2), ...fields, ...integer(extension.length, 2), ...extension];
}

/** The text ends with a zero, and is padded to an even length. */
function softwareTag(name: string): number[] {
  return chunk('LIST', [...tag('INFO'), ...chunk('ISFT', tag(name + (name.length % 2 ? '\0' : '\0\0')))]);
}

function chunk(name: string, body: number[]): number[] {
  return [...tag(name), ...size(body.length), ...body];
}

function tag(name: string): number[] {
  return Array.from(name, (letter) => letter.charCodeAt(0));
}

function size(bytes: number): number[] {
  return integer(Math.min(bytes, MAX_WAV_BYTES), 4);
}

function integer(value: number, byteCount: number): number[] {
  return Array.from({ length: byteCount }, (_, place) => Math.floor(value / 256 ** place) % 256);
}
