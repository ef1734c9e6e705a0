import { TINY, type Vector, type Vectors, vectors } from '../kernels/vectors.ts';
import { cholesky, StoredCholesky } from '../linalg/cholesky.ts';
import { type Matrix, StoredMatrix } from '../linalg/matrix.ts';

export const MIXTURE_SETTINGS = {
  /** The classes start near where they end, so few passes are needed. */
  passes: 3,
  /** Of a shape's mean diagonal. It bounds how sure one bin can be. */
  loading: 1e-3,
  /** A class whose prior stays under this throughout a segment is left out there. */
  leastPrior: 0.02,
};

/** A segment's frames, and what is believed of them. The last class is the noise. */
export interface MixtureSegment {
  /** A column for each frame. */
  frames: StoredMatrix;
  /** For each class, its share of each frame. */
  priors: Float32Array[];
  /** For each class that is not left out, its share of each bin: a row of bins for each frame. */
  masks: (Float32Array | undefined)[];
}

/** One class's distribution of directions in each bin: the factor and the log-determinant of its shape matrix B. */
interface Shape {
  factor: StoredCholesky;
  logDeterminant: Float32Array;
}

/**
 * Refines the segments' masks and priors by fitting a complex angular central Gaussian mixture (Ito, Araki and Nakatani
 * 2016). A prior belongs to a frame and is shared by all bins, so the classes cannot change places from bin to bin.
 * `dimensions` is the number of channels that have sound.
 */
export function fitMixture(segments: readonly MixtureSegment[], dimensions: number): void {
  const { rows, width } = segments[0].frames;
  let shapes: Shape[] | undefined;
  for (let pass = 0; pass <= MIXTURE_SETTINGS.passes; pass++) {
    const isLast = pass === MIXTURE_SETTINGS.passes;
    const sums = isLast ? [] : segments[0].priors.map(() => new StoredMatrix(rows, rows, width));
    for (const segment of segments) {
      const v = vectors();
      const directions = segment.frames.load(v).normalised();
      const forms = shapes && expectation(directions, shapes, segment, dimensions);
      sums.forEach((sum, index) => {
        const [mask, form] = [segment.masks[index], forms?.[index]];
        // B = Σ γ z zᴴ / (zᴴB⁻¹z), up to a scale that does not matter.
        if (mask) sum.accumulate(directions.outerProducts(form ? v.div(v.load(mask), form) : v.load(mask)));
      });
    }
    shapes = sums.map((sum) => shapeOf(vectors(), sum));
  }
}

function shapeOf(v: Vectors, sum: StoredMatrix): Shape {
  const { rows, width } = sum;
  const factor = cholesky(sum.load(v).over(sum.load(v).trace()), 0, v.fill(width, MIXTURE_SETTINGS.loading / rows));
  const shape = { factor: new StoredCholesky(rows, width), logDeterminant: new Float32Array(width) };
  shape.factor.store(factor);
  v.store(shape.logDeterminant, factor.logDeterminant());
  return shape;
}

/** Sets the masks γ ∝ π / (det B × (zᴴB⁻¹z)^M) and their means π, and returns each class's zᴴB⁻¹z. */
function expectation(directions: Matrix, shapes: Shape[], segment: MixtureSegment, dimensions: number): Vector[] {
  const { v, width, columns } = directions;
  const { priors, masks } = segment;
  const classes = [...shapes.keys()].filter((index) => masks[index]);
  const forms: Vector[] = [];
  const logs = classes.map((index) => {
    forms[index] = v.affine(shapes[index].factor.load(v).whiten(directions).powers(), 1, 1e-6);
    const overBins = v.matrixProduct(v.logAffine(v.load(priors[index]), 1, TINY), v.fill(width, 1), 1);
    const overFrames = v.matrixProduct(v.fill(columns, 1), v.load(shapes[index].logDeterminant), 1);
    return v.mix(v.sub(overBins, overFrames), 1, v.log(forms[index]), -dimensions);
  });
  const greatest = logs.reduce((a, b) => v.max(a, b));
  const likelihoods = logs.map((log) => v.expWithin(v.sub(log, greatest), -30, 0));
  // A bin of digital silence belongs to nobody.
  const scale = v.div(
    directions.powers(),
    likelihoods.reduce((a, b) => v.add(a, b)),
  );
  classes.forEach((index, place) => {
    const mask = v.mul(likelihoods[place], scale);
    for (let frame = 0; frame < columns; frame++) priors[index][frame] = v.sumRange(mask, frame * width, width) / width;
    v.store(masks[index] as Float32Array, mask);
    if (index < shapes.length - 1 && Math.max(...priors[index]) < MIXTURE_SETTINGS.leastPrior) masks[index] = undefined;
  });
  return forms;
}
