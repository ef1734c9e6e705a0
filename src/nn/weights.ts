/** One array of weights, row by row, in base64: half-precision floats, or else 8-bit integers with a scale for each row. */
export interface StoredTensor {
  shape: number[];
  values: string;
  scales?: string;
}

/** A network's weights by name, as training/export.py writes them. */
export interface StoredWeights {
  format: string;
  version: number;
  tensors: Record<string, StoredTensor>;
}

/** A matrix whose row r is `scales[r]` times its integers. */
export interface QuantisedMatrix {
  integers: Int8Array;
  scales: Float32Array;
}

const floatsOf = (base64: string) => new Float32Array(new Float16Array(Uint8Array.fromBase64(base64).buffer));

/** Hands out the tensors under one prefix, and refuses any whose shape is not the expected one. */
export class Weights {
  private readonly tensors: StoredWeights['tensors'];
  private readonly prefix: string;

  constructor(tensors: StoredWeights['tensors'], prefix = '') {
    this.tensors = tensors;
    this.prefix = prefix;
  }

  /** The weights of one part of the network. */
  of(part: string): Weights {
    return new Weights(this.tensors, `${this.prefix}${part}.`);
  }

  floats(name: string, ...shape: number[]): Float32Array {
    return this.read(name, shape, ({ values }) => floatsOf(values));
  }

  matrix(name: string, rowCount: number, columnCount: number): QuantisedMatrix {
    const shape = [rowCount, columnCount];
    return {
      integers: this.read(name, shape, ({ values }) => new Int8Array(Uint8Array.fromBase64(values).buffer)),
      scales: this.read(name, shape, ({ scales = '' }) => floatsOf(scales), rowCount),
    };
  }

  private read<Values extends ArrayLike<number>>(
    name: string,
    shape: number[],
    decode: (tensor: StoredTensor) => Values,
    length = shape.reduce((product, size) => product * size),
  ): Values {
    const tensor: StoredTensor | undefined = this.tensors[this.prefix + name];
    const values = `${tensor?.shape}` === `${shape}` ? decode(tensor) : undefined;
    if (values?.length === length) return values;
    const found = values ? 'they are damaged' : `got ${tensor?.shape?.join(' × ') ?? 'none'}`;
    throw new RangeError(`Expected the weights ${this.prefix}${name} to be ${shape.join(' × ')}, but ${found}.`);
  }
}
