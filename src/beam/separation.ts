import { silentChannels } from '../channels/present-channels.ts';
import { FrameHistory } from '../dsp/frame-history.ts';
import type { Stage } from '../dsp/stage.ts';
import { allocateSpectra, type Spectra } from '../dsp/stft.ts';
import { vectors } from '../kernels/vectors.ts';
import { Matrix } from '../linalg/matrix.ts';
import { SpatialClustering } from '../masks/clustering.ts';
import { type Floor, floorOf } from '../masks/floor.ts';
import type { TalkerHints, TalkerMask } from '../masks/masks.ts';
import { mixByLevel, OwnChannels } from '../masks/own-channels.ts';
import { Passage } from '../masks/passage.ts';
import { presence } from '../masks/presence.ts';
import { Bins } from './bins.ts';
import type { AdaptiveBeamOptions } from './options.ts';
import { PassageBeams } from './passage-beams.ts';
import type { Steering } from './steering.ts';
import type { TalkerFrame } from './talker-frame.ts';

export const SEPARATION_SETTINGS = {
  /** The end of a passage waits for the next one, since a talker who starts there cannot be told yet. */
  waitingShare: 1 / 6,
  /** A beam holds about this share of the power in the others' beams, which its mask takes off. */
  crossTalk: 0.2,
  /** A voice is present from this SNR up, which the noise in a beam seldom reaches. */
  presenceSnr: 4,
  /** A beam all but leaves out a channel in which its talker has under this share of their power. */
  leftOutShare: 0.25,
  /** After a sound in such a channel alone, the channels stay mixed for this long. */
  mixingSeconds: 0.2,
};

/** Gives a stream for each talker. It gathers a passage, estimates its masks, learns beams from them, and filters it. */
export class Separation implements Stage<Spectra> {
  readonly latencyFrames: number;
  private readonly options: AdaptiveBeamOptions & TalkerHints;
  private readonly next: Stage<TalkerFrame>;
  private readonly bins: Bins;
  private readonly history: FrameHistory;
  private readonly spectra: Spectra[] = [];
  private clustering!: SpatialClustering;
  private beams!: PassageBeams;
  private ownChannels!: OwnChannels;
  private emitted = 0;
  private mixingEnd = 0;

  constructor(options: AdaptiveBeamOptions & TalkerHints, next: Stage<TalkerFrame>) {
    const { layout, channelCount, lookAheadSeconds } = options;
    this.options = options;
    this.next = next;
    this.latencyFrames = Math.round(lookAheadSeconds / layout.hopSeconds);
    this.bins = new Bins(layout);
    this.history = new FrameHistory(2 * layout.width * channelCount, this.latencyFrames + 1);
    this.start();
  }

  push(spectra: Spectra): void {
    const { history } = this;
    history.add().set(spectra);
    if (history.count - this.emitted > this.latencyFrames) this.separate(false);
  }

  flush(): void {
    if (this.emitted < this.history.count) this.separate(true);
    this.next.flush();
  }

  reset(): void {
    this.history.reset();
    this.start();
    this.next.reset();
  }

  private start(): void {
    const { layout, channelCount } = this.options;
    this.clustering = new SpatialClustering(this.options);
    this.beams = new PassageBeams(this.bins, this.options);
    this.ownChannels = new OwnChannels(layout, channelCount, layout.hopSeconds);
    this.emitted = 0;
    this.mixingEnd = 0;
  }

  private separate(isLast: boolean): void {
    const { layout, channelCount, delays } = this.options;
    const passage = new Passage(layout, channelCount, this.history, this.emitted);
    const masks = delays ? [alone(passage)] : this.clustering.masks(passage, isLast && this.emitted === 0);
    const floor = floorOf(masks, passage.stride * layout.hopSeconds);
    this.beams.learn(passage, masks, floor);
    const end = passage.end - (isLast ? 0 : Math.floor(SEPARATION_SETTINGS.waitingShare * this.latencyFrames));
    while (this.emitted < end) this.next.push(this.filter(passage, floor, this.emitted++));
  }

  private filter(passage: Passage, floor: Floor, index: number): TalkerFrame {
    const { layout, channelCount } = this.options;
    const { bins, beams } = this;
    const { crossTalk, presenceSnr } = SEPARATION_SETTINGS;
    const sample = Math.min(floor.open.length - 1, Math.round((index - passage.first) / passage.stride));
    const segment = Math.floor((index - passage.first) / passage.framesPerSegment);
    const open = floor.open[sample];
    const spectra = this.history.at(index);
    const absent = silentChannels(spectra, layout.width);
    const v = vectors();
    const frame = new Matrix(v, v.load(spectra), channelCount, layout.width);
    const outputs = open.map((talker) => beams.beam(v, talker, segment, open, absent).apply(frame));
    const powers = outputs.map((output) => output.powers());
    const total = powers.reduce((a, b) => v.add(a, b));
    return open.map((talker, order) => {
      const solo = beams.beam(v, talker, segment, [], absent);
      const steering = beams.steering(talker, segment);
      const power = powers[order];
      let output = outputs[order];
      if (open.length > 1) output = output.scaled(power).over(v.mix(power, 1 - crossTalk, total, crossTalk));
      else if (this.hasBystander(frame, steering, solo.reference)) output = mixByLevel(frame);
      this.spectra[order] ??= allocateSpectra(layout, 1);
      v.store(this.spectra[order], output.data);
      const isSpeaking = floor.speaking[sample].includes(talker);
      const share = isSpeaking ? bins.speechMean(v, presence(v, v.affine(solo.snr(v, power), 1 / presenceSnr, 0))) : 0;
      return { talker, spectrum: this.spectra[order], presence: share, steering };
    });
  }

  /** Whether someone who has said too little to be counted speaks into a channel that the leader's beam leaves out. */
  private hasBystander(frame: Matrix, { levels }: Steering, reference: number): boolean {
    const isPartial =
      !this.options.delays && Math.min(...levels) < SEPARATION_SETTINGS.leftOutShare * Math.max(...levels);
    if (isPartial && this.ownChannels.hasOwnSound(frame, reference))
      this.mixingEnd = this.emitted + SEPARATION_SETTINGS.mixingSeconds / this.options.layout.hopSeconds;
    return this.emitted < this.mixingEnd;
  }
}

function alone(passage: Passage): TalkerMask {
  return { talker: 0, isNew: false, isMoving: false, activity: passage.coverage() };
}
