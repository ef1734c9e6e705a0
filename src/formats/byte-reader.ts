/** Reads a stream of chunks in pieces of any size. What it returns is borrowed until its next call. */
export class ByteReader {
  private readonly chunks: AsyncIterator<Uint8Array>;
  /** How many bytes have been taken. */
  position = 0;
  private buffer = new Uint8Array(0);
  private start = 0;
  private end = 0;

  constructor(chunks: AsyncIterator<Uint8Array>) {
    this.chunks = chunks;
  }

  /** The next `count` bytes, or fewer at the end of the stream, without moving on. */
  async peek(count: number): Promise<Uint8Array> {
    await this.fill(count);
    return this.buffer.subarray(this.start, Math.min(this.end, this.start + count));
  }

  /** The next `count` bytes, or fewer at the end of the stream. */
  async take(count: number): Promise<Uint8Array> {
    await this.fill(count);
    return this.advance(Math.min(count, this.end - this.start));
  }

  /** As many whole units as have arrived, up to `limit` bytes. It waits for one, and is empty when none is left. */
  async takeUnits(unitBytes: number, limit: number): Promise<Uint8Array> {
    if (limit >= unitBytes) await this.fill(unitBytes);
    const count = Math.min(limit, this.end - this.start);
    return this.advance(count - (count % unitBytes));
  }

  async skip(count: number): Promise<void> {
    const target = this.position + count;
    while ((await this.takeUnits(1, target - this.position)).length > 0);
  }

  private advance(count: number): Uint8Array {
    this.position += count;
    this.start += count;
    return this.buffer.subarray(this.start - count, this.start);
  }

  private async fill(count: number): Promise<void> {
    while (this.end - this.start < count) {
      const { done, value: chunk } = await this.chunks.next();
      if (done) return;
      const kept = this.buffer.subarray(this.start, this.end);
      this.start = 0;
      this.end = kept.length + chunk.length;
      if (this.buffer.length < this.end) this.buffer = new Uint8Array(2 * this.end);
      this.buffer.set(kept);
      this.buffer.set(chunk, kept.length);
    }
  }
}

export function dataView(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** The four characters that name a file's kind or one of its chunks. */
export function tagAt(bytes: Uint8Array, offset: number): string {
  return String.fromCharCode(...bytes.subarray(offset, offset + 4));
}
