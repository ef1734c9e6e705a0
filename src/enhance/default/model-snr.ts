import { CepstralSmoother } from '../../cepstrum/smoother.ts';
import type { StftLayout } from '../../dsp/stft.ts';
import { Kept, type Vector, type Vectors } from '../../kernels/vectors.ts';
import { BandSpreader, comb, SETTINGS } from '../../speech/grid.ts';
import { SPEECH_SMOOTHING } from '../parameters.ts';
import { CepstralSnr } from '../prior-snr.ts';
import type { VectorFrame } from '../vector-estimator.ts';
import type { DefaultFilterSettings } from './settings.ts';

const MAX_LOG_SNR = 12;
const HARMONIC_COUNT = 96;
const STEPS_PER_HARMONIC = 16;

/**
 * The a priori SNR from the speech model's bands. The track's comb sharpens them to single harmonics, and so does the
 * SNR after temporal cepstrum smoothing, which spares the track's rahmonic.
 */
export class ModelSnr extends CepstralSnr {
  private readonly settings: DefaultFilterSettings;
  private readonly bands: BandSpreader;
  private readonly combHz: Kept;
  private readonly comb = new Kept(
    new Float32Array(HARMONIC_COUNT * STEPS_PER_HARMONIC).map((_, step) => comb(step / STEPS_PER_HARMONIC)),
  );

  constructor(layout: StftLayout, settings: DefaultFilterSettings) {
    super(layout, new CepstralSmoother(layout, SPEECH_SMOOTHING));
    this.settings = settings;
    const combBins = Math.min(layout.binCount, Math.ceil(SETTINGS.harmonicsTopHz / layout.binHz));
    this.bands = new BandSpreader(layout);
    this.combHz = new Kept(new Float32Array(combBins).map((_, bin) => bin * layout.binHz));
  }

  override apply(v: Vectors, frame: VectorFrame): Vector {
    const { logSnrSlope, logSnrOffset, cepstralShare, cepstralReach } = this.settings;
    const heard = this.combed(v, frame);
    const eased = v.affine(heard, logSnrSlope, logSnrOffset);
    const correction = v.clamp(v.sub(v.log(super.apply(v, frame)), eased), -cepstralReach, cepstralReach);
    // What the model is sure of stays as it is.
    const doubt = v.logistic(v.affine(heard, -1, this.settings.sureLogSnr), MAX_LOG_SNR);
    const change = v.sub(v.mix(eased, 1, correction, cepstralShare), heard);
    return v.expWithin(v.multiplyAdd(doubt, change, heard), -MAX_LOG_SNR, MAX_LOG_SNR);
  }

  private combed(v: Vectors, { speech, f0, confidence }: VectorFrame): Vector {
    const logSnr = this.bands.spread(v, v.load(speech.maskLogits));
    if (f0) {
      const harmonics = v.interpolate(v.recall(this.comb), v.affine(v.recall(this.combHz), STEPS_PER_HARMONIC / f0, 0));
      const weights = this.bands.spread(
        v,
        v.affine(v.load(speech.combWeights), confidence * this.settings.combWeight, 0),
      );
      v.place(logSnr, 0, v.multiplyAdd(harmonics, weights, logSnr));
    }
    return logSnr;
  }
}
