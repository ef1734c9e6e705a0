import type { Stage } from '../dsp/stage.ts';
import { coveringCentre, type Spectra, type StftLayout } from '../dsp/stft.ts';
import { sumOf } from '../dsp/sums.ts';
import { type Kept, vectors } from '../kernels/vectors.ts';
import type { StoredWeights } from '../nn/weights.ts';
import { hasSound } from '../noise/tracker.ts';
import { allocateSpeechFrame, type SpeechFrame, VERDICT } from './frame.ts';
import { SETTINGS } from './grid.ts';
import { type Activations, allocateActivations, allocateMemory, SpeechNetwork } from './network.ts';
import { allocateViews, LongFrame, Viewer } from './views.ts';
import shipped from './weights.json' with { type: 'json' };

export const SPEECH_MODEL_SETTINGS = {
  /** Offline, frames are judged in stretches as long as those of the fitting, and the last of each has so many after it. */
  stretchFrames: 256,
  lookAheadFrames: 32,
  /** A stretch is clean if all but this share of its frames are, by these log odds. */
  noisyShare: 0.1,
  cleanLogOdds: -2,
  /** The light pass mistakes a missing fundamental, as on a telephone, so this share of the power up to 1 kHz must lie under `bassHz`. */
  leastBassShare: 0.02,
  bassHz: 250,
};

export interface SpeechModelOptions {
  /** From `speechLayout`, with `covering` frames. */
  layout: StftLayout;
  /** Hand each frame on at once. Offline, the model also looks back from up to 4.6 s later. */
  live: boolean;
  /** Offline, lets all but the light pass rest while the recording is clean, so that those frames have no mask. */
  pitchOnly?: boolean;
  /** In place of the shipped ones. */
  weights?: StoredWeights;
  settings?: Partial<typeof SPEECH_MODEL_SETTINGS>;
}

function forget(memory: Record<string, Kept>): void {
  for (const kept of Object.values(memory)) kept.fill(0);
}

/** Tells speech from noise in one channel: a mask, the evidence for each pitch, and whether anyone speaks. */
export class SpeechModel implements Stage<Spectra> {
  /** The most frames that follow a frame before it is handed on. */
  readonly latencyFrames: number;
  private readonly options: SpeechModelOptions;
  private readonly settings: typeof SPEECH_MODEL_SETTINGS;
  private readonly next: Stage<SpeechFrame>;
  private readonly network: SpeechNetwork;
  private readonly longFrame: LongFrame;
  private readonly viewer: Viewer;
  private readonly memory = allocateMemory();
  /** A ring of the frames that have yet to be handed on. It grows as they come. */
  private readonly pending: Activations[] = [];
  private heard = 0;
  private forwarded = 0;
  private finished = 0;

  constructor(options: SpeechModelOptions, next: Stage<SpeechFrame>) {
    this.options = options;
    this.settings = { ...SPEECH_MODEL_SETTINGS, ...options.settings };
    this.next = next;
    this.latencyFrames = options.live ? 0 : this.settings.stretchFrames + this.settings.lookAheadFrames - 1;
    this.network = SpeechNetwork.of(options.weights ?? shipped);
    this.longFrame = new LongFrame(options.layout);
    this.viewer = new Viewer(options.layout);
  }

  push(spectrum: Spectra): void {
    const { layout, live } = this.options;
    if (this.heard <= this.latencyFrames) {
      this.pending[this.heard] ??= allocateActivations(allocateSpeechFrame(layout), allocateViews());
    }
    const activations = this.at(this.heard);
    const { frame } = activations;
    frame.time = coveringCentre(layout, this.heard++);
    frame.spectrum.set(spectrum);

    const v = vectors();
    const loaded = v.load(spectrum);
    const power = v.power(loaded, layout.fftSize);
    const longPower = this.longFrame.push(v, loaded, frame.samples);
    // Digital silence changes no state, so that a mute does no lasting harm.
    frame.isSilent = !hasSound(v, power);
    if (frame.isSilent) this.viewer.hearSilence();
    else {
      this.viewer.view(v, power, longPower, activations.views);
      this.network.light(v, activations, this.memory.light);
    }
    if (live) this.finishLive(activations);
    else if (this.heard - this.finished > this.latencyFrames)
      this.finishUpTo(this.finished + this.settings.stretchFrames);
  }

  flush(): void {
    if (!this.options.live) this.finishUpTo(this.heard);
    this.next.flush();
  }

  reset(): void {
    for (const memory of Object.values(this.memory)) forget(memory);
    this.longFrame.reset();
    this.viewer.reset();
    this.heard = 0;
    this.forwarded = 0;
    this.finished = 0;
    this.next.reset();
  }

  private at(index: number): Activations {
    return this.pending[index % (this.latencyFrames + 1)];
  }

  private finishLive(activations: Activations): void {
    const { network, memory } = this;
    if (!activations.frame.isSilent) {
      network.forward(vectors(), activations, memory.forward);
      network.mask(vectors(), activations);
      network.pitch(vectors(), activations, memory.forward, true);
    }
    this.handOn(activations);
  }

  private finishUpTo(end: number): void {
    if (this.options.pitchOnly && this.isCleanUpTo(end)) {
      forget(this.memory.forward);
      this.forwarded = end;
    } else this.lookBothWays(end);
    while (this.finished < end) this.handOn(this.at(this.finished++));
  }

  private handOn({ frame, views }: Activations): void {
    if (!frame.isSilent) this.viewer.steady.overrule(vectors(), frame, views);
    this.next.push(frame);
  }

  private lookBothWays(end: number): void {
    const { network, memory } = this;
    for (const activations of this.sounding(this.forwarded, this.heard))
      network.forward(vectors(), activations, memory.forward);
    this.forwarded = this.heard;
    forget(memory.backward);
    for (const activations of this.sounding(end, this.heard).reverse())
      network.backward(vectors(), activations, memory.backward);
    const stretch = this.sounding(this.finished, end);
    for (const activations of stretch.toReversed()) {
      const v = vectors();
      network.mask(v, activations, network.backward(v, activations, memory.backward));
    }
    for (const activations of stretch) network.pitch(vectors(), activations, memory.forward, false);
  }

  private isCleanUpTo(end: number): boolean {
    const { noisyShare, cleanLogOdds, leastBassShare, bassHz } = this.settings;
    const stretch = this.sounding(this.finished, end);
    const noisy = stretch.filter(({ frame }) => frame.verdict[VERDICT.clean] < cleanLogOdds);
    const powerUnder = (hz: number) =>
      sumOf(stretch.map(({ views }) => sumOf(views.power.subarray(0, hz / SETTINGS.binHz + 1))));
    return noisy.length <= noisyShare * stretch.length && powerUnder(bassHz) >= leastBassShare * powerUnder(1000);
  }

  private sounding(start: number, end: number): Activations[] {
    return Array.from({ length: end - start }, (_, index) => this.at(start + index)).filter(
      ({ frame }) => !frame.isSilent,
    );
  }
}
