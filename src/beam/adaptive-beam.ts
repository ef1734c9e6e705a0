import { checkOptions } from '../dsp/options.ts';
import type { Stage } from '../dsp/stage.ts';
import type { Spectra } from '../dsp/stft.ts';
import type { TalkerHints } from '../masks/masks.ts';
import { LiveBeam } from './live-beam.ts';
import type { AdaptiveBeamOptions } from './options.ts';
import { Separation } from './separation.ts';
import { everyone, type TalkerFrame } from './talker-frame.ts';

/** The stage that makes the talkers' streams of the channels. */
export function talkerBeams(
  options: AdaptiveBeamOptions & TalkerHints,
  next: Stage<TalkerFrame>,
): LiveBeam | Separation {
  const waits = Math.round(options.lookAheadSeconds / options.layout.hopSeconds) > 0;
  return waits ? new Separation(options, next) : new LiveBeam(options, next);
}

/**
 * MVDR beams that need no geometry, one for each talker, added up. Each passes its talker unchanged, in time with the
 * first channel that hears them well, and leaves the least noise.
 */
export class AdaptiveBeam implements Stage<Spectra> {
  readonly latencyFrames: number;
  private readonly beams: Stage<Spectra>;

  constructor(options: AdaptiveBeamOptions, next: Stage<Spectra>) {
    checkOptions('AdaptiveBeam', options, {
      layout: true,
      channelCount: true,
      lookAheadSeconds: true,
      delays: true,
      array: true,
    });
    const beams = talkerBeams(options, everyone(options.layout, next));
    this.beams = beams;
    this.latencyFrames = beams.latencyFrames;
  }

  push(spectra: Spectra): void {
    this.beams.push(spectra);
  }

  idle(): void {
    this.beams.idle?.();
  }

  flush(): void {
    this.beams.flush();
  }

  reset(): void {
    this.beams.reset();
  }
}
