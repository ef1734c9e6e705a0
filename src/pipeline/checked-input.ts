import { describeLag } from '../channels/alignment.ts';
import { describeFinding } from '../channels/channel-check.ts';
import { GeometryCheck } from '../direction/geometry-check.ts';
import type { Block, StreamFormat } from '../dsp/audio.ts';
import type { Delayed, Stage } from '../dsp/stage.ts';
import { EchoCanceller } from '../echo/canceller.ts';
import { channelStages } from './channel-stages.ts';
import { type InputOptions, InputStage } from './input.ts';
import { NOT_PUSHED, PlaybackInput } from './playback.ts';
import type { Setup } from './setup.ts';

/** The head of every job. */
export class CheckedInput extends InputStage {
  /** The longest that it holds a sample back. */
  readonly latencySamples: number;
  private readonly playback?: PlaybackInput;

  /** `checks` makes the stages that the microphones pass before their echo is removed. */
  constructor(
    options: StreamFormat & InputOptions,
    { sampleRate, channelCount, live }: StreamFormat & { live: boolean },
    checks: (next: Stage<Block>) => Delayed<Block>,
    next: Stage<Block>,
  ) {
    const playback = PlaybackInput.of(options, live);
    const canceller =
      playback &&
      new EchoCanceller(
        { sampleRate, channelCount, live, playback: playback.format, mayBeMiswired: playback.isPresumed },
        next,
      );
    const channels = checks(canceller ?? next);
    super(options, { ...options, live }, channels.stage);
    this.latencySamples = channels.latency + (canceller?.latencySamples ?? 0);
    this.playback = playback;
    if (playback) playback.receive = (block) => canceller?.pushPlayback(block);
  }

  pushPlayback(block: Block): void {
    if (!this.playback) throw new Error(NOT_PUSHED);
    this.playback.push(block);
  }

  override reset(): void {
    this.playback?.reset();
    super.reset();
  }

  protected override take(block: Block): void {
    this.playback?.accompany(block, this.sampleCount);
    super.take(block);
  }
}

/** The stages that every job starts with: the input's own checks, those of the channels and the geometry, and playback cancellation. */
export function checkedInput(options: StreamFormat & InputOptions, setup: Setup, next: Stage<Block>): CheckedInput {
  return new CheckedInput(options, setup, (after) => checkedChannels(options, setup, after), next);
}

function checkedChannels({ onWarning }: InputOptions, setup: Setup, next: Stage<Block>): Delayed<Block> {
  const { sampleRate, channelCount, indices, array, direction, beamformer, live } = setup;
  const isBlind = !direction && (beamformer === 'mvdr' || beamformer === 'max-snr');
  // The blind beam takes an inverted channel as it is, and the geometry would then be blamed for it.
  const hasInverted = (): boolean => isBlind && stages.findings().some(({ kind }) => kind === 'inverted');
  const onMisfit = (message: string) => hasInverted() || onWarning?.(message);
  const stages = channelStages(
    {
      sampleRate,
      channelCount,
      array,
      live,
      keepCopies: !isBlind,
      keepPolarity: isBlind,
      onLag: (channel, seconds) => onWarning?.(describeLag(indices[channel], seconds)),
      onFinding: (finding) => onWarning?.(describeFinding({ ...finding, channel: indices[finding.channel] })),
    },
    channelCount > 1 && array && onWarning ? new GeometryCheck({ sampleRate, array, onWarning: onMisfit }, next) : next,
  );
  return stages;
}
