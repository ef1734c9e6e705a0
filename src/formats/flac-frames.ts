import { type ByteReader, tagAt } from './byte-reader.ts';

/** Enough of a frame's header to recognise it. */
const HEADER_BYTES = 4;

/**
 * Cuts FLAC's audio into frames, and stops at one that is cut off or damaged. A frame states no length: it ends where
 * its CRC-16 comes out as zero and another header follows (RFC 9639, section 9). The decoder's own parser is not used,
 * since it passes over damage in silence and loses a very short last frame.
 */
export async function* flacFrames(reader: ByteReader, maxFrameBytes: number): AsyncGenerator<Uint8Array> {
  const table = crcTable();
  for (;;) {
    const bytes = await reader.peek(maxFrameBytes + HEADER_BYTES);
    const length = frameLength(bytes, table, bytes.length <= maxFrameBytes);
    if (length === 0) return;
    yield await reader.take(length);
  }
}

function frameLength(bytes: Uint8Array, table: Uint16Array, reachesEnd: boolean): number {
  if (bytes[0] !== 0xff) return 0;
  let crc = 0;
  for (let end = 1; end <= bytes.length; end++) {
    crc = ((crc << 8) & 0xffff) ^ table[(crc >> 8) ^ bytes[end - 1]];
    if (crc !== 0) continue;
    const isLast = reachesEnd && (end + HEADER_BYTES > bytes.length || tagAt(bytes, end).startsWith('TAG'));
    if (isLast ? bytes[end] !== 0 : startsLikeFirst(bytes, end)) return end;
  }
  return 0;
}

/** The sync code, the sample rate and the bit depth are the same in every header. */
function startsLikeFirst(bytes: Uint8Array, at: number): boolean {
  const differences = (bytes[at + 2] ^ bytes[2]) | (bytes[at + 3] ^ bytes[3]);
  return bytes[at] === 0xff && bytes[at + 1] === bytes[1] && (differences & 15) === 0;
}

function crcTable(): Uint16Array {
  return Uint16Array.from({ length: 256 }, (_, byte) => {
    let crc = byte << 8;
    for (let bit = 0; bit < 8; bit++) crc = (crc << 1) ^ (crc & 0x8000 ? 0x8005 : 0);
    return crc;
  });
}
