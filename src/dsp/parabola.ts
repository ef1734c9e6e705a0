/** Where the parabola through three equally spaced values peaks, in steps from the middle one: within ±0.5. */
export function parabolicOffset(before: number, middle: number, after: number): number {
  const curvature = 2 * middle - before - after;
  return curvature > 0 ? Math.max(-0.5, Math.min(0.5, (after - before) / (2 * curvature))) : 0;
}
