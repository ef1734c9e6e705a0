/** Refuses a setting that is given but is none of the allowed names. */
export function checkChoice(setting: string, allowed: readonly string[], name: string | undefined): void {
  if (name === undefined || allowed.includes(name)) return;
  throw new RangeError(`Expected ${setting} to be one of ${allowed.join(', ')}, but got '${name}'.`);
}
