export { allocate, length, release } from './arena';
export {
  adjointProduct,
  cholesky,
  choleskySolve,
  columnNorms,
  forwardSolve,
  norms,
  outerProducts,
  power,
  scaleBins,
} from './complex';
export {
  abs,
  add,
  affine,
  clamp,
  div,
  exp,
  expWithin,
  fill,
  greater,
  log,
  logAffine,
  logistic,
  max,
  min,
  mix,
  mul,
  multiplyAdd,
  sqrt,
  sub,
} from './elementwise';
export { cosineTransform, fft, inverseFft } from './fft';
export { convolve, matrixProduct, smooth } from './filters';
export { interpolate, polyline } from './interpolation';
export { dense, gatedUpdate, layer } from './layer';
export { columns, concat, extend, gatherRows, place, slice, transpose } from './layout';
export { fromInt16, fromInt24, fromInt32, strided, toInt16 } from './pcm';
export { polyphase } from './polyphase';
export { argmax, dot, maximum, sum, sumRange, sumsBetween } from './reductions';
