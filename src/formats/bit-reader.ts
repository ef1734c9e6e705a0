/** Reads numbers that are packed without regard to bytes, highest bit first. Past the end it reads zeros. */
export class BitReader {
  private readonly bytes: Uint8Array;
  /** How many bits have been read. */
  position = 0;

  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
  }

  get isPastEnd(): boolean {
    return this.position > 8 * this.bytes.length;
  }

  unsigned(count: number): number {
    if (count > WINDOW_BITS) return this.unsigned(count - 16) * 2 ** 16 + this.unsigned(16);
    const value = count === 0 ? 0 : windowAt(this.bytes, this.position) >>> (32 - count);
    this.position += count;
    return value;
  }

  /** In two's complement. */
  signed(count: number): number {
    if (count > WINDOW_BITS) return this.signed(count - 16) * 2 ** 16 + this.unsigned(16);
    const value = count === 0 ? 0 : windowAt(this.bytes, this.position) >> (32 - count);
    this.position += count;
    return value;
  }

  /** Counts the zeros before the next one. */
  unary(): number {
    const start = this.position;
    while (windowAt(this.bytes, this.position) === 0 && !this.isPastEnd) this.position += WINDOW_BITS;
    this.position += Math.clz32(windowAt(this.bytes, this.position)) + 1;
    return this.position - start - 1;
  }

  /** Fills a stretch with Rice codes: a unary high part and `lowBits` more, with the sign in the last bit. */
  rice(target: Float64Array, start: number, end: number, lowBits: number): void {
    const { bytes } = this;
    let { position } = this;
    for (let index = start; index < end; index++) {
      const window = windowAt(bytes, position);
      const zeros = Math.clz32(window);
      const length = zeros + 1 + lowBits;
      let folded: number;
      if (length <= WINDOW_BITS) {
        folded = (window >>> (32 - length)) + ((zeros - 1) << lowBits);
        position += length;
      } else {
        this.position = position;
        folded = (this.unary() << lowBits) | this.unsigned(lowBits);
        position = this.position;
      }
      target[index] = (folded >>> 1) ^ -(folded & 1);
    }
    this.position = position;
  }
}

/** Four bytes hold at least this many bits from any position on. */
const WINDOW_BITS = 25;

function windowAt(bytes: Uint8Array, position: number): number {
  const at = position >> 3;
  return ((bytes[at] << 24) | (bytes[at + 1] << 16) | (bytes[at + 2] << 8) | bytes[at + 3]) << (position & 7);
}
