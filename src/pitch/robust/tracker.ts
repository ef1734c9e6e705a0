import { greatestCommonDivisor } from '../../dsp/resampler.ts';
import type { Stage } from '../../dsp/stage.ts';
import type { StftLayout } from '../../dsp/stft.ts';
import { vectors } from '../../kernels/vectors.ts';
import type { SpeechFrame } from '../../speech/frame.ts';
import { longFrameLength } from '../../speech/grid.ts';
import type { PitchFrame, PitchRange } from '../track.ts';
import { allocateReading, CandidatePicker, clearReading, type Reading } from './candidates.ts';
import { Finisher } from './finisher.ts';
import { PitchGrid } from './grid.ts';
import { allocatePathFrame, Path, type PathFrame } from './path.ts';
import { Refiner } from './refine.ts';
import { TRACKER_SETTINGS, type TrackerSettings } from './settings.ts';

export interface RobustTrackerOptions extends PitchRange {
  /** The speech model's. */
  layout: StftLayout;
  /** Decide each frame within 80 ms of its centre, where offline the tracker looks up to two seconds ahead. */
  live: boolean;
  /** Default true. */
  runnersUp?: boolean;
  settings?: Partial<TrackerSettings>;
}

/** Follows the pitch through the speech model's frames. */
export class RobustTracker implements Stage<SpeechFrame> {
  /** The most samples that follow a pitch frame's centre in the model's frames, before it is handed on. */
  readonly latencySamples: number;
  private readonly layout: StftLayout;
  private readonly path: Path;
  private readonly picker: CandidatePicker;
  private readonly reading = allocateReading();
  private readonly refiner: Refiner;
  private readonly finisher: Finisher;
  private readonly batchFrames: number;
  private readonly lagFrames: number;
  /** The frames that have yet to be decided, oldest first. */
  private readonly pending: PathFrame[] = [];
  private readonly spares: PathFrame[] = [];
  private newest?: PathFrame;
  private decided = 0;

  constructor(options: RobustTrackerOptions, next: Stage<PitchFrame>) {
    const { layout, live, runnersUp = true } = options;
    const settings = { ...TRACKER_SETTINGS, ...options.settings };
    const grid = new PitchGrid(layout, options);
    const halfFrame = longFrameLength(layout) / 2;
    // A pitch frame also waits for the model's next frame: a hop, less the least gap between the two grids.
    const liveHops = Math.floor((settings.liveSeconds * layout.sampleRate - halfFrame) / layout.hop) - 1;
    this.layout = layout;
    this.batchFrames = live ? 1 : settings.batchFrames;
    this.lagFrames = live ? Math.max(0, liveHops) : settings.lagFrames;
    const common = greatestCommonDivisor(this.batchFrames * layout.hop, layout.sampleRate / 100);
    const leastGap = Math.floor(halfFrame % common || common);
    this.latencySamples = halfFrame + (this.batchFrames + this.lagFrames) * layout.hop - 1 - leastGap;
    this.path = new Path(grid, settings);
    this.picker = new CandidatePicker(grid, settings.confidencePower, runnersUp);
    this.refiner = new Refiner(layout, this.batchFrames + this.lagFrames);
    this.finisher = new Finisher(grid, this.refiner, next);
  }

  push(evidence: SpeechFrame): void {
    const frame = (this.spares.length > 1 && this.spares.shift()) || allocatePathFrame();
    this.refiner.hear(evidence.samples);
    this.path.forward(vectors(), evidence, this.newest, frame);
    this.newest = frame;
    if (this.pending.push(frame) === this.batchFrames + this.lagFrames) this.decide(this.batchFrames);
  }

  /** The newest frame's pitch as far as it can be told yet, until the next call. */
  provisional(): Reading {
    if (this.newest) this.picker.pick(vectors(), this.newest, this.reading);
    return this.reading;
  }

  flush(): void {
    this.decide(this.pending.length);
    this.finisher.flush();
  }

  reset(): void {
    this.pending.length = 0;
    this.newest = undefined;
    clearReading(this.reading);
    this.decided = 0;
    this.finisher.reset();
  }

  private decide(count: number): void {
    const { layout, reading } = this;
    this.path.backward(vectors(), this.pending, count);
    for (const frame of this.pending.splice(0, count)) {
      this.picker.pick(vectors(), frame, reading);
      reading.time = (++this.decided * layout.hop - longFrameLength(layout) / 2) / layout.sampleRate;
      this.spares.push(frame);
      this.finisher.push(reading);
    }
  }
}
