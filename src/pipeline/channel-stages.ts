import { aperture, type MicrophoneArray, SPEED_OF_SOUND } from '../../arrays/index.ts';
import { Alignment, type AlignmentOptions } from '../channels/alignment.ts';
import { ChannelCheck, type ChannelCheckOptions, type ChannelFinding } from '../channels/channel-check.ts';
import { ALIGNMENT } from '../channels/lag-finder.ts';
import type { Block } from '../dsp/audio.ts';
import type { Delayed, Stage } from '../dsp/stage.ts';

export interface ChannelStagesOptions extends Omit<ChannelCheckOptions, 'settings'>, Pick<AlignmentOptions, 'onLag'> {
  array?: MicrophoneArray;
  live: boolean;
}

/** Offline, the check looks this far ahead; one channel only has its offset to learn. */
const LOOK_AHEAD_SECONDS = { several: 6, one: 1 };
/** Beyond so many samples a second, which 32 channels have at 48 kHz, both stages look less far, to keep to their memory. */
const FULL_REACH_SAMPLE_RATE = 32 * 48_000;

/** The alignment, where it applies, and then the channel check. The latency is in samples. */
export function channelStages(
  { array, live, onLag, onFinding, ...options }: ChannelStagesOptions,
  next: Stage<Block>,
): Delayed<Block> & { findings(): ChannelFinding[] } {
  const { sampleRate, channelCount } = options;
  const share = Math.min(1, FULL_REACH_SAMPLE_RATE / (sampleRate * channelCount));
  const lookAheadSeconds = live ? 0 : share * LOOK_AHEAD_SECONDS[channelCount > 1 ? 'several' : 'one'];
  const isReal = ({ kind, channel, time }: ChannelFinding): boolean =>
    kind !== 'dead' || !alignment?.isPadding(channel, time);
  const check = new ChannelCheck(
    { ...options, lookAheadSeconds, onFinding: (finding) => isReal(finding) && onFinding?.(finding) },
    next,
  );
  const settings = {
    reachSeconds: share * ALIGNMENT.reachSeconds,
    stretchSeconds: share * ALIGNMENT.stretchSeconds,
    toleranceSeconds: Math.max(ALIGNMENT.toleranceSeconds, array ? (1.2 * aperture(array)) / SPEED_OF_SOUND : 0),
  };
  const alignment =
    live || channelCount === 1 ? undefined : new Alignment({ sampleRate, channelCount, onLag, settings }, check);
  return {
    stage: alignment ?? check,
    latency: check.latencySamples + (alignment?.latencySamples ?? 0),
    findings: () => check.findings.filter(isReal),
  };
}
