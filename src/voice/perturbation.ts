import { meanOf, sumOf } from '../dsp/sums.ts';
import type { Pulse } from './pulses.ts';
import type { VoiceSettings } from './settings.ts';

/** How much periods (jitter) and amplitudes (shimmer) change from cycle to cycle, in per cent of their mean. */
export interface Perturbation {
  /** The mean difference between neighbours. */
  jitterPercent: number;
  /** The mean difference between a period and the mean of the three round it. */
  jitterRapPercent: number;
  /** The same with five. */
  jitterPpq5Percent: number;
  shimmerPercent: number;
  shimmerApq3Percent: number;
  shimmerApq5Percent: number;
}

/** Pulses further apart than `longestPeriod` have a break in the voice between them. */
export function perturbation(
  pulses: readonly Pulse[],
  longestPeriod: number,
  { maxPeriodRatio, maxAmplitudeRatio }: VoiceSettings['pulses'],
): Perturbation {
  const periods = pulses
    .slice(1)
    .map(({ time }, index) => time - pulses[index].time)
    .map((period) => (period <= longestPeriod ? period : Number.NaN));
  const amplitudes = pulses.map(({ amplitude }, index) =>
    areNear(periods[index - 1], periods[index], maxPeriodRatio) ? amplitude : Number.NaN,
  );
  return {
    jitterPercent: quotientPercent(periods, 2, maxPeriodRatio),
    jitterRapPercent: quotientPercent(periods, 3, maxPeriodRatio),
    jitterPpq5Percent: quotientPercent(periods, 5, maxPeriodRatio),
    shimmerPercent: quotientPercent(amplitudes, 2, maxAmplitudeRatio),
    shimmerApq3Percent: quotientPercent(amplitudes, 3, maxAmplitudeRatio),
    shimmerApq5Percent: quotientPercent(amplitudes, 5, maxAmplitudeRatio),
  };
}

/** Over every `span` values in a row of which no neighbours differ by more than the ratio. */
function quotientPercent(values: readonly number[], span: number, maxRatio: number): number {
  const deviations: number[] = [];
  for (let end = 1, runLength = 1; end < values.length; end++) {
    runLength = areNear(values[end - 1], values[end], maxRatio) ? runLength + 1 : 1;
    if (runLength < span) continue;
    const group = values.slice(end + 1 - span, end + 1);
    deviations.push(Math.abs(group[span >> 1] - (span === 2 ? group[0] : sumOf(group) / span)));
  }
  return (100 * meanOf(deviations)) / meanOf(values.filter(Number.isFinite));
}

function areNear(a: number, b: number, maxRatio: number): boolean {
  return Math.max(a / b, b / a) <= maxRatio;
}
