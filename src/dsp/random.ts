/** A seeded source of random numbers (a Weyl sequence through the MurmurHash3 finaliser). */
export class Random {
  private state: number;

  constructor(seed: number) {
    this.state = scramble(seed);
  }

  uniform(low = 0, high = 1): number {
    this.state = (this.state + 0x9e3779b9) | 0;
    return low + ((high - low) * ((scramble(this.state) >>> 0) + 0.5)) / 2 ** 32;
  }

  /** Zero mean and unit variance. */
  normal(): number {
    return Math.sqrt(-2 * Math.log(this.uniform())) * Math.cos(2 * Math.PI * this.uniform());
  }

  /** White Gaussian noise. */
  noise(length: number, rms = 1): Float32Array {
    const samples = new Float32Array(length);
    for (let index = 0; index < length; index++) samples[index] = rms * this.normal();
    return samples;
  }

  /** An independent source, so that one part's draws do not shift another's. */
  fork(): Random {
    return new Random(Math.floor(this.uniform(0, 2 ** 32)));
  }
}

function scramble(value: number): number {
  const first = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  const second = Math.imul(first ^ (first >>> 13), 0xc2b2ae35);
  return second ^ (second >>> 16);
}
