import type { MicrophoneArray } from '../../arrays/index.ts';
import type { Block } from '../dsp/audio.ts';
import { type Stage, sink } from '../dsp/stage.ts';
import type { Spectra } from '../dsp/stft.ts';
import { type Aperture, chooseAperture, givesDirection } from './aperture.ts';
import { CrossSpectra } from './cross-spectra.ts';
import { type GeometryFit, GeometryJudge } from './fit.ts';
import { directionFrames, directionLayout } from './frames.ts';

export type { GeometryFit };

export interface GeometryCheckOptions {
  sampleRate: number;
  /** With a microphone for each channel. */
  array: MicrophoneArray;
  /** Called once if the positions do not fit the audio. */
  onWarning?: (message: string) => void;
  /** Whether to look for two swapped microphones, which takes too long for a live stream. */
  findSwap?: boolean;
}

/**
 * In seconds of sound. A verdict is tried this often, by which time an inverted channel has been flipped, and at the
 * end of a stream that is not too short. Without a distinct source the check gives up in the end.
 */
const TIMING = { every: 5, least: 1, most: 60 };

/** Tells whether an array's positions fit the audio. Blocks pass untouched, and once it knows, it costs nothing. */
export class GeometryCheck implements Stage<Block> {
  private readonly options: GeometryCheckOptions;
  private readonly next: Stage<Block>;
  /** The verdict, once there is one. */
  fit?: GeometryFit;
  /** Absent for an array that gives no direction. */
  private readonly listener?: { frames: Stage<Block>; crossSpectra: CrossSpectra; aperture: Aperture };
  private dueSeconds = TIMING.every;

  constructor(options: GeometryCheckOptions, next: Stage<Block>) {
    this.options = options;
    this.next = next;
    const { sampleRate, array } = options;
    if (!givesDirection(array)) return;
    const layout = directionLayout(sampleRate);
    const aperture = chooseAperture(array, layout);
    const crossSpectra = new CrossSpectra(layout, aperture, 'talker');
    const listen = (spectra: Spectra) => {
      if (this.isListening && crossSpectra.add(spectra)) this.judgeAfter(this.dueSeconds);
    };
    const frames = directionFrames({ sampleRate, channelCount: array.microphones.length }, layout, sink(listen));
    this.listener = { frames, crossSpectra, aperture };
  }

  push(block: Block): void {
    if (this.isListening) this.listener?.frames.push(block);
    this.next.push(block);
  }

  flush(): void {
    if (this.isListening) this.judgeAfter(TIMING.least);
    this.next.flush();
  }

  reset(): void {
    this.listener?.frames.reset();
    this.listener?.crossSpectra.reset();
    this.fit = undefined;
    this.dueSeconds = TIMING.every;
    this.next.reset();
  }

  private get isListening(): boolean {
    return !this.fit && this.dueSeconds <= TIMING.most;
  }

  private judgeAfter(seconds: number): void {
    if (!this.listener || this.listener.crossSpectra.seconds < seconds) return;
    this.dueSeconds += TIMING.every;
    this.fit = new GeometryJudge(this.listener.aperture).judge(
      this.listener.crossSpectra,
      this.options.findSwap ?? false,
    );
    if (this.fit && !this.fit.fits) this.options.onWarning?.(describeMisfit(this.fit));
  }
}

/** A sentence on positions that do not fit. */
export function describeMisfit({ swapped }: GeometryFit): string {
  return swapped
    ? `Channels ${swapped[0]} and ${swapped[1]} seem to be swapped: the array's positions fit the audio only with them exchanged.`
    : "The array's positions do not fit the time differences in the audio; check their size and the channel order.";
}
