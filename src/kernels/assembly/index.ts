export { allocate, clear, length, release } from './arena';
export { adjointProduct, cholesky, choleskySolve, norms, outerProducts, power, scaleBins } from './complex';
export {
  abs,
  add,
  affine,
  clamp,
  div,
  exp,
  fill,
  greater,
  log,
  max,
  min,
  mix,
  mul,
  sqrt,
  sub,
} from './elementwise';
export { cosineTransform, fft, inverseFft } from './fft';
export { convolve, matrixProduct } from './filters';
export { layer } from './layer';
export { columns, concat, extend, gatherRows, interpolate, place, slice } from './layout';
export { fromInt16, fromInt24, fromInt32, strided, toInt16 } from './pcm';
export { polyphase } from './polyphase';
export { argmax, dot, maximum, runningSum, sum } from './reductions';
