import type { Direction, MicrophoneArray } from '../../arrays/index.ts';
import { isSilent } from '../channels/present-channels.ts';
import { givesDirection } from '../direction/aperture.ts';
import { writeDelay } from '../dsp/delay.ts';
import { type Stage, smoothingFactor } from '../dsp/stage.ts';
import { allocateSpectra, type Spectra, type StftLayout } from '../dsp/stft.ts';
import { vectors } from '../kernels/vectors.ts';
import { type DelaySource, directionSteering, fixedSteering } from './delays.ts';
import { superdirectiveWeights } from './superdirective.ts';
import { TimeDifferences } from './time-differences.ts';

/** Settings of a `SteeredBeam`. */
export interface SteeredBeamOptions {
  layout: StftLayout;
  channelCount: number;
  /** Default `delay-and-sum`. `superdirective` removes more low-frequency diffuse noise, and needs the array. */
  beamformer?: 'delay-and-sum' | 'superdirective';
  array?: MicrophoneArray;
  /** Needs the array. Without it the beam follows the talker. */
  direction?: Direction;
}

/** A smaller change of a delay is not worth a new beam: 14 degrees of phase at 4 kHz. */
const TOLERANCE_SECONDS = 10e-6;
/** A new beam is designed over this many frames, a band in each, so that no frame takes long. */
const DESIGN_FRAMES = 8;
/** The weights then glide to it with this time constant, and have arrived after so many of them. */
const GLIDE = { seconds: 0.03, timeConstants: 8 };

/**
 * A beam whose weights depend on the talker's direction alone. It puts out one channel, in time with the first
 * channel that is not silent; silent channels are left out.
 */
export class SteeredBeam implements Stage<Spectra> {
  private readonly options: SteeredBeamOptions;
  private readonly next: Stage<Spectra>;
  private steering: DelaySource;
  private readonly output: Spectra;
  private readonly weights: Spectra;
  private readonly target: Spectra;
  /** The channels in the target, and their delays after the first of them. */
  private channels: number[] = [];
  private delays: number[] = [];
  private bandsLeft = 0;
  private glideFramesLeft = 0;

  constructor(options: SteeredBeamOptions, next: Stage<Spectra>) {
    this.options = options;
    this.next = next;
    const { layout, channelCount, beamformer, array, direction } = options;
    if (!array && (direction || beamformer === 'superdirective')) {
      const need = direction ? 'Steering to a direction' : 'A superdirective beam';
      throw new RangeError(`${need} needs the microphones' positions; give the array.`);
    }
    this.steering = delaySource(options, direction);
    this.output = allocateSpectra(layout, 1);
    this.weights = allocateSpectra(layout, channelCount);
    this.target = allocateSpectra(layout, channelCount);
  }

  push(spectra: Spectra): void {
    const { layout, channelCount } = this.options;
    this.noticeChannels(spectra);
    if (this.channels.length > 0) this.follow(spectra);
    const v = vectors();
    let weights = v.load(this.weights);
    if (this.glideFramesLeft > 0) {
      const kept = --this.glideFramesLeft > 0 ? smoothingFactor(GLIDE.seconds, layout.hopSeconds) : 0;
      weights = v.mix(weights, kept, v.load(this.target), 1 - kept);
      v.store(this.weights, weights);
    }
    v.store(this.output, v.adjointProduct(weights, v.load(spectra), channelCount, layout.width));
    this.next.push(this.output);
  }

  /** Glides to a direction, which needs the array, or with none follows the talker. */
  steer(direction?: Direction): void {
    this.steering = delaySource(this.options, direction);
  }

  flush(): void {
    this.next.flush();
  }

  reset(): void {
    this.steering.reset();
    this.weights.fill(0);
    this.channels = [];
    this.bandsLeft = 0;
    this.glideFramesLeft = 0;
    this.next.reset();
  }

  /** A beam that has lost a channel no longer passes the talker unchanged, so it is replaced at once. */
  private noticeChannels(spectra: Spectra): void {
    const { layout, channelCount } = this.options;
    let count = 0;
    let isSame = true;
    for (let channel = 0; channel < channelCount; channel++) {
      if (!isSilent(spectra, channel, layout.width)) isSame = this.channels[count++] === channel && isSame;
    }
    if (count === 0 || (isSame && count === this.channels.length)) return;
    const all = Array.from({ length: channelCount }, (_, channel) => channel);
    this.channels = all.filter((channel) => !isSilent(spectra, channel, layout.width));
    this.target.fill(0);
    this.aim();
    while (this.bandsLeft > 0) this.designBand();
    this.weights.set(this.target);
    this.glideFramesLeft = 0;
  }

  private follow(spectra: Spectra): void {
    const { channels, steering } = this;
    if (!isSilent(spectra, channels[0], this.options.layout.width)) steering.update(spectra, channels[0]);
    for (let index = 1; index < channels.length && this.bandsLeft === 0; index++) {
      const delay = steering.delays[channels[index]] - steering.delays[channels[0]];
      if (Math.abs(delay - this.delays[index]) > TOLERANCE_SECONDS) this.aim();
    }
    if (this.bandsLeft > 0) this.designBand();
  }

  private aim(): void {
    const { delays } = this.steering;
    this.delays = this.channels.map((channel) => delays[channel] - delays[this.channels[0]]);
    this.bandsLeft = DESIGN_FRAMES;
  }

  private designBand(): void {
    const { layout, beamformer, array } = this.options;
    const band = DESIGN_FRAMES - this.bandsLeft--;
    const start = Math.round((band * layout.binCount) / DESIGN_FRAMES);
    const end = Math.round(((band + 1) * layout.binCount) / DESIGN_FRAMES);
    if (array && beamformer === 'superdirective') this.designSuperdirective(array, start, end);
    else this.designDelayAndSum(start, end);
    this.glideFramesLeft = Math.ceil((GLIDE.timeConstants * GLIDE.seconds) / layout.hopSeconds);
  }

  private designDelayAndSum(start: number, end: number): void {
    const { channels, delays, target } = this;
    for (let index = 0; index < channels.length; index++) {
      writeDelay(target, this.options.layout, channels[index], delays[index], 1 / channels.length, start, end);
    }
  }

  private designSuperdirective(array: MicrophoneArray, start: number, end: number): void {
    const { binHz, width } = this.options.layout;
    const microphones = this.channels.map((channel) => array.microphones[channel]);
    const frequencies = Array.from({ length: end - start }, (_, offset) => (start + offset) * binHz);
    superdirectiveWeights({ microphones }, this.delays, frequencies).forEach(({ re, im }, offset) => {
      this.channels.forEach((channel, index) => {
        this.target[2 * width * channel + start + offset] = re[index];
        this.target[2 * width * channel + width + start + offset] = im[index];
      });
    });
  }
}

function delaySource({ layout, channelCount, array }: SteeredBeamOptions, direction?: Direction): DelaySource {
  if (array && direction) return fixedSteering(array, direction);
  return array && givesDirection(array) ? directionSteering(layout, array) : new TimeDifferences(layout, channelCount);
}
