import { Alignment } from '../channels/alignment.ts';
import { type AudioInput, type Block, type StreamFormat, toAudio } from '../dsp/audio.ts';
import { checkOptions, type OptionNames } from '../dsp/options.ts';
import { fork, type Stage } from '../dsp/stage.ts';
import type { PitchFrame } from '../pitch/track.ts';
import { VoiceAnalysis } from '../voice/analysis.ts';
import { ChannelLevels, type ChosenChannel } from '../voice/best-channel.ts';
import type { Interval, Tier } from '../voice/intervals.ts';
import { IntervalMeasurer, type VoiceMeasures } from '../voice/measures.ts';
import { VOICE_SETTINGS, type VoiceSettings } from '../voice/settings.ts';
import { chooseChannels, type InputOptions, InputStage } from './input.ts';
import { type InspectOptions, Inspector } from './inspect.ts';
import { FORMAT_NAMES } from './option-names.ts';
import { type EstimatorOptions, pitchRange } from './pitch-chain.ts';
import type { FrontEndOptions } from './setup.ts';
import { linearBeam, type MeasuredChannel, voiceChain } from './voice-chain.ts';

/** Settings of `measureVoice` and `VoiceMeter`. None is needed. */
export interface VoiceOptions
  extends Pick<InputOptions, 'array' | 'channels' | 'onWarning'>,
    Pick<EstimatorOptions, 'fmin' | 'fmax'> {
  /** Each labelled interval gets a row, and each tier is taken for one talker. Default: one row for the recording. */
  tiers?: readonly Tier[];
  /** At how many times in each interval pitch and formants are also given. Default 0. */
  points?: number;
  /** Five formants are sought below this many hertz. Default 5,500; 5,000 suits most men. */
  formantCeiling?: number;
  /** Measure the linear beam of all microphones, in place of the best one as it was recorded. */
  beam?: boolean;
  /** Of the beam. Default `off`: `auto` helps much in running speech, but spoils a held vowel. */
  dereverberation?: FrontEndOptions['dereverberation'];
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
  array: true,
  channels: true,
  onWarning: true,
  fmin: true,
  fmax: true,
  tiers: true,
  points: true,
  formantCeiling: true,
  beam: true,
  dereverberation: true,
};
const MAX_POINTS = 1000;
const CEILINGS = { lowest: 3000, highest: 10_000 };
const WHOLE_RECORDING: Tier = { name: '', intervals: [{ start: 0, end: Number.POSITIVE_INFINITY, label: '' }] };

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
  /** The stream's channel of each microphone. Below, a channel counts among these. */
  private readonly microphones: number[];
  private input: InputStage;
  private endedPasses = 0;
  /** For each tier. Those on one channel share theirs. */
  private readonly measured: MeasuredChannel[] = [];
  private onFrame?: (frame: PitchFrame) => void;

  constructor(options: StreamFormat & VoiceOptions) {
    checkOptions('VoiceMeter', options, { ...NAMES, ...FORMAT_NAMES });
    checkVoiceOptions(options);
    const { sampleRate, channelCount, array, channels, onWarning, beam, dereverberation = 'off' } = options;
    const { formantCeiling = VOICE_SETTINGS.formants.ceilingHz } = options;
    this.options = options;
    this.settings = { ...VOICE_SETTINGS, formants: { ...VOICE_SETTINGS.formants, ceilingHz: formantCeiling } };
    this.tiers = options.tiers?.map(labelledPart) ?? [WHOLE_RECORDING];
    this.microphones = chooseChannels(options, options).indices;
    const isMono = this.microphones.length === 1;
    if (beam && isMono) throw new RangeError('A beam needs several channels, but there is one.');
    this.passCount = isMono || beam ? 1 : 2;
    const stream = { sampleRate, channelCount, array, channels };
    const oneChannel = () =>
      this.chain(
        1,
        this.tiers.map(() => ({ channel: 0, isOwn: true })),
      );
    this.input = isMono
      ? this.microphonesInto(oneChannel())
      : new InputStage(
          stream,
          { live: false },
          beam ? linearBeam({ ...stream, onWarning, dereverberation }, oneChannel()) : this.survey(stream),
        );
  }

  /** Takes a block of any length. In the last pass, `onFrame` gets the first tier's pitch frames. */
  push(block: Block, onFrame?: (frame: PitchFrame) => void): void {
    this.onFrame = onFrame;
    this.input.push(block);
  }

  /** Ends a pass. */
  flush(onFrame?: (frame: PitchFrame) => void): void {
    this.onFrame = onFrame;
    this.input.flush();
    this.endedPasses++;
  }

  /** The measures, once every pass has ended. */
  result(): VoiceResult {
    const { settings, options, measured, passCount } = this;
    if (this.endedPasses < passCount)
      throw new Error(`Push and flush the stream ${passCount} times before the result.`);
    const { fmin } = pitchRange(options);
    const whole = { start: 0, end: this.input.sampleCount / options.sampleRate, label: '' };
    const rows = this.tiers.flatMap((tier, place) => {
      const { frames, pulses } = measured[place].analysis;
      const measurer = new IntervalMeasurer({ frames, pulses, fmin, settings });
      const channel = options.beam ? 'beam' : this.microphones[measured[place].channel];
      return (tier === WHOLE_RECORDING ? [whole] : tier.intervals).map(({ start, end, label }): VoiceRow => {
        const measures = measurer.measure({ start, end, label }, options.points ?? 0);
        return { tier: tier.name, label, start, end, duration: end - start, channel, ...measures };
      });
    });
    return { rows, pulses: Float64Array.from(measured[0]?.analysis.pulses ?? [], ({ time }) => time) };
  }

  /** The first of two passes. Its end sets up the second. */
  private survey(stream: StreamFormat & InspectOptions): Stage<Block> {
    const { microphones } = this;
    const inspector = new Inspector(stream);
    const levels = new ChannelLevels(stream);
    const choose = () => {
      const { channels, problems } = inspector.result();
      for (const problem of problems) this.options.onWarning?.(problem);
      const has = (channel: number, ...faults: string[]) => channels[channel].faults.some((f) => faults.includes(f));
      const sound = microphones.filter((channel) => !has(channel, 'dead', 'hissing', 'clipped'));
      const choices = this.tiers.map(({ intervals }) => {
        const { channel, isOwn } = levels.best(intervals, sound.length > 0 ? sound : microphones);
        return { channel: microphones.indexOf(channel), isOwn };
      });
      const format = { sampleRate: stream.sampleRate, channelCount: microphones.length };
      const chain = this.chain(format.channelCount, choices);
      const isInStep = !microphones.some((channel) => has(channel, 'out-of-step'));
      this.input = this.microphonesInto(isInStep ? chain : new Alignment(format, chain));
    };
    return fork(fork(inspector, levels.input), { push() {}, flush: choose, reset() {} });
  }

  private microphonesInto(next: Stage<Block>): InputStage {
    return new InputStage(this.options, { channels: this.microphones, live: false }, next);
  }

  /** Gives each tier an analysis of the channel that was chosen for it. */
  private chain(channelCount: number, choices: ChosenChannel[]): Stage<Block> {
    const { options, settings, tiers } = this;
    const { sampleRate, array } = options;
    const range = pitchRange(options);
    for (const [channel, places] of Map.groupBy(choices.keys(), (place) => choices[place].channel)) {
      const intervals = places.flatMap((place) => tiers[place].intervals);
      const analysis = new VoiceAnalysis({ sampleRate, fmin: range.fmin, intervals, settings });
      const measured = { channel, isOwn: places.every((place) => choices[place].isOwn), analysis };
      for (const place of places) this.measured[place] = measured;
    }
    const onFrame = (frame: PitchFrame) => this.onFrame?.(frame);
    return voiceChain({ sampleRate, channelCount, array, ...range }, [...new Set(this.measured)], onFrame);
  }
}

function labelledPart({ name, intervals }: Tier): Tier {
  return { name, intervals: intervals.filter(({ label }) => label.trim() !== '') };
}

function checkVoiceOptions(options: VoiceOptions): void {
  const { points = 0, formantCeiling = CEILINGS.lowest, tiers = [] } = options;
  pitchRange(options);
  if (!options.beam && (options.dereverberation ?? 'off') !== 'off') {
    throw new RangeError('A microphone is measured as it was recorded; ask for the beam with dereverberation.');
  }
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
