import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { sink } from '../../src/dsp/stage.ts';

/** Every number in a stage's output, in order. */
function numbersOf(value) {
  if (typeof value !== 'object' || value === null) return typeof value === 'number' ? [value] : [];
  return ArrayBuffer.isView(value) ? Array.from(value) : Object.values(value).flatMap(numbersOf);
}

/** Feeds channels to a stage in blocks whose sizes cycle through `sizes`. */
export function feed(stage, channels, sizes = [Number.POSITIVE_INFINITY]) {
  for (let start = 0, turn = 0; start < channels[0].length; turn++) {
    const end = start + sizes[turn % sizes.length];
    stage.push(channels.map((samples) => samples.subarray(start, end)));
    start = end;
  }
}

/**
 * What every streaming stage promises. `build(next)` returns a chain that takes blocks of `channels` and ends in `next`.
 * A chain that puts out samples must put out one channel. If given, `latency(chain)` is the stated wait in input samples
 * and `position(index)` the input sample that output `index` (a number of samples, else a frame) stands for.
 */
export function describeContract(name, { build, channels, latency, position }) {
  function start() {
    const outputs = [];
    const record = (output) => {
      if (Array.isArray(output) && position) for (const sample of output[0]) outputs.push([sample]);
      else outputs.push(numbersOf(output));
    };
    return { outputs, chain: build(sink(record)) };
  }

  function run(input, sizes, { chain, outputs } = start()) {
    outputs.length = 0;
    feed(chain, input, sizes);
    chain.flush();
    return Float64Array.from(outputs.flat());
  }

  const firstDifference = (a, b) =>
    a.length === b.length ? a.findIndex((value, index) => value !== b[index]) : 'length';

  describe(`${name} keeps the stage contract`, () => {
    it('gives one result however the stream is cut', async () => {
      const whole = run(channels);
      expect(whole.length).toBeGreaterThan(0);
      const cuts = fc.array(fc.integer({ min: 1, max: 3000 }), { minLength: 2, maxLength: 5 });
      await fc.assert(
        fc.property(cuts, (sizes) => void expect(firstDifference(run(channels, sizes), whole)).toBe(-1)),
        { seed: 1, numRuns: 3, examples: [[[128]]], endOnFailure: true },
      );
    });

    it('is as new after a reset, whether or not it was flushed', () => {
      const used = start();
      const fresh = run(channels, undefined, used);
      used.chain.reset();
      feed(
        used.chain,
        channels.map((samples) => samples.slice(0, 0.7 * samples.length).reverse()),
      );
      used.chain.reset();
      expect(firstDifference(run(channels, undefined, used), fresh)).toBe(-1);
    });

    it('stays finite through digital silence', () => {
      const muted = channels.map((samples) =>
        samples.map((value, index) => value * (Math.floor((4 * index) / samples.length) % 2)),
      );
      for (const input of [muted, channels.map((samples) => samples.map(() => 0))]) {
        expect(run(input).every(Number.isFinite)).toBe(true);
      }
    });

    if (!latency) return;
    it('waits as long as it states', () => {
      const { chain, outputs } = start();
      let longest = 0;
      for (let index = 0; index < channels[0].length; index++) {
        const due = outputs.length;
        chain.push(channels.map((samples) => samples.subarray(index, index + 1)));
        if (outputs.length > due) longest = Math.max(longest, index - position(due));
      }
      expect(Math.ceil(longest)).toBe(latency(chain));
    });
  });
}
