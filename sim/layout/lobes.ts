const HALF_POWER_DB = -3.0103;
/** A rise that a shallower dip sets apart is ripple on its neighbour. */
const LEAST_DIP_DB = 0.01;

/**
 * Reads a pattern that runs once round the circle in equal steps, from 0 dB at the look on. `gratingLobes` are the
 * steps at which other lobes peak within 3 dB of it, beyond a dip of 3 dB.
 */
export function measureLobes(gainsDb: readonly number[], mirrorOffsetDeg: number) {
  const count = gainsDb.length;
  const wrap = (step: number) => ((step % count) + count) % count;
  const gainAt = (step: number) => gainsDb[wrap(step)];

  const stepsToHalfPower = (turn: number) => {
    for (let step = 1; step < count; step++) {
      const [inside, outside] = [gainAt(turn * (step - 1)), gainAt(turn * step)];
      if (outside < HALF_POWER_DB) return step - 1 + (inside - HALF_POWER_DB) / (inside - outside);
    }
    return count / 2;
  };
  const mirror = wrap(Math.round((mirrorOffsetDeg * count) / 360));
  /** How far the pattern sinks between a peak and the look, its mirror image or higher ground. */
  const dipDb = (peak: number, turn: number) => {
    let [step, lowest] = [peak, gainAt(peak)];
    while (wrap(step) !== 0 && wrap(step) !== mirror && gainAt(step) <= gainAt(peak)) {
      step += turn;
      lowest = Math.min(lowest, gainAt(step));
    }
    return Math.min(gainAt(peak), gainAt(step)) - lowest;
  };

  const lobes = [...gainsDb.keys()]
    .filter((step) => gainAt(step) > gainAt(step - 1) && gainAt(step) >= gainAt(step + 1))
    .map((step) => ({ step, gainDb: gainAt(step), dipDb: Math.min(dipDb(step, 1), dipDb(step, -1)) }))
    .filter(({ dipDb }) => dipDb > LEAST_DIP_DB);
  return {
    beamWidthDeg: ((stepsToHalfPower(1) + stepsToHalfPower(-1)) * 360) / count,
    sideLobeDb: Math.max(...lobes.map(({ gainDb }) => gainDb)),
    gratingLobes: lobes
      .filter(({ gainDb, dipDb }) => gainDb > HALF_POWER_DB && dipDb > -HALF_POWER_DB)
      .map(({ step }) => step),
  };
}
