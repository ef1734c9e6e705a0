/**
 * The share of energy that a surface absorbs in the octaves from 125 Hz to 4 kHz. These are the round figures that
 * textbooks give for each kind; a maker's data sheet is better.
 */
export const MATERIALS = {
  concrete: [0.01, 0.01, 0.02, 0.02, 0.02, 0.02],
  tiles: [0.01, 0.01, 0.01, 0.01, 0.02, 0.02],
  brick: [0.03, 0.03, 0.03, 0.04, 0.05, 0.07],
  plaster: [0.14, 0.1, 0.06, 0.05, 0.04, 0.03],
  plasterboard: [0.29, 0.1, 0.05, 0.04, 0.07, 0.09],
  window: [0.35, 0.25, 0.18, 0.12, 0.07, 0.04],
  'wood-panel': [0.28, 0.22, 0.17, 0.09, 0.1, 0.11],
  'wood-floor': [0.15, 0.11, 0.1, 0.07, 0.06, 0.07],
  linoleum: [0.02, 0.03, 0.03, 0.03, 0.03, 0.02],
  carpet: [0.02, 0.06, 0.14, 0.37, 0.6, 0.65],
  'thick-carpet': [0.08, 0.24, 0.57, 0.69, 0.71, 0.73],
  'light-curtain': [0.03, 0.04, 0.11, 0.17, 0.24, 0.35],
  'heavy-curtain': [0.14, 0.35, 0.55, 0.72, 0.7, 0.65],
  'acoustic-tiles': [0.34, 0.36, 0.71, 0.82, 0.68, 0.64],
  audience: [0.39, 0.57, 0.8, 0.94, 0.92, 0.87],
  open: [1, 1, 1, 1, 1, 1],
} as const;

/** A name, or the absorption in each octave from 125 Hz up. The last value holds for the octaves above. */
export type Material = keyof typeof MATERIALS | readonly number[];

/** Nepers of energy a metre that air at 20 °C and 101 kPa absorbs (ISO 9613-1, eq. 3 to 5). */
export function airAbsorption(hz: number, humidityPercent: number): number {
  const kelvin = 293.15;
  const vapour = humidityPercent * 10 ** (4.6151 - 6.8346 * (273.16 / kelvin) ** 1.261);
  const oxygenHz = 24 + (4.04e4 * vapour * (0.02 + vapour)) / (0.391 + vapour);
  const nitrogenHz = 9 + 280 * vapour;
  const relaxation = (strength: number, vibrationKelvin: number, relaxationHz: number) =>
    (strength * Math.exp(-vibrationKelvin / kelvin)) / (relaxationHz + hz ** 2 / relaxationHz);
  return 2 * hz ** 2 * (1.84e-11 + relaxation(0.01275, 2239.1, oxygenHz) + relaxation(0.1068, 3352, nitrogenHz));
}
