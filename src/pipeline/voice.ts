import { type AudioInput, type Block, type StreamFormat, toAudio } from '../dsp/audio.ts';
import { checkOptions, type OptionNames } from '../dsp/options.ts';
import type { PitchFrame } from '../pitch/track.ts';
import { VoiceAnalysis } from '../voice/analysis.ts';
import { ChannelLevels, type ChosenChannel } from '../voice/best-channel.ts';
import type { Interval, Tier } from '../voice/intervals.ts';
import { IntervalMeasurer, type VoiceMeasures } from '../voice/measures.ts';
import { VOICE_SETTINGS, type VoiceSettings } from '../voice/settings.ts';
import { chooseChannels, type InputOptions } from './input.ts';
import { Inspector } from './inspect.ts';
import { FORMAT_NAMES, INPUT_NAMES } from './option-names.ts';
import { type EstimatorOptions, pitchRange } from './pitch-chain.ts';
import { type Branch, beamBranch, channelBranch } from './voice-branch.ts';

/** Settings of `measureVoice` and `VoiceMeter`. None is needed. */
export interface VoiceOptions extends InputOptions, Pick<EstimatorOptions, 'fmin' | 'fmax'> {
  /** Each labelled interval gets a row, and each tier is taken for one talker. Default: one row for the recording. */
  tiers?: readonly Tier[];
  /** At how many times in each interval pitch and formants are also given. Default 0. */
  points?: number;
  /** Five formants are sought below this many hertz. Default 5,500; 5,000 suits most men. */
  formantCeiling?: number;
  /** Measure the linear beam of all microphones, in place of the best one as it was recorded. */
  beam?: boolean;
}

/** An interval and its measures. */
export interface VoiceRow extends Interval, VoiceMeasures {
  tier: string;
  duration: number;
  /** What was measured. */
  channel: number | 'beam';
}

/** The rows, tier by tier, and the time of each glottal pulse of the first tier's channel. */
export interface VoiceResult {
  rows: VoiceRow[];
  pulses: Float64Array;
}

const NAMES: OptionNames<VoiceOptions> = {
  ...INPUT_NAMES,
  fmin: true,
  fmax: true,
  tiers: true,
  points: true,
  formantCeiling: true,
  beam: true,
};
const MAX_POINTS = 1000;
const CEILINGS = { lowest: 3000, highest: 10_000 };
const WHOLE_RECORDING: Tier = { name: '', intervals: [{ start: 0, end: Number.POSITIVE_INFINITY, label: '' }] };
/** Long blocks are cut, so that only some seconds of sound wait for their pitch. */
const MAX_BLOCK_LENGTH = 2 ** 16;

/**
 * Pitch, intensity, voice quality and formants of a recording, or of each labelled interval in it.
 *
 * @example
 * const [{ f0Median, cppsDb }] = measureVoice(audio).rows;
 */
export function measureVoice(audio: AudioInput, options: VoiceOptions = {}): VoiceResult {
  checkOptions('measureVoice', options, NAMES);
  const { sampleRate, channels } = toAudio(audio);
  const meter = new VoiceMeter({ ...options, sampleRate, channelCount: channels.length });
  for (let pass = 0; pass < meter.passCount; pass++) {
    meter.push(channels);
    meter.flush();
  }
  return meter.result();
}

/** Takes the measures of `measureVoice` from a stream, without holding its sound. */
export class VoiceMeter {
  /** How often the stream must be pushed and flushed: twice if the first pass has to find the best channel. */
  readonly passCount: number;
  private readonly options: StreamFormat & VoiceOptions;
  private readonly settings: VoiceSettings;
  private readonly tiers: readonly Tier[];
  private survey?: { levels: ChannelLevels; inspector: Inspector };
  /** For each tier. Those on one channel share theirs. */
  private branches: Branch[] = [];
  private sampleCount = 0;
  private isFinished = false;

  constructor(options: StreamFormat & VoiceOptions) {
    checkOptions('VoiceMeter', options, { ...NAMES, ...FORMAT_NAMES });
    checkVoiceOptions(options);
    const { sampleRate, channelCount, array, channels, formantCeiling = VOICE_SETTINGS.formants.ceilingHz } = options;
    const { indices } = chooseChannels(options, options);
    if (options.beam && indices.length === 1) throw new RangeError('A beam needs several channels, but there is one.');
    this.options = options;
    this.settings = { ...VOICE_SETTINGS, formants: { ...VOICE_SETTINGS.formants, ceilingHz: formantCeiling } };
    const isLabelled = ({ label }: Interval) => label.trim() !== '';
    this.tiers = options.tiers?.map(({ name, intervals }) => ({ name, intervals: intervals.filter(isLabelled) })) ?? [
      WHOLE_RECORDING,
    ];
    this.passCount = indices.length > 1 && !options.beam ? 2 : 1;
    if (this.passCount === 1) this.branch(this.tiers.map(() => ({ channel: indices[0], isOwn: true })));
    else {
      const inspector = new Inspector({ sampleRate, channelCount, array, channels });
      this.survey = { levels: new ChannelLevels(options), inspector };
    }
  }

