import { type Command, Option } from 'commander';
import { DIRECTION_METHODS, type DirectionMethodName } from '../../src/direction/cross-spectra.ts';
import type { DirectionFrame, OverallDirection } from '../../src/direction/finder.ts';
import type { FoundDirection } from '../../src/direction/scanner.ts';
import type { AudioStream } from '../../src/formats/audio-stream.ts';
import { type Output, withOutput } from '../../src/node/output.ts';
import { Locator } from '../../src/pipeline/locate.ts';
import { roundedDirection } from '../directions.ts';
import { choiceOption } from '../flags.ts';
import { addInputFlags, type InputFlags, inputSettings, openInput } from '../input.ts';
import { warn, warnOfDropped } from '../messages.ts';
import { destinationOf, protectInputs, writeResult } from '../output.ts';
import { inWholeFile } from '../whole-file-times.ts';

interface LocateFlags extends InputFlags {
  method?: DirectionMethodName;
  overTime?: boolean;
  live?: boolean;
  json?: boolean;
  output?: string;
}

/** A table over time: its columns, and the rows that a frame gives. */
interface Table {
  columns: readonly string[];
  rowsOf(frame: DirectionFrame): object[];
}

const STRONGEST: Table = {
  columns: ['time', 'azimuthDeg', 'elevationDeg', 'strength', 'isHeld'],
  rowsOf: (frame) => [frame],
};

const SPEAKING: Table = {
  columns: ['time', 'talker', 'azimuthDeg', 'elevationDeg', 'strength'],
  rowsOf: ({ time, talkers }) => talkers.map((talker) => ({ time, ...talker })),
};

export function register(program: Command): void {
  const command = program
    .command('locate')
    .description("find each talker's direction")
    .argument('<input...>', 'a recording, or - for standard input')
    .addOption(
      choiceOption('--method <name>', 'talker by default; the others find the strongest source', DIRECTION_METHODS),
    )
    .option('--over-time', 'the strongest direction four times a second, as CSV or with --json as JSON lines')
    .addOption(new Option('--live', 'likewise, but a row for each talker who speaks at the time').conflicts('overTime'))
    .option('--json', 'print JSON')
    .option('-o, --output <path>', 'a file; by default standard output');
  addInputFlags(command).action(locate);
}

async function locate(inputs: string[], flags: LocateFlags): Promise<void> {
  const { method = 'talker', json, output } = flags;
  const { array, channels } = await inputSettings(flags);
  if (!array) throw new Error("Finding a direction needs the microphones' positions; name them with --array.");
  if (flags.live && method !== 'talker')
    throw new Error(`${method} does not tell talkers from other sound; use --over-time.`);
  protectInputs([...inputs, flags.array], [output]);
  const audio = await openInput(inputs, flags);
  try {
    const { sampleRate, channelCount, startSeconds } = audio;
    const table = flags.live ? SPEAKING : flags.overTime && STRONGEST;
    const live = Boolean(flags.live || (table && inputs[0] === '-'));
    const onWarning = (text: string) => warn(inWholeFile(text, startSeconds));
    const locator = new Locator({ sampleRate, channelCount, array, channels, method, live, onWarning });
    if (table)
      return await withOutput(destinationOf(output), (to) => follow(audio, locator, to, json ? undefined : table));
    for await (const block of audio.blocks) locator.push(block);
    locator.flush();
    const found = locator.result();
    await writeResult(json ? jsonLine(found) : describe(found), output);
  } finally {
    await audio.close();
  }
}

/** Writes each frame as soon as it is known: as a table's rows, or else as JSON. */
async function follow(audio: AudioStream, locator: Locator, output: Output, table?: Table): Promise<void> {
  const lines = table ? [`${table.columns.join()}\n`] : [];
  const add = (found: DirectionFrame) => {
    const frame = { ...found, time: found.time + (audio.startSeconds ?? 0) };
    lines.push(...(table ? table.rowsOf(frame).map((row) => csvLine(row, table.columns)) : [jsonLine(frame)]));
  };
  const drain = () => output.write(Buffer.from(lines.splice(0).join('')));
  for await (const block of audio.blocks) {
    locator.push(block, add);
    if (lines.length > 0) await drain();
  }
  locator.flush(add);
  await drain();
  warnOfDropped(locator);
}

function jsonLine(direction: FoundDirection): string {
  return `${JSON.stringify(direction, roundedDirection)}\n`;
}

function csvLine(row: object, columns: readonly string[]): string {
  return `${columns.map((column) => roundedDirection(column, Reflect.get(row, column))).join()}\n`;
}

/** The main direction comes first, whoever else spoke. */
function describe({ ambiguity, mirror, talkers, ...direction }: OverallDirection): string {
  const lines = [angles(direction)];
  if (talkers.length > 1) lines.push(...talkers.map((each) => `talker ${each.talker}: ${angles(each)}`));
  if (mirror && angles(mirror) !== angles(direction)) {
    lines.push(
      ambiguity === 'cone'
        ? `The microphones lie on a line, so every direction at this angle to it fits as well, such as the mirror image at ${angles(mirror)}.`
        : `The microphones lie in a plane, so the mirror image at ${angles(mirror)} fits as well.`,
    );
  }
  return `${lines.join('\n')}\n`;
}

function angles({ azimuthDeg, elevationDeg }: Pick<FoundDirection, 'azimuthDeg' | 'elevationDeg'>): string {
  return Object.entries({ azimuth: azimuthDeg, elevation: elevationDeg })
    .flatMap(([name, value]) => (value === undefined ? [] : `${name} ${roundedDirection('Deg', value)}°`))
    .join(', ');
}
