import { customArray, type LengthUnit, type MicrophoneArray } from './array.ts';
import { PATTERNS, type Pattern } from './hardware.ts';
import presets from './presets.json' with { type: 'json' };
import { gridArray, linearArray, ringArray, sphereArray, spiralArray } from './shapes.ts';

// Spelt out, because a type taken from the JSON would carry that file into the declarations.
/** A device whose geometry and channel map are built in. */
export type PresetName =
  | 'respeaker-usb'
  | 'respeaker-xvf3800'
  | 'respeaker-2'
  | 'respeaker-4'
  | 'respeaker-6'
  | 'uma-8'
  | 'uma-16'
  | 'matrix-voice'
  | 'matrix-creator'
  | 'ps3-eye'
  | 'kinect-v1'
  | 'ami'
  | 'thesis';

/** The devices that `presetArray` knows. */
export const PRESET_NAMES = /* @__PURE__ */ Object.keys(presets) as readonly PresetName[];

interface Preset extends Pick<MicrophoneArray, 'channels' | 'playbackChannels' | 'streamChannelCount'> {
  device: string;
  note?: string;
  millimetres: number[][];
}

interface Shape {
  form: string;
  build(numbers: number[], unit?: LengthUnit): MicrophoneArray;
}

const SHAPES: Record<string, Shape> = {
  line: { form: 'COUNTxSPACING', build: ([count, spacing], unit) => linearArray({ count, spacing, unit }) },
  ring: { form: 'COUNTxRADIUS', build: ([count, radius], unit) => ringArray({ count, radius, unit }) },
  grid: {
    form: 'COLUMNSxROWSxSPACING',
    build: ([columns, rows, spacing], unit) => gridArray({ columns, rows, spacing, unit }),
  },
  spiral: { form: 'COUNTxRADIUS', build: ([count, radius], unit) => spiralArray({ count, radius, unit }) },
  sphere: { form: 'COUNTxRADIUS', build: ([count, radius], unit) => sphereArray({ count, radius, unit }) },
};

/** A device's microphones, with the channels of its stream that carry them. */
export function presetArray(name: PresetName): MicrophoneArray {
  if (!Object.hasOwn(presets, name)) {
    throw new RangeError(
      `There is no array "${name}"; give a shape such as line:4x0.05 or ring:6x0.046, or one of ${PRESET_NAMES.join(', ')}.`,
    );
  }
  const { millimetres, device: _device, note: _note, ...stream } = presets[name] as Preset;
  return customArray({ name, microphones: millimetres, unit: 'mm', ...stream });
}

/** The device that a preset stands for, and what it needs to give those channels. */
export function presetNote(name: string): string | undefined {
  if (!Object.hasOwn(presets, normalise(name))) return undefined;
  const { device, note } = presets[normalise(name) as PresetName] as Preset;
  return [`${device}.`, note].filter(Boolean).join(' ');
}

/** Whether the text is meant as a preset or a shape, rather than as the name of a file. */
export function isArrayName(text: string): boolean {
  const name = normalise(text);
  return Object.hasOwn(presets, name) || (name.includes(':') && Object.hasOwn(SHAPES, name.split(':')[0]));
}

/**
 * A preset (`kinect-v1`) or a shape (`line:4x0.05`, `ring:6x46mm`, `grid:4x2x0.04`, `spiral:16x0.1`, `sphere:8x0.04`).
 * A shape may end in a pattern or a housing: `ring:6x0.046+cardioid`, `ring:6x0.046+sphere`.
 */
export function namedArray(text: string): MicrophoneArray {
  const name = normalise(text);
  const [, bare, fitting] = /^(\w+:.*)\+([a-z-]+)$/.exec(name) ?? [];
  if (fitting) return fitted(namedArray(bare), fitting);
  const [, kind, sizes, unit] = /^(\w+):(.*?)(mm|cm|m|in)?$/.exec(name) ?? [];
  if (!Object.hasOwn(SHAPES, kind)) return presetArray(name as PresetName);
  const { form, build } = SHAPES[kind];
  const numbers = sizes.split(/[x×]/).map(Number);
  if (numbers.length !== form.split('x').length || !numbers.every((value) => value > 0)) {
    throw new RangeError(`Write a ${kind} as ${kind}:${form} with numbers above 0 such as 0.05, but got "${text}".`);
  }
  return build(numbers, unit as LengthUnit | undefined);
}

function fitted(array: MicrophoneArray, fitting: string): MicrophoneArray {
  if (fitting !== 'sphere' && !Object.hasOwn(PATTERNS, fitting)) {
    throw new RangeError(
      `After a shape's + comes sphere or one of ${Object.keys(PATTERNS).join(', ')}, but got "${fitting}".`,
    );
  }
  const hardware = fitting === 'sphere' ? ({ housing: fitting } as const) : { pattern: fitting as Pattern };
  return customArray({ ...array, ...hardware, name: `${array.name}+${fitting}` });
}

function normalise(text: string): string {
  return text.trim().toLowerCase();
}
