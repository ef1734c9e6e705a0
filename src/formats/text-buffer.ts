const ZERO = 48;
const POINT = 46;
const MINUS = 45;
const POWERS_OF_TEN = [1, 10, 100, 1000, 10_000, 100_000, 1_000_000];
const NUMBER_BYTES = 32;

/** Builds UTF-8 text in bytes. Over a long track, `toFixed` and joining strings would cost more than reading the audio. */
export class TextBuffer {
  private bytes = new Uint8Array(2 ** 14);
  private length = 0;

  /** For punctuation and keywords: every character must be ASCII. */
  ascii(text: string): this {
    this.reserve(text.length);
    for (let i = 0; i < text.length; i++) this.bytes[this.length++] = text.charCodeAt(i);
    return this;
  }

  append(bytes: Uint8Array): this {
    this.reserve(bytes.length);
    this.bytes.set(bytes, this.length);
    this.length += bytes.length;
    return this;
  }

  /** A number with one to six decimals. */
  fixed(value: number, decimals: number): this {
    const scaled = Math.abs(value) * POWERS_OF_TEN[decimals] + 0.5;
    if (!(scaled < 2 ** 30)) return this.ascii(value.toFixed(decimals));
    this.reserve(NUMBER_BYTES);
    const { bytes } = this;
    let rest = scaled | 0;
    if (value < 0 && rest > 0) bytes[this.length++] = MINUS;
    let point = this.length + 1;
    for (let limit = 10 * POWERS_OF_TEN[decimals]; rest >= limit; limit *= 10) point++;
    for (let at = point + decimals; at >= this.length; at--) {
      if (at === point) at--;
      const higher = (rest / 10) | 0;
      bytes[at] = ZERO + rest - 10 * higher;
      rest = higher;
    }
    bytes[point] = POINT;
    this.length = decimals > 0 ? point + decimals + 1 : point;
    return this;
  }

  /** Empties the buffer. What it held is overwritten by the next addition. */
  take(): Uint8Array {
    const text = this.bytes.subarray(0, this.length);
    this.length = 0;
    return text;
  }

  private reserve(count: number): void {
    if (this.length + count <= this.bytes.length) return;
    const larger = new Uint8Array(2 * (this.length + count));
    larger.set(this.bytes);
    this.bytes = larger;
  }
}
