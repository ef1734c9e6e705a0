const HALF_POWER_DB = -3.0103;
/** Ripple below this is rounding. */
const LEVEL_DB = 1e-6;

/**
 * Reads a pattern that runs once round the circle in equal steps, from 0 dB at the look on. `gratingLobes` are the
 * steps at which other lobes peak within 3 dB of it.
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
  /** A superdirective beam need not peak where it looks. */
  const summitAbove = (start: number) => {
    let step = start;
    for (const turn of [1, -1]) while (gainAt(step + turn) > gainAt(step) + LEVEL_DB) step += turn;
    return wrap(step);
  };

  const mainLobes = [0, Math.round((mirrorOffsetDeg * count) / 360)].map(summitAbove);
  const isMain = (step: number) => mainLobes.some((main) => wrap(step - main + 1) <= 2);
  const peaks = [...gainsDb.keys()].filter(
    (step) =>
      gainAt(step) > gainAt(step - 1) + LEVEL_DB && gainAt(step) + LEVEL_DB >= gainAt(step + 1) && !isMain(step),
  );
  return {
    beamWidthDeg: ((stepsToHalfPower(1) + stepsToHalfPower(-1)) * 360) / count,
    sideLobeDb: Math.max(...peaks.map(gainAt)),
    gratingLobes: peaks.filter((step) => gainAt(step) > HALF_POWER_DB),
  };
}
