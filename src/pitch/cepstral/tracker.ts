import { parabolicOffset } from '../../dsp/parabola.ts';
import type { Stage } from '../../dsp/stage.ts';
import { type Spectra, splitSpectra } from '../../dsp/stft.ts';
import { type Vectors, vectors } from '../../kernels/vectors.ts';
import { allocateFrame, CANDIDATE_COUNT, PITCH_HOP_SECONDS, type PitchFrame } from '../track.ts';
import { PeriodLikelihood } from './likelihood.ts';
import { MapRecursion } from './map-recursion.ts';
import { climb, runnersUp } from './peaks.ts';
import type { CepstralSettings } from './settings.ts';
import { VOICED_CONFIDENCE, Voicing } from './voicing.ts';

/**
 * The cepstral pitch estimators of Gerkmann 2010, section 2.4. It takes the `centred` frames of `settings.layout`, and
 * hands on a pitch frame for each at once.
 */
export class CepstralTracker implements Stage<Spectra> {
  private readonly settings: CepstralSettings;
  private readonly channelCount: number;
  private readonly next: Stage<PitchFrame>;
  private readonly likelihood: PeriodLikelihood;
  private readonly recursion?: MapRecursion;
  private readonly voicing = new Voicing();
  private readonly frame = allocateFrame();
  private readonly rivals = new Int32Array(CANDIDATE_COUNT - 1);
  /** A stage hands on the same array every time, so its channels' views are kept. */
  private spectra?: Spectra;
  private channels: Spectra[] = [];
  private frameIndex = 0;

  constructor(settings: CepstralSettings, channelCount: number, next: Stage<PitchFrame>) {
    this.settings = settings;
    this.channelCount = channelCount;
    this.next = next;
    this.likelihood = new PeriodLikelihood(settings);
    this.recursion = settings.tracking && new MapRecursion(this.likelihood.grid, settings.tracking);
  }

  push(spectra: Spectra): void {
    if (spectra !== this.spectra) {
      this.spectra = spectra;
      this.channels = splitSpectra(this.settings.layout, spectra).slice(0, this.channelCount);
    }
    const { frame } = this;
    const v = vectors();
    if (this.likelihood.update(v, this.channels)) {
      this.estimate(v);
    } else {
      frame.candidates.fill(0);
      frame.strengths.fill(0);
      this.recursion?.reset();
    }
    frame.time = this.frameIndex++ * PITCH_HOP_SECONDS;
    frame.guess = frame.candidates[0];
    frame.confidence = frame.strengths[0];
    frame.f0 = frame.confidence >= VOICED_CONFIDENCE ? frame.guess : 0;
    this.next.push(frame);
  }

  flush(): void {
    this.next.flush();
  }

  reset(): void {
    this.frameIndex = 0;
    this.recursion?.reset();
    this.voicing.reset();
    this.next.reset();
  }

  private estimate(v: Vectors): void {
    const { values, cepstrum, summed } = this.likelihood;
    const { candidates, strengths } = this.frame;
    const best = this.recursion ? this.recursion.next(v, values) : v.argmax(v.load(values));
    // The recursion lags behind a moving pitch, so this frame's own peak is the finer estimate.
    const peak = climb(values, best);
    candidates[0] = this.pitchAt(this.settings.interpolate ? peak : best);

    const heights = v.load(cepstrum);
    this.voicing.update(candidates[0], summed.power, Math.sqrt(v.dot(heights, heights) / cepstrum.length));
    strengths[0] = this.voicing.confidence(cepstrum[peak], true);

    runnersUp(values, peak, this.rivals);
    let unclaimed = 1 - strengths[0];
    for (let rank = 1; rank < CANDIDATE_COUNT; rank++) {
      const place = this.rivals[rank - 1];
      const share = place < 0 ? 0 : unclaimed * this.voicing.confidence(cepstrum[place], false);
      candidates[rank] = place < 0 ? 0 : this.pitchAt(place);
      strengths[rank] = Math.min(share, strengths[rank - 1]);
      unclaimed -= strengths[rank];
    }
  }

  private pitchAt(place: number): number {
    const { values, grid } = this.likelihood;
    const { interpolate, fmin, fmax } = this.settings;
    const isInside = place > 0 && place < values.length - 1;
    const offset = interpolate && isInside ? parabolicOffset(values[place - 1], values[place], values[place + 1]) : 0;
    return Math.min(fmax, Math.max(fmin, grid.rate / (grid.first + place + offset)));
  }
}
