import type { Stretch } from '../../src/formats/excerpt.ts';
import { collectAudio } from '../../src/node/read-audio.ts';
import { openInput } from '../input.ts';
import { warn } from '../messages.ts';

/** One channel of a file. */
export interface Signal {
  path: string;
  sampleRate: number;
  channelCount: number;
  samples: Float32Array;
}

/** Other tools often drop or add a last frame. */
const MAX_SURPLUS_SECONDS = 0.1;

export async function readChannel(path: string, asked: number): Promise<Signal> {
  const reader = await openInput(path);
  try {
    const { sampleRate, channelCount } = reader;
    const channel = channelCount === 1 ? 0 : asked;
    if (!(Number.isInteger(channel) && channel >= 0 && channel < channelCount)) {
      throw new Error(`${path} has channels 0 to ${channelCount - 1}, but --channel is ${asked}.`);
    }
    async function* picked() {
      for await (const block of reader.blocks) yield [block[channel]];
    }
    const [samples] = (await collectAudio({ ...reader, channelCount: 1, blocks: picked() })).channels;
    const bad = samples.findIndex((sample) => !Number.isFinite(sample));
    if (bad >= 0)
      throw new Error(`${path} has ${samples[bad]} in channel ${channel} at ${bad / sampleRate} s; repair it.`);
    return { path, sampleRate, channelCount, samples };
  } finally {
    await reader.close();
  }
}

const seconds = ({ samples, sampleRate }: Signal) => samples.length / sampleRate;

/** The stretch of a reference and of the signals after it. One that is about as long as the stretch was cut before. */
function cutAlike(signals: Signal[], { start = 0, end = Infinity }: Stretch): Signal[] {
  const whole = seconds(signals[0]);
  const part = Math.min(end, whole) - start;
  if (part <= 0) throw new Error(`${signals[0].path} ends at ${whole.toFixed(3)} s, so there is nothing to score.`);
  return signals.map((signal) => {
    if (Math.abs(seconds(signal) - part) < Math.abs(seconds(signal) - whole)) return signal;
    const [from, to] = [start, end].map((time) => Math.round(time * signal.sampleRate));
    return { ...signal, samples: signal.samples.subarray(from, to) };
  });
}

/** The samples of a stretch of signals that start together, cut to the shortest. The first is a reference. */
export function commonPart(wholes: Signal[], stretch: Stretch): Float32Array[] {
  const signals = cutAlike(wholes, stretch);
  const [first] = signals;
  for (const other of signals) {
    if (other.sampleRate !== first.sampleRate) {
      throw new Error(
        `${other.path} is at ${other.sampleRate} Hz but ${first.path} at ${first.sampleRate} Hz; resample one.`,
      );
    }
    const lengths = `${other.path} lasts ${seconds(other).toFixed(3)} s but ${first.path} ${seconds(first).toFixed(3)} s`;
    if (Math.abs(seconds(other) - seconds(first)) > MAX_SURPLUS_SECONDS)
      throw new Error(`${lengths}; cut them alike, or give --start and --end.`);
    if (seconds(other) !== seconds(first)) warn(`${lengths}; they are taken to start together.`);
  }
  const length = Math.min(...signals.map(({ samples }) => samples.length));
  return signals.map(({ samples }) => samples.subarray(0, length));
}
