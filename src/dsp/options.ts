/** Every name that an options object may have. A name that is missing here, or one too many, does not compile. */
export type OptionNames<Options> = Readonly<Record<keyof Options, true>>;

/** A name is offered in place of a wrong one if at most this share of its letters must change. */
const MAX_EDIT_SHARE = 0.4;

/**
 * Refuses what is not an object of options, and an option that would be ignored. `owner` is the function or class.
 *
 * @example
 * checkOptions('readAudio', options, { raw: true, onWarning: true });
 */
export function checkOptions<Options extends object>(
  owner: string,
  options: Options,
  names: OptionNames<NoInfer<Options>>,
): void {
  if (typeof options !== 'object' || options === null || Array.isArray(options)) {
    const given = Array.isArray(options) ? 'an array' : options == null ? options : `a ${typeof options}`;
    throw new TypeError(`Expected the options of ${owner} as an object, but got ${given}.`);
  }
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined || Object.hasOwn(names, name)) continue;
    const known = Object.keys(names);
    const nearest = nearestName(name, known);
    const advice = nearest ? `did you mean '${nearest}'?` : `its options are ${known.join(', ')}.`;
    throw new TypeError(`${owner} has no option '${name}'; ${advice}`);
  }
}

/** The name that was most likely meant, if any is near. One that only adds a unit, as `azimuthDeg` does, is near. */
export function nearestName(wrong: string, names: readonly string[]): string | undefined {
  const typed = wrong.toLowerCase();
  const ranked = names.map((name) => {
    const right = name.toLowerCase();
    const share = editDistance(typed, right) / Math.max(typed.length, right.length);
    return { name, share: right.startsWith(typed) || typed.startsWith(right) ? share * MAX_EDIT_SHARE : share };
  });
  return ranked.filter(({ share }) => share <= MAX_EDIT_SHARE).sort((a, b) => a.share - b.share)[0]?.name;
}

/** Letters to add, drop, change or swap with a neighbour. */
function editDistance(a: string, b: string): number {
  const rows = [Array.from({ length: b.length + 1 }, (_, j) => j)];
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      row[j] = Math.min(rows[i - 1][j] + 1, row[j - 1] + 1, rows[i - 1][j - 1] + Number(a[i - 1] !== b[j - 1]));
      if (i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1])
        row[j] = Math.min(row[j], rows[i - 2][j - 2] + 1);
    }
    rows.push(row);
  }
  return rows[a.length][b.length];
}
