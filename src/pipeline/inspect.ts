import { describeLag } from '../channels/alignment.ts';
import { type ChannelFault, describeFinding } from '../channels/channel-check.ts';
import { type ChannelLevels, Survey } from '../channels/survey.ts';
import { describeMisfit, GeometryCheck, type GeometryFit } from '../direction/geometry-check.ts';
import { type AudioInput, type Block, type StreamFormat, toAudio } from '../dsp/audio.ts';
import { checkOptions, type OptionNames } from '../dsp/options.ts';
import { type Stage, sink } from '../dsp/stage.ts';
import { channelStages } from './channel-stages.ts';
import { chooseChannels, type InputOptions, InputStage } from './input.ts';
import { FORMAT_NAMES } from './option-names.ts';

/** Settings of `inspect` and `Inspector`. None is needed. */
export type InspectOptions = Pick<InputOptions, 'array' | 'channels' | 'playbackChannels'>;

const NAMES: OptionNames<InspectOptions> = { array: true, channels: true, playbackChannels: true };

/** One channel's levels and health. */
export interface ChannelReport extends ChannelLevels {
  channel: number;
  /** False for a channel that the array or `channels` leaves out, such as a device's playback. */
  isMicrophone: boolean;
  /** Seconds by which it runs behind the first good microphone, or ahead if negative; 0 if it is in step. */
  lagSeconds: number;
  /** Empty if the channel is well. */
  faults: (ChannelFault | 'processed' | 'swapped' | 'out-of-step')[];
}

/** What a recording holds, and what is wrong with it. */
export interface Inspection {
  sampleRate: number;
  /** Samples in each channel. */
  frames: number;
  channels: ChannelReport[];
  /** Absent without an array, or without a second of a distinct source to judge by. */
  geometry?: GeometryFit;
  /** A sentence for each fault of a microphone or of the geometry, with its time. */
  problems: string[];
}

/** A fault's length is told if it was absent for this long after it began. */
const ENDED_SECONDS = 0.5;
const MIN_CLIPPED_SHARE = 0.001;
/** A noise suppressor or a gate widens a channel's range by this much over the middle of at least so many channels. */
const PROCESSED = { extraRangeDb: 12, channelCount: 3, seconds: 1 };

/** Measures each channel of a recording, and names the faulty ones and a geometry that does not fit. */
export function inspect(audio: AudioInput, options: InspectOptions = {}): Inspection {
  const { sampleRate, channels } = toAudio(audio);
  checkOptions('inspect', options, NAMES);
  const inspector = new Inspector({ ...options, sampleRate, channelCount: channels.length });
  inspector.push(channels);
  inspector.flush();
  return inspector.result();
}

/** Inspects a stream, in flat memory. A sample that is not finite is refused. */
export class Inspector {
  private readonly format: StreamFormat;
  /** The stream's channel of each microphone. */
  private readonly microphones: number[];
  private readonly survey: Survey;
  private readonly check: ReturnType<typeof channelStages>;
  private readonly lags = new Map<number, number>();
  private readonly geometry?: GeometryCheck;
  private readonly inputs: Stage<Block>[];

  constructor(options: StreamFormat & InspectOptions) {
    checkOptions('Inspector', options, { ...FORMAT_NAMES, ...NAMES });
    const { sampleRate, channelCount } = options;
    const { indices, array } = chooseChannels(options, options);
    this.format = { sampleRate, channelCount };
    this.microphones = indices;
    this.survey = new Survey(this.format);
    const end = sink<Block>(() => {});
    if (array) this.geometry = new GeometryCheck({ sampleRate, array, findSwap: true }, end);
    this.check = channelStages(
      {
        sampleRate,
        channelCount: indices.length,
        array,
        live: false,
        onLag: (channel, seconds) => this.lags.set(indices[channel], seconds),
      },
      this.geometry ?? end,
    );
    this.inputs = [
      new InputStage(this.format, { live: false }, this.survey),
      new InputStage(this.format, { ...options, live: false }, this.check.stage),
    ];
  }

  push(block: Block): void {
    for (const input of this.inputs) input.push(block);
  }

  /** Ends the stream. */
  flush(): void {
    for (const input of this.inputs) input.flush();
  }

  reset(): void {
    for (const input of this.inputs) input.reset();
    this.lags.clear();
  }

  /** What is known so far. Until `flush`, the faults lag some seconds behind. */
  result(): Inspection {
    const { survey, microphones } = this;
    const { sampleRate, channelCount } = this.format;
    const channels = Array.from({ length: channelCount }, (_, channel): ChannelReport => {
      const lagSeconds = this.lags.get(channel) ?? 0;
      return {
        channel,
        ...survey.levelsOf(channel),
        isMicrophone: microphones.includes(channel),
        lagSeconds,
        faults: [],
      };
    });
    const problems: string[] = [];
    const note = (channel: number, kind: ChannelReport['faults'][number], problem: string) => {
      const { faults, isMicrophone } = channels[channel];
      if (faults.includes(kind)) return;
      faults.push(kind);
      if (isMicrophone && !problems.includes(problem)) problems.push(problem);
    };

    for (const [channel, seconds] of this.lags) note(channel, 'out-of-step', describeLag(channel, seconds));
    for (const finding of this.check.findings()) {
      const channel = microphones[finding.channel];
      const hasEnded = finding.time + finding.seconds < survey.frames / sampleRate - ENDED_SECONDS;
      const length = hasEnded ? ` That lasted ${finding.seconds.toFixed(1)} s in all.` : '';
      note(channel, finding.kind, describeFinding({ ...finding, channel }) + length);
    }
    const processedRangeDb = this.processedRangeDb(channels);
    for (const { channel, clippedShare, rangeDb } of channels) {
      const name = `Channel ${channel}`;
      const percent = (100 * clippedShare).toFixed(1);
      if (survey.isConstant(channel)) note(channel, 'dead', `${name} is dead throughout.`);
      if (clippedShare > MIN_CLIPPED_SHARE)
        note(channel, 'clipped', `${name} is clipped in ${percent} % of its samples.`);
      if (rangeDb > processedRangeDb) {
        note(
          channel,
          'processed',
          `${name} has far quieter pauses than the others: it is processed, or much nearer the talker.`,
        );
      }
    }
    const geometry = this.geometryFit();
    for (const channel of geometry?.swapped ?? []) channels[channel].faults.push('swapped');
    if (geometry && !geometry.fits) problems.push(describeMisfit(geometry));
    return { sampleRate, frames: survey.frames, channels, ...(geometry && { geometry }), problems };
  }

  /** The range above which a channel counts as processed. */
  private processedRangeDb(channels: readonly ChannelReport[]): number {
    const isWell = ({ channel, isMicrophone, faults }: ChannelReport) =>
      isMicrophone && faults.length === 0 && !this.survey.isConstant(channel);
    const ranges = channels.filter(isWell).map(({ rangeDb }) => rangeDb);
    const canTell =
      ranges.length >= PROCESSED.channelCount && this.survey.frames >= PROCESSED.seconds * this.format.sampleRate;
    return canTell
      ? ranges.sort((a, b) => a - b)[ranges.length >> 1] + PROCESSED.extraRangeDb
      : Number.POSITIVE_INFINITY;
  }

  /** The verdict on the geometry, with the stream's channel numbers. */
  private geometryFit(): GeometryFit | undefined {
    const fit = this.geometry?.fit;
    return fit?.swapped
      ? { ...fit, swapped: [this.microphones[fit.swapped[0]], this.microphones[fit.swapped[1]]] }
      : fit;
  }
}
