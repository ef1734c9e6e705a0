import type { Command } from 'commander';
import { DIRECTION_METHODS, type DirectionMethodName } from '../../src/direction/evidence.ts';
import type { DirectionFrame } from '../../src/direction/finder.ts';
import type { FoundDirection } from '../../src/direction/scanner.ts';
import type { AudioStream } from '../../src/formats/audio-stream.ts';
import { type Output, withOutput } from '../../src/node/output.ts';
import { Locator } from '../../src/pipeline/locate.ts';
import { roundedDirection } from '../directions.ts';
import { choiceOption } from '../flags.ts';
import { addInputFlags, type InputFlags, inputSettings, openInput } from '../input.ts';
import { warn, warnOfDropped } from '../messages.ts';
import { destinationOf, protectInputs, writeResult } from '../output.ts';

interface LocateFlags extends InputFlags {
  method?: DirectionMethodName;
  overTime?: boolean;
  json?: boolean;
  output?: string;
}

const CSV_COLUMNS = ['time', 'azimuthDeg', 'elevationDeg', 'strength', 'isHeld'] as const;

export function register(program: Command): void {
  const command = program
    .command('locate')
    .description("find the talker's direction")
    .argument('<input...>', 'a recording, or - for standard input')
    .addOption(
      choiceOption('--method <name>', 'talker by default; the others find the strongest source', DIRECTION_METHODS),
    )
    .option('--over-time', 'about four directions a second, as CSV or with --json as JSON lines')
    .option('--json', 'print JSON')
    .option('-o, --output <path>', 'a file; by default standard output');
  addInputFlags(command).action(locate);
}

async function locate(inputs: string[], flags: LocateFlags): Promise<void> {
  const { method, overTime, json, output } = flags;
  const { array, channels } = await inputSettings(flags);
  if (!array) throw new Error("Finding a direction needs the microphones' positions; name them with --array.");
  protectInputs([...inputs, flags.array], [output]);
  const audio = await openInput(inputs, flags);
  try {
    const { sampleRate, channelCount } = audio;
    const live = Boolean(overTime) && inputs[0] === '-';
    const locator = new Locator({ sampleRate, channelCount, array, channels, method, live, onWarning: warn });
    if (overTime) return await withOutput(destinationOf(output), (to) => follow(audio, locator, to, json));
    for await (const block of audio.blocks) locator.push(block);
    locator.flush();
    const found = locator.result();
    await writeResult(json ? jsonLine(found) : describe(found), output);
  } finally {
    await audio.close();
  }
}

async function follow(audio: AudioStream, locator: Locator, output: Output, json?: boolean): Promise<void> {
  const lines = json ? [] : [`${CSV_COLUMNS.join()}\n`];
  const add = (frame: DirectionFrame) => lines.push(json ? jsonLine(frame) : csvLine(frame));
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

function csvLine(frame: DirectionFrame): string {
  return `${CSV_COLUMNS.map((column) => roundedDirection(column, frame[column])).join()}\n`;
}

function describe({ ambiguity, mirror, ...direction }: FoundDirection): string {
  const angles = ({ azimuthDeg, elevationDeg }: Pick<FoundDirection, 'azimuthDeg' | 'elevationDeg'>) =>
    Object.entries({ azimuth: azimuthDeg, elevation: elevationDeg })
      .flatMap(([name, value]) => (value === undefined ? [] : `${name} ${roundedDirection('Deg', value)}°`))
      .join(', ');
  if (!mirror || angles(mirror) === angles(direction)) return `${angles(direction)}\n`;
  const doubt =
    ambiguity === 'cone'
      ? `The microphones lie on a line, so every direction at this angle to it fits as well, such as the mirror image at ${angles(mirror)}.`
      : `The microphones lie in a plane, so the mirror image at ${angles(mirror)} fits as well.`;
  return `${angles(direction)}\n${doubt}\n`;
}
