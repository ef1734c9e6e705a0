import { smoothingFactor } from '../../dsp/stage.ts';
import type { StftLayout } from '../../dsp/stft.ts';
import { Kept, TINY, type Vector, type Vectors } from '../../kernels/vectors.ts';
import { BandSpreader } from '../../speech/grid.ts';
import type { VectorFrame, VectorStage } from '../vector-estimator.ts';

/** As in Gerkmann and Hendriks (2012), but longer, since the mask also tells sudden noise from speech. */
const NOISE_SECONDS = 0.2;

/** The noise power: the mean of each bin's recent powers, weighted by how surely the speech model takes them for noise. */
export class MaskedNoise implements VectorStage {
  private readonly bands: BandSpreader;
  private readonly weightedPower: Kept;
  private readonly weight: Kept;
  private readonly kept: number;

  constructor(layout: StftLayout) {
    this.bands = new BandSpreader(layout);
    this.weightedPower = new Kept(layout.binCount);
    this.weight = new Kept(layout.binCount);
    this.kept = smoothingFactor(NOISE_SECONDS, layout.hopSeconds);
  }

  apply(v: Vectors, { power, speech, isSilent }: VectorFrame): Vector {
    if (!isSilent) {
      const share = this.bands.spread(v, v.logistic(v.affine(v.load(speech.maskLogits), -1, 0), 12));
      const weight = v.mul(share, share);
      const noise = v.affine(v.mul(power, share), 1, TINY);
      v.keep(this.weightedPower, v.mix(v.recall(this.weightedPower), this.kept, v.mul(noise, weight), 1));
      v.keep(this.weight, v.mix(v.recall(this.weight), this.kept, weight, 1));
    }
    return v.affine(v.div(v.recall(this.weightedPower), v.affine(v.recall(this.weight), 1, TINY)), 1, TINY);
  }

  reset(): void {
    this.weightedPower.fill(0);
    this.weight.fill(0);
  }
}
