import { type Block, checkFormat } from '../dsp/audio.ts';
import { Resampler } from '../dsp/resampler.ts';
import type { Delayed, Stage } from '../dsp/stage.ts';
import { Leveller } from '../loudness/leveller.ts';
import { type EstimatorOptions, pitchChain } from './pitch-chain.ts';
import { setUp } from './setup.ts';

/** The level and the rate of enhanced speech, as a recogniser or a podcast wants them. */
export interface DeliveryOptions {
  /** Gives each talker's turn this loudness (ITU-R BS.1770), from −70 to −5, without clipping. By default, the input's level. */
  loudnessLufs?: number;
  /** The result's sample rate. By default, the input's. */
  outputRate?: number;
}

const [QUIETEST_LUFS, LOUDEST_LUFS] = [-70, -5];

/** The end of the enhancer, for one channel. Levelling comes last, since resampling can raise a peak. */
export function delivery(
  { sampleRate, live }: { sampleRate: number; live: boolean },
  { loudnessLufs, outputRate = sampleRate, fmin, fmax }: DeliveryOptions & Pick<EstimatorOptions, 'fmin' | 'fmax'>,
  next: Stage<Block>,
): Delayed<Block> {
  const format = { sampleRate: outputRate, channelCount: 1 };
  checkFormat(format);
  if (
    loudnessLufs !== undefined &&
    !(Number.isFinite(loudnessLufs) && loudnessLufs >= QUIETEST_LUFS && loudnessLufs <= LOUDEST_LUFS)
  ) {
    throw new RangeError(
      `Expected a loudness from ${QUIETEST_LUFS} to ${LOUDEST_LUFS} LUFS, such as -23, but got ${loudnessLufs}.`,
    );
  }
  const leveller =
    loudnessLufs === undefined
      ? undefined
      : new Leveller(
          {
            sampleRate: outputRate,
            loudnessLufs,
            live,
            listen: (frames) => pitchChain(setUp({ ...format, live: true }), { fmin, fmax }, frames).stage,
          },
          next,
        );
  const resampler = new Resampler({ channelCount: 1, fromRate: sampleRate, toRate: outputRate }, leveller ?? next);
  const levellingLatency = Math.ceil(((leveller?.latencySamples ?? 0) * sampleRate) / outputRate);
  return { stage: resampler, latency: resampler.latencySamples + levellingLatency };
}
