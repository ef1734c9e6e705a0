import { TINY, type Vector, type Vectors } from '../kernels/vectors.ts';

/** A complex matrix for each of `width` bins (a multiple of 4). A complex vector is a matrix of one column. */
export interface Shape {
  readonly rows: number;
  readonly columns: number;
  readonly width: number;
}

/**
 * Such matrices in the arena, for the length of one step. They lie column by column, and an entry is its real parts and
 * then its imaginary ones, so a frame's spectra are a column and a run of frames is a matrix.
 *
 * Real numbers over bins are plain vectors of `width` elements. Several lie end to end, as *rows of bins*.
 */
export class Matrix implements Shape {
  readonly v: Vectors;
  readonly data: Vector;
  readonly rows: number;
  readonly columns: number;
  readonly width: number;

  constructor(v: Vectors, data: Vector, rows: number, width: number) {
    this.v = v;
    this.data = data;
    this.rows = rows;
    this.columns = v.length(data) / (2 * width * rows);
    this.width = width;
    if (!Number.isInteger(this.columns)) {
      throw new RangeError(
        `Expected whole columns of ${rows} rows and ${width} bins, but got ${v.length(data)} floats.`,
      );
    }
  }

  /** A matrix with as many bins, and by default as many rows. */
  with(data: Vector, rows = this.rows): Matrix {
    return new Matrix(this.v, data, rows, this.width);
  }

  /** This × `weight` + other × `otherWeight`. */
  mix(weight: number, other: Matrix, otherWeight: number): Matrix {
    checkShape(other, this);
    return this.with(this.v.mix(this.data, weight, other.data, otherWeight));
  }

  plus(other: Matrix): Matrix {
    return this.mix(1, other, 1);
  }

  minus(other: Matrix): Matrix {
    return this.mix(1, other, -1);
  }

  /** Times a number. */
  times(factor: number): Matrix {
    return this.with(this.v.affine(this.data, factor, 0));
  }

  /** Times real gains: a row of bins for the whole matrix, for each column, or for each entry. */
  scaled(gains: Vector): Matrix {
    return this.with(this.v.scaleBins(this.data, gains, this.width));
  }

  /** Over real divisors, laid out as gains are, which may be 0. */
  over(divisors: Vector): Matrix {
    const { v } = this;
    return this.scaled(v.div(v.fill(v.length(divisors), 1), v.affine(divisors, 1, TINY)));
  }

  /** AᴴB, which for a Hermitian A is AB. */
  adjointTimes(other: Matrix): Matrix {
    checkShape(other, { rows: this.rows, columns: other.columns, width: this.width });
    return this.with(this.v.adjointProduct(this.data, other.data, this.rows, this.width), this.columns);
  }

  /** A z*, for a z of one entry. */
  timesConjugate(z: Matrix): Matrix {
    checkShape(z, { rows: 1, columns: 1, width: this.width });
    return this.with(this.v.adjointProduct(z.data, this.data, 1, this.width));
  }

  /** Σ weight × x xᴴ over the columns x, with a row of bins for each. Without weights, XXᴴ. */
  outerProducts(weights?: Vector): Matrix {
    const { data } = weights === undefined ? this : this.scaled(this.v.sqrt(weights));
    return this.with(this.v.outerProducts(data, this.rows, this.width));
  }

  /** xᴴx for each column x: a row of bins for each. */
  powers(): Vector {
    return this.v.columnNorms(this.data, this.rows, this.width);
  }

  /** Each entry's squared magnitude: a row of bins for each. */
  entryPowers(): Vector {
    return this.v.columnNorms(this.data, 1, this.width);
  }

  /** Each column at length 1. */
  normalised(): Matrix {
    return this.over(this.v.sqrt(this.v.affine(this.powers(), 1, TINY)));
  }

  /** Each entry at magnitude 1, except those whose power is below `floor`. */
  phases(floor = TINY): Matrix {
    return this.over(this.v.sqrt(this.v.affine(this.entryPowers(), 1, floor)));
  }

  /** Each entry's real part: a row of bins for each. */
  real(): Vector {
    return this.v.columns(this.data, 2 * this.width, 0, this.width);
  }

  /** The real part of a square matrix's trace. */
  trace(): Vector {
    const { v, rows, width } = this;
    checkShape(this, { rows, columns: rows, width });
    let sum = v.slice(this.data, 0, width);
    for (let row = 1; row < rows; row++) sum = v.add(sum, v.slice(this.data, 2 * width * (rows + 1) * row, width));
    return sum;
  }

  /** `count` rows from `first` on. */
  row(first: number, count = 1): Matrix {
    const entry = 2 * this.width;
    return this.with(this.v.columns(this.data, entry * this.rows, entry * first, entry * count), count);
  }

  /** `count` columns from `first` on. */
  column(first: number, count = 1): Matrix {
    const length = 2 * this.width * this.rows;
    return this.with(this.v.slice(this.data, first * length, count * length));
  }

  /** `width` bins from `first` on. */
  band(first: number, width: number): Matrix {
    return new Matrix(this.v, this.v.columns(this.data, this.width, first, width), this.rows, width);
  }

  /** With zeros in these rows, and in a square matrix in these columns too. */
  without(indices: readonly number[], isSquare = this.rows === this.columns): Matrix {
    if (indices.length === 0) return this;
    const { v, rows, columns, width } = this;
    const copy = v.slice(this.data, 0, v.length(this.data));
    const zeros = v.fill(2 * width, 0);
    for (let entry = 0; entry < rows * columns; entry++) {
      const isHit = indices.includes(entry % rows) || (isSquare && indices.includes(Math.floor(entry / rows)));
      if (isHit) v.place(copy, 2 * width * entry, zeros);
    }
    return this.with(copy);
  }
}

/** A matrix that lasts from step to step. It starts as zeros. */
export class StoredMatrix implements Shape {
  readonly values: Float32Array;
  readonly rows: number;
  readonly columns: number;
  readonly width: number;

  constructor(rows: number, columns: number, width: number) {
    this.values = new Float32Array(2 * width * rows * columns);
    this.rows = rows;
    this.columns = columns;
    this.width = width;
  }

  static of(matrix: Matrix): StoredMatrix {
    const stored = new StoredMatrix(matrix.rows, matrix.columns, matrix.width);
    stored.store(matrix);
    return stored;
  }

  load(v: Vectors): Matrix {
    return new Matrix(v, v.load(this.values), this.rows, this.width);
  }

  store(matrix: Matrix): void {
    checkShape(matrix, this);
    matrix.v.store(this.values, matrix.data);
  }

  /** A step of a recursive sum: this × `forgetting` + added. */
  accumulate(added: Matrix, forgetting = 1): Matrix {
    const sum = this.load(added.v).mix(forgetting, added, 1);
    this.store(sum);
    return sum;
  }
}

/** The sum of rows of bins. */
export function sumRows(v: Vectors, rows: Vector, width: number): Vector {
  const count = v.length(rows) / width;
  return v.matrixProduct(v.fill(count, 1), rows, count);
}

export function checkShape(given: Shape, expected: Shape): void {
  if (given.rows === expected.rows && given.columns === expected.columns && given.width === expected.width) return;
  const [wanted, got] = [expected, given].map(({ rows, columns, width }) => `${rows} × ${columns} over ${width} bins`);
  throw new RangeError(`Expected a matrix of ${wanted}, but got ${got}.`);
}
