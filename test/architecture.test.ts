import { readdirSync, readFileSync } from 'node:fs';
import { builtinModules } from 'node:module';
import { dirname, join, relative, sep } from 'node:path';
import { API } from 'typescript/sync';
import { afterAll, describe, expect, it } from 'vitest';

const ROOT = join(import.meta.dirname, '..');
const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const filesIn = (folder, extension) =>
  readdirSync(join(ROOT, folder), { recursive: true })
    .filter((name) => name.endsWith(extension))
    .map((name) => [folder, ...name.split(sep)].join('/'));

/** A file imports only from its own layer and from earlier ones. */
const LAYERS = [
  'arrays/',
  'src/kernels/',
  'src/linalg/',
  'src/nn/',
  'src/dsp/',
  'src/cepstrum/',
  'src/noise/',
  'src/speech/',
  'src/channels/',
  'src/direction/',
  'src/dereverb/',
  'src/echo/',
  'src/masks/',
  'src/beam/',
  'src/pitch/',
  'src/voice/',
  'src/enhance/',
  'src/loudness/',
  'src/pipeline/',
  'src/metrics/',
  'src/formats/',
  'src/index.ts',
  'src/node/',
  'src/web/',
  'sim/',
  'cli/',
];
const ENTRIES = {
  rahmonic: 'src/index.ts',
  'rahmonic/node': 'src/node/index.ts',
  'rahmonic/sim': 'sim/index.ts',
  'rahmonic/web': 'src/web/index.ts',
  'rahmonic/web/pitch': 'src/web/pitch.ts',
};

const layerOf = (path) => LAYERS.findIndex((layer) => path.startsWith(layer));
const sources = ['arrays', 'src', 'sim', 'cli'].flatMap((folder) => filesIn(folder, '.ts'));

/** Paths from the root for the project's own files, and names for packages. */
function importsOf(path) {
  return Array.from(read(path).matchAll(/(?:\bfrom |\bimport[ (])'([^']+)'/g), ([, name]) =>
    name.startsWith('.') ? join(dirname(path), name).replaceAll(sep, '/') : name,
  );
}

function packagesReachedFrom(entry) {
  const reached = new Set([entry]);
  for (const path of reached) if (sources.includes(path)) for (const name of importsOf(path)) reached.add(name);
  return [...reached].filter((name) => !/\.(ts|json)$/.test(name));
}

describe('imports', () => {
  it('run one way', () => {
    expect(sources.filter((path) => layerOf(path) < 0)).toEqual([]);
    const isAllowed = (path, name) => layerOf(name) <= layerOf(path) && (layerOf(name) >= 0 || !name.endsWith('.ts'));
    const wrong = sources.flatMap((path) =>
      importsOf(path)
        .filter((name) => !isAllowed(path, name))
        .map((name) => `${path} imports ${name}`),
    );
    expect(wrong).toEqual([]);
  });

  it.each(['rahmonic', 'rahmonic/sim', 'rahmonic/web'])("of %s reach nothing of Node's", (name) => {
    const isNodes = (module) => module.startsWith('node:') || builtinModules.includes(module);
    expect(packagesReachedFrom(ENTRIES['rahmonic/node']).filter(isNodes)).not.toEqual([]);
    expect(packagesReachedFrom(ENTRIES[name]).filter(isNodes)).toEqual([]);
  });
});

describe('the public names', () => {
  const paths = Object.values(ENTRIES).map((path) => join(ROOT, path));
  const compiler = new API({ cwd: ROOT });
  afterAll(() => compiler.close());
  const program = compiler.createProgram(paths, {
    allowImportingTsExtensions: true,
    noEmit: true,
    noLib: true,
    types: [],
  });
  const { checker } = program.getProject();
  const exportsOf = (name) =>
    checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(join(ROOT, ENTRIES[name]))));

  it.each(Object.keys(ENTRIES))('of %s have doc comments', (name) => {
    const bare = exportsOf(name)
      .map((symbol) => checker.getAliasedSymbol(symbol))
      .filter((symbol) => symbol.getDocumentationComment(checker).length === 0)
      .map((symbol) => `${symbol.name} in ${relative(ROOT, symbol.declarations[0].path)}`);
    expect(bare).toEqual([]);
  });

  it.each(['README.md', ...filesIn('docs', '.md')])('include all that %s imports', (page) => {
    for (const [, names, entry] of read(page).matchAll(/import \{([^}]+)\} from '(rahmonic[^']*)'/g)) {
      const exported = exportsOf(entry).map((symbol) => symbol.name);
      for (const name of names.match(/\w+/g)) expect(exported).toContain(name);
    }
  });
});
