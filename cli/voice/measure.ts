import { statSync } from 'node:fs';
import type { Block } from '../../src/dsp/audio.ts';
import type { Stretch } from '../../src/formats/excerpt.ts';
import { formatPointProcess } from '../../src/formats/point-process.ts';
import { aboutFile } from '../../src/node/errors.ts';
import { systemPath } from '../../src/node/system-path.ts';
import { VoiceMeter, type VoiceOptions, type VoiceRow } from '../../src/pipeline/voice.ts';
import type { Tier } from '../../src/voice/intervals.ts';
import { type InputFlags, openInput } from '../input.ts';
import { warn } from '../messages.ts';
import { writeResult } from '../output.ts';
import type { Take } from './takes.ts';

/** Aligners and codecs round a recording's length by less than this. */
const LENGTH_MISMATCH_SECONDS = 0.1;

/** One recording's rows, with the times of the whole file. It also writes the pulses, if they are wanted. */
export async function measureTake(take: Take, options: VoiceOptions, flags: InputFlags): Promise<VoiceRow[]> {
  const onWarning = (message: string) => warn(`${take.name}: ${message}`);
  await using audio = await openInput(take.paths, flags);
  const { sampleRate, channelCount, startSeconds = 0 } = audio;
  const tiers = options.tiers?.map((tier) => within(tier, { start: flags.start && startSeconds, end: flags.end }));
  let sampleCount = 0;
  const { rows, pulses } = await aboutFile(take.name, async () => {
    const meter = new VoiceMeter({ ...options, tiers, sampleRate, channelCount, onWarning });
    const canReopen = take.paths.every((path) => path !== '-' && statSync(systemPath(path)).isFile());
    const kept: Block[] = [];
    for await (const block of audio.blocks) {
      meter.push(block);
      sampleCount += block[0].length;
      if (meter.passCount > 1 && !canReopen) kept.push(block.map((samples) => samples.slice()));
    }
    meter.flush();
    if (meter.passCount > 1) {
      await using again = canReopen ? await openInput(take.paths, flags, () => {}) : undefined;
      for await (const block of again?.blocks ?? kept) meter.push(block);
      meter.flush();
    }
    return meter.result();
  });

  const seconds = sampleCount / sampleRate;
  const beyond = rows.filter(({ end }) => end > seconds + LENGTH_MISMATCH_SECONDS);
  if (beyond.length > 0) {
    const end = (startSeconds + seconds).toFixed(2);
    onWarning(
      `It ends at ${end} s, before ${beyond.length} of the intervals in ${take.intervals} do; check that they belong together.`,
    );
  }
  if (rows.length === 0) onWarning(`${take.intervals} has no labelled interval to measure.`);
  if (take.pulses) {
    const times = pulses.map((time) => startSeconds + time);
    await writeResult(formatPointProcess(times, startSeconds, startSeconds + seconds), take.pulses);
  }
  return rows.map((row) => ({ ...row, start: startSeconds + row.start, end: startSeconds + row.end }));
}

/** What lies in a stretch, with times from its start. */
function within({ name, intervals }: Tier, { start: from, end: to = Infinity }: Stretch): Tier {
  const [first, origin] = [from || -Infinity, from ?? 0];
  return {
    name,
    intervals: intervals
      .filter(({ start, end }) => start < to && (end > first || start === first))
      .map(({ start, end, label }) => ({
        start: Math.max(start, first) - origin,
        end: Math.min(end, to) - origin,
        label,
      })),
  };
}
