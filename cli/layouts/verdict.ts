import type { LayoutScores } from '../../sim/index.ts';
import { GOALS, type Goal } from '../../sim/layout/goals.ts';
import { estimate, isClearlyAbove } from '../../sim/layout/interval.ts';
import { fixed, type Layout, SCORES, type Study } from './study.ts';

/** A smaller lead would not survive the building. */
const LEAST_LEAD_DB = 0.1;

const list = (items: string[]) => new Intl.ListFormat('en-GB').format(items);

/** Which layout is better at what, in a few sentences. */
export function verdict({ layouts }: Study): string[] {
  if (layouts.length === 1) {
    const [{ array, measures }] = layouts;
    const { azimuthsDeg, directivityDb } = measures.overLooks;
    const { mean, worst, values } = directivityDb;
    const where = fixed(azimuthsDeg[values.findIndex((value) => value < worst + 1e-6)], 0);
    return [
      `${array.name} has a directivity of ${fixed(mean, 1)} dB on average, and of ${fixed(worst, 1)} dB at worst, towards ${where}°.`,
    ];
  }
  const goals = Object.keys(GOALS) as Goal[];
  const scored = SCORES.filter(({ name }) => layouts.every(({ scores }) => Number.isFinite(scores?.[name].mean)));
  const findings = [
    ...goals.map((each) => byGeometry(layouts, each)),
    ...scored.map((each) => byScenes(layouts, each)),
  ];
  const wins = [
    ...Map.groupBy(
      findings.filter(({ winner }) => winner),
      ({ winner }) => winner,
    ),
  ].map(
    ([winner, won]) =>
      `${winner?.array.name} is best in ${list(won.map(({ label, lead }) => `${label} (by ${lead})`))}`,
  );
  const open = findings.filter(({ winner }) => !winner).map(({ label }) => label);
  return [
    wins.length > 0 && `${wins.join('; ')}.`,
    open.length > 0 && `No layout is clearly best in ${list(open)}.`,
  ].filter((sentence) => sentence !== false);
}

/** Whether a layout beats each other one beyond chance. */
export function beatsAll(layout: Layout, layouts: Layout[], { name, isHighBetter }: (typeof SCORES)[number]): boolean {
  const of = ({ scores }: Layout) => (scores as LayoutScores)[name];
  const beats = (other: Layout) =>
    isHighBetter ? isClearlyAbove(of(layout), of(other)) : isClearlyAbove(of(other), of(layout));
  return layouts.length > 1 && layouts.every((other) => other === layout || beats(other));
}

function byGeometry(layouts: Layout[], goal: Goal) {
  const { label, of } = GOALS[goal];
  const [first, second] = layouts.toSorted((a, b) => of(b.measures.overLooks) - of(a.measures.overLooks));
  const leadDb = of(first.measures.overLooks) - of(second.measures.overLooks);
  return { label, winner: leadDb >= LEAST_LEAD_DB ? first : undefined, lead: `${fixed(leadDb, 1)} dB` };
}

/** The lead over the runner-up is taken scene by scene. */
function byScenes(layouts: Layout[], score: (typeof SCORES)[number]) {
  const { name, label, unit, factor, decimals, isHighBetter } = score;
  const merit = ({ scores }: Layout) =>
    (scores as LayoutScores)[name].trials.map((value) => (isHighBetter ? factor : -factor) * value);
  const [first, second] = layouts.toSorted((a, b) => estimate(merit(b)).mean - estimate(merit(a)).mean);
  const { mean, margin } = estimate(merit(first).map((value, trial) => value - merit(second)[trial]));
  const lead = `${fixed(mean, decimals + 1)} ± ${fixed(margin, decimals + 1)}${unit}`;
  return { label, winner: beatsAll(first, layouts, score) ? first : undefined, lead };
}
