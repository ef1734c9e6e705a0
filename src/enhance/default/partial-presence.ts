import type { StftLayout } from '../../dsp/stft.ts';
import type { Vector, Vectors } from '../../kernels/vectors.ts';
import { CepstralPresence } from '../cepstral-presence.ts';
import type { VectorFrame } from '../vector-estimator.ts';

/** Speech presence with fixed priors, which decides only a share of the gain, since the speech model has had its say. */
export class PartialPresence extends CepstralPresence {
  private readonly share: number;

  constructor(layout: StftLayout, share: number) {
    super(layout);
    this.share = share;
  }

  override apply(v: Vectors, frame: VectorFrame): Vector {
    const absence = v.affine(super.apply(v, frame), -1, 1);
    return v.affine(v.div(absence, v.affine(frame.priorSnr, 1, 1)), -this.share, 1);
  }
}
