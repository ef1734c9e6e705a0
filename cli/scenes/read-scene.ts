import { dirname, isAbsolute, join } from 'node:path';
import { isArrayName } from '../../arrays/index.ts';
import type { Scene } from '../../sim/index.ts';
import { parseJson } from '../../src/formats/json.ts';
import { aboutFile } from '../../src/node/errors.ts';
import { readArray, readAudio, readTrack } from '../../src/node/index.ts';
import { readText } from '../../src/node/text-files.ts';
import { warn } from '../messages.ts';

type Fields = Record<string, unknown>;

const readSound = (path: string) => readAudio(path, { onWarning: warn });

/** The keys that name a file, for each list of sources. */
const FILE_READERS: Record<string, Record<string, (path: string) => Promise<unknown>>> = {
  talkers: { speech: readSound, labels: readTrack, rir: readSound },
  noises: { recording: readSound, rir: readSound },
};

/** Reads a scene and the files that it names, which lie relative to it. Checking it is left to the simulator. */
export async function readScene(path: string): Promise<{ scene: Scene; files: string[] }> {
  const scene = await readText(path, parseJson);
  const files = [path];
  if (!isFields(scene)) throw new Error(`${path}: A scene is an object such as { "array": "line:4x0.05" }.`);

  function load(field: string, name: unknown, read: (path: string) => Promise<unknown>): Promise<unknown> {
    if (typeof name !== 'string') throw new Error(`${path}: ${field} must be the name of a file.`);
    // Scenes travel between systems, and Windows writes its paths with backslashes.
    const file = isAbsolute(name) ? name : join(dirname(path), name.replaceAll('\\', '/'));
    files.push(file);
    return read(file).catch((error) => aboutFile(path, () => Promise.reject(new Error(`${field}: ${error.message}`))));
  }

  const { array } = scene;
  if (typeof array === 'string' && !isArrayName(array) && /[./\\]/.test(array)) {
    scene.array = await load('array', array, readArray);
  }
  for (const [list, readers] of Object.entries(FILE_READERS)) {
    const sources = scene[list];
    for (const [index, source] of Array.isArray(sources) ? sources.entries() : []) {
      for (const [key, read] of Object.entries(readers)) {
        if (isFields(source) && key in source) source[key] = await load(`${list}[${index}].${key}`, source[key], read);
      }
    }
  }
  return { scene: scene as unknown as Scene, files };
}

function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
