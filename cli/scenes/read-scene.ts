import { existsSync } from 'node:fs';
import { dirname, extname, isAbsolute, join, relative, sep } from 'node:path';
import { isArrayName } from '../../arrays/index.ts';
import { type DrawnScene, isFields, MEDIA_KEYS, type SceneTemplate } from '../../sim/scene/draw.ts';
import type { Scene } from '../../sim/scene/scene.ts';
import { parseJson } from '../../src/formats/json.ts';
import { aboutFile } from '../../src/node/errors.ts';
import { readArray, readAudio, readTrack } from '../../src/node/index.ts';
import { systemPath } from '../../src/node/system-path.ts';
import { readText } from '../../src/node/text-files.ts';
import { findRecordings, isFolder } from '../folders.ts';
import { warn } from '../messages.ts';

/** A scene whose recordings and tracks are still the names of files, relative to its own. */
export type NamedScene = DrawnScene['scene'];

const TRACK_EXTENSIONS = ['.csv', '.tsv', '.txt', '.json', '.Pitch', '.PitchTier'];

/**
 * Reads a scene and its arrays, and turns each folder of recordings into a choice among them. `files` are those that
 * were read. Checking the scene is left to the simulator.
 */
export async function readTemplate(
  path: string,
  outputFolder?: string,
): Promise<{ template: SceneTemplate; files: string[] }> {
  const scene = await readText(path, parseJson);
  if (!isFields(scene)) throw new Error(`${path}: A scene is an object such as { "array": "line:4x0.05" }.`);
  const files = [path];
  const searched = new Map<string, string[]>();

  async function expand(value: unknown, key: string): Promise<unknown> {
    if (Array.isArray(value)) return Array.fromAsync(value, (item) => expand(item, key));
    if (isFields(value)) {
      const entry = async ([name, item]: [string, unknown]) => [
        name,
        await expand(item, name === 'oneOf' ? key : name),
      ];
      return Object.fromEntries(await Array.fromAsync(Object.entries(value), entry));
    }
    if (typeof value !== 'string') return value;
    const file = beside(path, value);
    if (key === 'array' && !isArrayName(value) && /[./\\]/.test(value)) {
      files.push(file);
      return { name: value, ...(await aboutField(path, key, () => readArray(file))) };
    }
    if (!['speech', 'recording', 'playback', 'rir'].includes(key) || !isFolder(file)) return value;
    const search = () => findRecordings([file], { outputFolder });
    searched.set(file, searched.get(file) ?? (await aboutField(path, key, search)));
    return { oneOf: searched.get(file)?.map((found) => join(value, relative(file, found)).replaceAll(sep, '/')) };
  }

  return { template: (await expand(scene, '')) as SceneTemplate, files };
}

/** The files that a scene at `path` names. */
export function mediaOf(scene: NamedScene, path: string) {
  return Object.entries(MEDIA_KEYS).flatMap(([list, keys]) => {
    const sources: unknown = scene[list as keyof typeof MEDIA_KEYS];
    return (Array.isArray(sources) ? sources : []).flatMap((source, index) =>
      keys
        .filter((key) => isFields(source) && key in source)
        .map((key) => {
          const field = `${list}[${index}].${key}`;
          if (typeof source[key] !== 'string') throw new Error(`${path}: ${field} must be the name of a file.`);
          const file = beside(path, source[key]);
          const isByName = key === 'labels' && typeof source.speech === 'string' && isFolder(file);
          return { list, index, key, field, file: isByName ? labelsOf(source.speech, file) : file };
        }),
    );
  });
}

/** Reads the files that a scene at `path` names. */
export async function loadScene(named: NamedScene, path: string, onWarning = warn): Promise<Scene> {
  const scene = JSON.parse(JSON.stringify(named));
  for (const { list, index, key, field, file } of mediaOf(named, path)) {
    const read = () => (key === 'labels' ? readTrack(file) : readAudio(file, { onWarning }));
    scene[list][index][key] = await aboutField<unknown>(path, field, read);
  }
  return scene;
}

/** The track in `folder` that is named as the recording is, under as many of its folders as there are. */
function labelsOf(speech: string, folder: string): string {
  const steps = speech.slice(0, speech.length - extname(speech).length).split(/[/\\]/);
  const names = steps.flatMap((_, first) =>
    TRACK_EXTENSIONS.map((ending) => join(folder, ...steps.slice(first)) + ending),
  );
  return names.find((name) => existsSync(systemPath(name))) ?? join(folder, `${steps.at(-1)}.csv`);
}

/** Scenes travel between systems, and Windows writes its paths with backslashes. */
function beside(path: string, name: string): string {
  return isAbsolute(name) ? name : join(dirname(path), name.replaceAll('\\', '/'));
}

function aboutField<Value>(path: string, field: string, read: () => Value | Promise<Value>): Promise<Value> {
  return aboutFile(path, () =>
    Promise.try(read).catch((error) => Promise.reject(new Error(`${field}: ${error.message}`))),
  );
}
