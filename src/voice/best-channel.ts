import type { Block, StreamFormat } from '../dsp/audio.ts';
import { powerToDb } from '../dsp/decibels.ts';
import { Framer } from '../dsp/framer.ts';
import { type Stage, sink } from '../dsp/stage.ts';
import { meanOf } from '../dsp/sums.ts';
import { TINY, vectors } from '../kernels/vectors.ts';
import type { Interval } from './intervals.ts';
import { quantile, sorted } from './statistics.ts';

export const CHANNEL_CHOICE = {
  stepSeconds: 0.1,
  /** A channel's noise is this quantile of its levels. */
  noiseQuantile: 0.1,
  /** Levels further below the loudest, as those of digital silence are, count as equal. */
  rangeDb: 90,
  /** A sound that stands out less from every channel's noise has no pauses to judge by, and the loudest channel wins. */
  minSnrDb: 2,
  /** A channel that hears the talker this much better than any other is the talker's own microphone. */
  ownMicrophoneDb: 6,
};

export interface ChosenChannel {
  channel: number;
  /** The other channels would add nothing but other talkers. */
  isOwn: boolean;
}

/** Notes each channel's level over time, to tell which hears a talker best. */
export class ChannelLevels {
  readonly input: Stage<Block>;
  private readonly levelsDb: number[][];
  private readonly settings: typeof CHANNEL_CHOICE;

  constructor({ sampleRate, channelCount }: StreamFormat, settings = CHANNEL_CHOICE) {
    this.settings = settings;
    this.levelsDb = Array.from({ length: channelCount }, () => []);
    const length = Math.round(settings.stepSeconds * sampleRate);
    const note = (samples: Float32Array, channel: number) => {
      const v = vectors();
      const sound = v.load(samples);
      const centred = v.affine(sound, 1, -v.sum(sound) / length);
      this.levelsDb[channel].push(powerToDb(v.dot(centred, centred) + TINY));
    };
    const frames = sink<Block>((block) => block.forEach(note));
    this.input = new Framer({ channelCount, length, hop: length, alignment: 'covering' }, frames);
  }

  /** The candidate in which these intervals stand furthest above the noise. Means of decibels discount brief overlaps. */
  best(intervals: readonly Interval[], candidates: readonly number[]): ChosenChannel {
    const { stepSeconds, noiseQuantile, rangeDb, minSnrDb, ownMicrophoneDb } = this.settings;
    const rising = candidates.map((channel) => sorted(this.levelsDb[channel]));
    const lowestDb = Math.max(...rising.map((levels) => quantile(levels, 1))) - rangeDb;
    const heard = candidates.map((channel, place) => {
      const noiseDb = Math.max(lowestDb, quantile(rising[place], noiseQuantile));
      const levels = intervals.flatMap(({ start, end }) =>
        this.levelsDb[channel].slice(Math.max(0, start / stepSeconds), Math.max(0, end / stepSeconds + 1)),
      );
      const levelDb = meanOf(levels.map((level) => Math.max(level, noiseDb)));
      return { channel, levelDb, snrDb: levelDb - noiseDb };
    });
    const measure = heard.some(({ snrDb }) => snrDb >= minSnrDb) ? 'snrDb' : 'levelDb';
    const [best, second] = heard.sort((a, b) => b[measure] - a[measure]);
    return { channel: best.channel, isOwn: !second || best[measure] - second[measure] >= ownMicrophoneDb };
  }
}
