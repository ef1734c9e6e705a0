/** For `JSON.stringify`: angles get one decimal, times three, and strengths two digits. */
export function roundedDirection(key: string, value: unknown): unknown {
  if (typeof value !== 'number') return value;
  if (key === 'strength') return Number(value.toPrecision(2));
  return key.endsWith('Deg') ? Number(value.toFixed(1)) % 360 : Number(value.toFixed(3));
}
