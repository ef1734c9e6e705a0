/** Frames closer than this say nearly the same. */
export const LEARNING_HOP_SECONDS = 0.016;

/** Frames from one that an adaptive stage learns from to the next. */
export function learningStride(hopSeconds: number): number {
  return Math.max(1, Math.round(LEARNING_HOP_SECONDS / hopSeconds));
}
