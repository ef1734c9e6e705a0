import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { Kept, vectors } from '../../src/kernels/vectors.ts';

const ends = (v, x) => [v.length(x), v.at(x, 0), v.at(x, v.length(x) - 1)];

it('keeps every array whole, in whatever order they are used and though they outgrow their room', () => {
  const lengths = [1, 7, 104, 700_001, 900_002, 1_100_003];
  const steps = fc.array(fc.tuple(fc.nat(lengths.length - 1), fc.constantFrom('add', 'keep', 'fill', 'look')), {
    minLength: 30,
  });
  const check = (operations) => {
    const kept = lengths.map((length) => new Kept(length));
    const wanted = lengths.map(() => 0);
    operations.forEach(([index, operation], step) => {
      const v = vectors();
      if (operation === 'add') v.keep(kept[index], v.affine(v.recall(kept[index]), 1, 1));
      if (operation === 'keep') v.keep(kept[index], v.fill(lengths[index] + 3, step));
      if (operation === 'fill') kept[index].fill(step);
      wanted[index] = { add: wanted[index] + 1, keep: step, fill: step, look: wanted[index] }[operation];
      if (operation === 'look') expect(v.at(v.recall(kept[index]), 0)).toBe(wanted[index]);
    });
    const v = vectors();
    expect(kept.map((each) => ends(v, v.recall(each)))).toEqual(
      lengths.map((length, index) => [length, wanted[index], wanted[index]]),
    );
  };
  return fc.assert(fc.property(steps, check), { seed: 1, numRuns: 10 });
});

it('gives back the room of arrays that are no longer used', () => {
  const addresses = Array.from({ length: 200 }, () => vectors().recall(new Kept(2 ** 18)));
  // The first ones lie above whatever was in use before.
  expect(Math.max(...addresses.slice(100))).toBeLessThan(2 ** 24);
});

it('makes room for all that stays in use', () => {
  const kept = Array.from({ length: 40 }, () => new Kept(2 ** 18));
  const addresses = () => kept.map((each) => vectors().recall(each));
  for (let round = 0; round < 5; round++) addresses();
  expect(new Set([...addresses(), ...addresses()]).size).toBe(kept.length);
});
