import { setFlagsFromString } from 'node:v8';

/** Passes of V8's optimising compiler. The stages' time goes to the kernels, so these cost more than they save. */
const SPARED_PASSES = [
  'cf-optimization',
  'escape',
  'loop-peeling',
  'loop-variable',
  'move-optimization',
  'store-elimination',
];
const MAX_INLINED_BYTES = 40;

/** Compiling is a large part of a job on one channel, and this makes it smaller. No result changes. */
export function compileLightly(): void {
  setFlagsFromString(`--max-inlined-bytecode-size=${MAX_INLINED_BYTES}`);
  for (const pass of SPARED_PASSES) setFlagsFromString(`--no-turbo-${pass}`);
  // Until it is compiled, code makes much garbage. With room for that, no full collection is needed.
  setFlagsFromString('--semi-space-growth-factor=4');
}
