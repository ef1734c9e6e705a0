import { vectors } from '../../src/kernels/vectors.ts';

/** The kernels whose result is no vector. */
const READERS = new Set(['length', 'sum', 'sumRange', 'dot', 'maximum', 'argmax', 'at', 'view']);
/** Those that read as many elements of their other vectors as the first has. */
const ELEMENTWISE = new Set(['add', 'sub', 'mul', 'div', 'min', 'max', 'greater', 'mix', 'multiplyAdd', 'dot']);

/** Stands in for an address, and knows when its vector has ended. */
class Handle {
  hasEnded = false;
  address;
  kernel;

  constructor(address, kernel) {
    this.address = address;
    this.kernel = kernel;
  }

  valueOf() {
    return this.address;
  }
}

/** Runs `job` with kernels that throw on a vector that has ended or is too short. The product's own check nothing, for speed. */
export function withCheckedArena(job) {
  const v = vectors();
  const plain = { ...v };
  let [made, recalled] = [[], []];
  const end = (handles) => {
    for (const handle of handles) handle.hasEnded = true;
  };
  // A vector is padded to whole lanes.
  const need = (name, x, count) => {
    if (count > 4 * Math.ceil(plain.length(x) / 4))
      throw new Error(`${name} needs ${count} elements, but got ${plain.length(x)}.`);
  };

  function check(name, args) {
    const handles = args.filter((argument) => argument instanceof Handle);
    const stale = handles.find(({ hasEnded }) => hasEnded);
    if (stale) throw new Error(`${name} got a vector from ${stale.kernel} that has ended.`);
    if (ELEMENTWISE.has(name)) for (const other of handles) need(name, other, plain.length(args[0]));
    if (name === 'store' || name === 'keep') need(name, args[1], args[0].length);
    if (name === 'view') need(name, args[0], args[1]);
    if (name === 'at') need(name, args[0], args[1] + 1);
    if (name === 'release') end(made.splice(made.indexOf(args[0])));
    if (name === 'clear') {
      end([...made, ...recalled]);
      [made, recalled] = [[], []];
    }
  }

  for (const [name, kernel] of Object.entries(plain).filter(([, value]) => typeof value === 'function')) {
    v[name] = (...args) => {
      check(name, args);
      const result = kernel(...args.map((argument) => (argument instanceof Handle ? argument.address : argument)));
      if (READERS.has(name) || typeof result !== 'number') return result;
      const handle = new Handle(result, name);
      (name === 'recall' ? recalled : made).push(handle);
      return handle;
    };
  }
  try {
    return job();
  } finally {
    Object.assign(v, plain);
  }
}
