import type { Warn } from './audio-stream.ts';
import { type ByteReader, dataView, tagAt } from './byte-reader.ts';

/** Of a chunk's size: WAV's is little-endian, and AIFF's big-endian. */
type ByteOrder = 'little-endian' | 'big-endian';

const ANOTHER_FILE = /^(RIFF|FORM)$/;
const MAX_METADATA_BYTES = 2 ** 24;
const ID3V1_BYTES = 128;

/** A recorder that loses power leaves a size that is too small. Metadata may follow the samples too, and is not audio. */
export async function audioContinues(
  reader: ByteReader,
  dataEnd: number,
  order: ByteOrder,
  warn: Warn,
): Promise<boolean> {
  const unread = dataEnd - reader.position;
  if ((await reader.peek(unread + 8)).length < unread + 8) return false;
  for (const gap of [unread + (dataEnd % 2), unread]) {
    if ((await metadataAhead(reader, gap, order)) === 0) continue;
    await reader.skip(gap);
    await skipMetadata(reader, order, warn);
    return false;
  }
  return true;
}

async function skipMetadata(reader: ByteReader, order: ByteOrder, warn: Warn): Promise<void> {
  for (;;) {
    if ((await reader.peek(1))[0] === 0) await reader.skip(1);
    const next = await reader.peek(8);
    if (next.length < 8 || next.every((byte) => byte === 0)) return;
    const size = ANOTHER_FILE.test(tagAt(next, 0)) ? 0 : await metadataAhead(reader, 0, order);
    if (size === 0) return warn('More data follows the end of the file, and was left out; give each file by itself.');
    await reader.skip(size);
  }
}

/** The length of the chunk or tag that starts `gap` bytes on, or 0 if those bytes look like samples. */
export async function metadataAhead(reader: ByteReader, gap: number, order: ByteOrder): Promise<number> {
  const header = (await reader.peek(gap + 8)).subarray(gap);
  if (header.length < 8) return 0;
  const [tag, size] = [tagAt(header, 0), dataView(header).getUint32(4, order === 'little-endian')];
  if (ANOTHER_FILE.test(tag) || tag === 'APET' || (tag.startsWith('ID3') && header[4] === 0)) return Infinity;
  if (tag.startsWith('TAG') && (await reader.peek(gap + ID3V1_BYTES + 1)).length === gap + ID3V1_BYTES) return Infinity;
  return /^[\w ()]{4}$/.test(tag) && size < MAX_METADATA_BYTES ? 8 + size : 0;
}
