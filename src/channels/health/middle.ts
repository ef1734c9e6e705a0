/** The two middle values of a set that is gathered anew for each cell. They are equal when the count is odd. */
export class Middle {
  count = 0;
  private readonly sorted: Float64Array;

  constructor(capacity: number) {
    this.sorted = new Float64Array(capacity);
  }

  get lower(): number {
    return this.sorted[(this.count - 1) >> 1];
  }

  get upper(): number {
    return this.sorted[this.count >> 1];
  }

  /** Takes the values of the channels whose `isMember` is not 0. */
  gather(values: Float64Array, isMember: Uint8Array): this {
    const { sorted } = this;
    this.count = 0;
    for (let channel = 0; channel < values.length; channel++) {
      if (!isMember[channel]) continue;
      let place = this.count++;
      for (; place > 0 && sorted[place - 1] > values[channel]; place--) sorted[place] = sorted[place - 1];
      sorted[place] = values[channel];
    }
    return this;
  }
}
