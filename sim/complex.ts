import { SPEED_OF_SOUND } from '../arrays/index.ts';

export type Complex = readonly [re: number, im: number];

export function wavenumber(hz: number): number {
  return (2 * Math.PI * hz) / SPEED_OF_SOUND;
}

export function times([a, b]: Complex, [c, d]: Complex): Complex {
  return [a * c - b * d, a * d + b * c];
}

export function phasor(angle: number, gain = 1): Complex {
  return [gain * Math.cos(angle), gain * Math.sin(angle)];
}
