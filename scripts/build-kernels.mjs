// Compiles the vector kernels into a TypeScript module, so that every bundler and runtime loads them alike.
import { writeFileSync } from 'node:fs';
import asc from 'assemblyscript/asc';

// Growing the memory makes V8 discard all optimised code that reads a typed array, so it starts with room for most jobs.
const flags =
  '-O3 --enable simd --runtime stub --noAssert --use abort= --disableWarning 112 --initialMemory 512 --outFile kernels.wasm';

const { error } = await asc.main(['src/kernels/assembly/index.ts', ...flags.split(' ')], {
  stderr: process.stderr,
  writeFile: (_name, bytes) =>
    writeFileSync('src/kernels/binary.generated.ts', `export const kernelBinary = () => new Uint8Array([${bytes}]);\n`),
});
if (error) throw error;
