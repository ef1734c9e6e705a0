import { ChannelCheck, describeFinding } from '../channels/channel-check.ts';
import { GeometryCheck } from '../direction/geometry-check.ts';
import type { Block, StreamFormat } from '../dsp/audio.ts';
import type { Stage } from '../dsp/stage.ts';
import { type InputOptions, InputStage } from './input.ts';

import type { Setup } from './setup.ts';

/** The stages that every job starts with: the input's own checks, then those of the channels and of the geometry. */
export function checkedInput(options: StreamFormat & InputOptions, setup: Setup, next: Stage<Block>): InputStage {
  const { onWarning } = options;
  const { sampleRate, channelCount, indices, array, direction, beamformer, live } = setup;
  let checked = next;
  if (channelCount > 1) {
    const isBlind = !direction && (beamformer === 'mvdr' || beamformer === 'max-snr');
    // The blind beam takes an inverted channel as it is, and the geometry would then be blamed for it.
    const hasInverted = () => isBlind && check.findings.some(({ kind }) => kind === 'inverted');
    const onMisfit = (message: string) => hasInverted() || onWarning?.(message);
    if (array && onWarning) checked = new GeometryCheck({ sampleRate, array, onWarning: onMisfit }, checked);
    const check: ChannelCheck = new ChannelCheck(
      {
        sampleRate,
        channelCount,
        keepCopies: !isBlind,
        keepPolarity: isBlind,
        onFinding: (finding) => onWarning?.(describeFinding({ ...finding, channel: indices[finding.channel] })),
      },
      checked,
    );
    checked = check;
  }
  return new InputStage(options, { ...options, live }, checked);
}
