import type { Vector, Vectors } from '../kernels/vectors.ts';
import { checkShape, type Matrix, StoredMatrix } from './matrix.ts';

/** Hermitian matrices A = UᴴU, one for each bin, factorised so that they can be solved with. */
export class Cholesky {
  readonly factor: Matrix;

  constructor(factor: Matrix) {
    this.factor = factor;
  }

  /** A⁻¹B */
  solve(right: Matrix): Matrix {
    const { v, data, rows, width } = this.fitting(right);
    return right.with(v.choleskySolve(data, right.data, rows, width));
  }

  /** U⁻ᴴX. Columns whose covariance is A come out white, and their powers are xᴴA⁻¹x. */
  whiten(right: Matrix): Matrix {
    const { v, data, rows, width } = this.fitting(right);
    return right.with(v.forwardSolve(data, right.data, rows, width));
  }

  /** log det A */
  logDeterminant(): Vector {
    const { v, data } = this.factor;
    // The factor's diagonal holds the reciprocals of U's.
    return v.affine(this.factor.with(v.log(v.abs(data))).trace(), -2, 0);
  }

  private fitting(right: Matrix): Matrix {
    checkShape(right, { rows: this.factor.rows, columns: right.columns, width: this.factor.width });
    return this.factor;
  }
}

/**
 * Factorises after diagonal loading: by a share of the diagonal itself, of which single precision needs 1e-4, and by a
 * positive amount for each bin.
 */
export function cholesky(matrix: Matrix, relativeLoading: number, loading: Vector): Cholesky {
  const { v, data, rows, width } = matrix;
  checkShape(matrix, { rows, columns: rows, width });
  return new Cholesky(matrix.with(v.cholesky(data, rows, width, relativeLoading, loading)));
}

/** A factorisation that lasts from step to step. */
export class StoredCholesky {
  private readonly factor: StoredMatrix;

  constructor(size: number, width: number) {
    this.factor = new StoredMatrix(size, size, width);
  }

  load(v: Vectors): Cholesky {
    return new Cholesky(this.factor.load(v));
  }

  store({ factor }: Cholesky): void {
    this.factor.store(factor);
  }
}