  /** Takes a block of any length. `onFrame` gets the first tier's pitch frames, in the last pass. */
  push(block: Block, onFrame?: (frame: PitchFrame) => void): void {
    if (this.survey) {
      this.survey.inspector.push(block);
      this.survey.levels.input.push(block);
      return;
    }
    for (let start = 0; start < block[0].length; start += MAX_BLOCK_LENGTH) {
      const part = block.map((samples) => samples.subarray(start, start + MAX_BLOCK_LENGTH));
      for (const branch of new Set(this.branches)) branch.push(part, branch === this.branches[0] ? onFrame : undefined);
    }
    this.sampleCount += block[0].length;
  }

  /** Ends a pass. */
  flush(onFrame?: (frame: PitchFrame) => void): void {
    if (this.survey) {
      this.branch(this.bestChannels(this.survey.levels, this.survey.inspector));
      this.survey = undefined;
      return;
    }
    for (const branch of new Set(this.branches)) branch.flush(branch === this.branches[0] ? onFrame : undefined);
    this.isFinished = true;
  }

  /** The measures, once every pass has ended. */
  result(): VoiceResult {
    if (!this.isFinished) throw new Error(`Push and flush the stream ${this.passCount} times before the result.`);
    const { settings, options, branches } = this;
    const { fmin } = pitchRange(options);
    const seconds = this.sampleCount / options.sampleRate;
    const rows = this.tiers.flatMap((tier, place) => {
      const { channel, analysis } = branches[place];
      const measurer = new IntervalMeasurer({ frames: analysis.frames, pulses: analysis.pulses, fmin, settings });
      const intervals = tier === WHOLE_RECORDING ? [{ start: 0, end: seconds, label: '' }] : tier.intervals;
      return intervals.map(({ start, end, label }): VoiceRow => {
        const measures = measurer.measure({ start, end, label }, options.points ?? 0);
        return { tier: tier.name, label, start, end, duration: end - start, channel, ...measures };
      });
    });
    return { rows, pulses: Float64Array.from(branches[0]?.analysis.pulses ?? [], ({ time }) => time) };
  }

  private bestChannels(levels: ChannelLevels, inspector: Inspector): ChosenChannel[] {
    inspector.flush();
    levels.input.flush();
    const microphones = inspector.result().channels.filter(({ isMicrophone }) => isMicrophone);
    const isSound = ({ faults }: (typeof microphones)[number]) =>
      !faults.some((fault) => fault === 'dead' || fault === 'hissing' || fault === 'clipped');
    const candidates = (microphones.some(isSound) ? microphones.filter(isSound) : microphones).map((m) => m.channel);
    return this.tiers.map(({ intervals }) => levels.best(intervals, candidates));
  }

  private branch(choices: ChosenChannel[]): void {
    const { options, settings, tiers } = this;
    const { sampleRate } = options;
    const { fmin } = pitchRange(options);
    for (const [channel, places] of Map.groupBy(choices.keys(), (place) => choices[place].channel)) {
      const intervals = places.flatMap((place) => tiers[place].intervals);
      const isOwn = places.every((place) => choices[place].isOwn);
      const analysis = new VoiceAnalysis({ sampleRate, fmin, intervals, settings });
      const branch = options.beam
        ? beamBranch(options, analysis)
        : channelBranch(options, { channel, isOwn }, analysis);
      for (const place of places) this.branches[place] = branch;
    }
  }
}

function checkVoiceOptions(options: VoiceOptions): void {
  const { points = 0, formantCeiling = CEILINGS.lowest, tiers = [] } = options;
  pitchRange(options);
  if (!(Number.isInteger(points) && points >= 0 && points <= MAX_POINTS)) {
    throw new RangeError(`Expected a whole number of points up to ${MAX_POINTS}, but got ${points}.`);
  }
  if (!(formantCeiling >= CEILINGS.lowest && formantCeiling <= CEILINGS.highest)) {
    throw new RangeError(
      `Expected a formant ceiling from ${CEILINGS.lowest} to ${CEILINGS.highest} Hz, but got ${formantCeiling}.`,
    );
  }
  const isInterval = ({ start, end, label }: Interval) =>
    Number.isFinite(end - start) && start <= end && typeof label === 'string';
  if (!Array.isArray(tiers) || !tiers.every((tier) => tier?.intervals?.every(isInterval))) {
    throw new TypeError(
      'Expected tiers as [{ name, intervals: [{ start, end, label }] }], with no end before its start.',
    );
  }
}
