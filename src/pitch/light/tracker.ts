import type { Block } from '../../dsp/audio.ts';
import { Framer } from '../../dsp/framer.ts';
import { Resampler } from '../../dsp/resampler.ts';
import type { Delayed, Stage } from '../../dsp/stage.ts';
import { TINY, type Vector, type Vectors, vectors } from '../../kernels/vectors.ts';
import { PITCH_HOP_SECONDS, type PitchFrame, type PitchRange } from '../track.ts';
import { refinePeriod } from './period.ts';
import { Salience } from './salience.ts';
import { LIGHT, type LightSettings } from './settings.ts';

/** What the light tracker says of a frame. */
export type LightFrame = Pick<PitchFrame, 'time' | 'f0' | 'confidence' | 'guess'>;

export interface LightOptions extends Partial<PitchRange> {
  sampleRate: number;
  settings?: Partial<LightSettings>;
}

/** From below a bass's lowest note to above a soprano's top C. */
const DEFAULT_RANGE: PitchRange = { fmin: 55, fmax: 1100 };
/** The longest window must hold two periods, and the band a second harmonic. */
const WIDEST_RANGE: PitchRange = { fmin: 40, fmax: 1800 };

/** Tracks the pitch of one channel with no model and little delay. Its latency is in samples after a frame's centre. */
export function lightPitchChain(options: LightOptions, next: Stage<LightFrame>): Delayed<Block> {
  const { sampleRate, fmin = DEFAULT_RANGE.fmin, fmax = DEFAULT_RANGE.fmax } = options;
  if (!(Number.isFinite(fmin + fmax) && WIDEST_RANGE.fmin <= fmin && fmin < fmax && fmax <= WIDEST_RANGE.fmax)) {
    throw new RangeError(
      `Expected fmin below fmax, both from ${WIDEST_RANGE.fmin} to ${WIDEST_RANGE.fmax} Hz, but got ${fmin} and ${fmax}.`,
    );
  }
  const settings = { ...LIGHT, ...options.settings };
  const length = Math.round(settings.windowSeconds[0] * settings.sampleRate);
  const hop = PITCH_HOP_SECONDS * settings.sampleRate;
  const tracker = new LightTracker({ fmin, fmax }, length, settings, next);
  const resampler = new Resampler(
    { channelCount: 1, fromRate: sampleRate, toRate: settings.sampleRate, reach: settings.resamplerReach },
    new Framer({ channelCount: 1, length, hop, alignment: 'centred' }, tracker),
  );
  const wait = Math.floor(((length / 2 + hop - 1) * sampleRate) / settings.sampleRate);
  return { stage: resampler, latency: wait + resampler.latencySamples };
}

/** Follows the best path through the frames' saliences, and settles each frame once it has seen the next. */
class LightTracker implements Stage<Block> {
  private readonly settings: LightSettings;
  private readonly next: Stage<LightFrame>;
  private readonly pitches: Float32Array;
  private readonly salience: Salience;
  /** The frame that waits, its salience, and the score of the best path to each of its pitches. */
  private readonly waiting: Float32Array;
  private readonly waitingSalience: Float32Array;
  private readonly scores: Float32Array;
  private readonly frame: LightFrame = { time: 0, f0: 0, confidence: 0, guess: 0 };
  private frameCount = 0;
  private peakDb = -Infinity;

  constructor({ fmin, fmax }: PitchRange, length: number, settings: LightSettings, next: Stage<LightFrame>) {
    this.settings = settings;
    this.next = next;
    const steps = Math.ceil(settings.stepsPerOctave * Math.log2(fmax / fmin));
    this.pitches = Float32Array.from({ length: steps + 1 }, (_, step) => fmin * (fmax / fmin) ** (step / steps));
    this.salience = new Salience(this.pitches, length, settings);
    this.waiting = new Float32Array(length);
    this.waitingSalience = new Float32Array(steps + 1);
    this.scores = new Float32Array(steps + 1);
  }

  push([samples]: Block): void {
    const v = vectors();
    const frame = centred(v, samples);
    const salience = this.salience.of(v, frame);
    const scores = v.load(this.scores);
    if (this.frameCount > 0) this.settle(v, v.add(scores, this.reachable(v, salience)));
    const advanced = v.add(this.reachable(v, scores), salience);
    v.store(this.scores, v.affine(advanced, 1, -v.maximum(advanced)));
    v.store(this.waiting, frame);
    v.store(this.waitingSalience, salience);
    if (this.frameCount++ > 0) this.next.push(this.frame);
  }

  flush(): void {
    if (this.frameCount > 0) {
      const v = vectors();
      this.settle(v, v.load(this.scores));
      this.next.push(this.frame);
    }
    this.next.flush();
  }

  reset(): void {
    this.scores.fill(0);
    this.frameCount = 0;
    this.peakDb = -Infinity;
    this.next.reset();
  }

  /** For each pitch, the best of the scores less the cost of moving there. The reach doubles with each pass. */
  private reachable(v: Vectors, scores: Vector): Vector {
    const { octaveCost, leapCost, stepsPerOctave } = this.settings;
    const count = this.pitches.length;
    const floor = v.maximum(scores) - leapCost;
    let best = v.clamp(v.affine(scores, 1, -floor), 0, leapCost);
    for (let steps = 1, cost = octaveCost / stepsPerOctave; cost < leapCost; steps *= 2, cost *= 2) {
      best = v.max(best, v.affine(v.max(v.slice(best, -steps, count), v.slice(best, steps, count)), 1, -cost));
    }
    return best;
  }

  /** Describes the waiting frame, given the score of the best path through each of its pitches. */
  private settle(v: Vectors, scores: Vector): void {
    const { settings, frame } = this;
    const { voicing } = settings;
    const step = v.argmax(scores);
    const samples = v.load(this.waiting);
    const { hz, correlation } = refinePeriod(v, samples, this.pitches[step], settings);
    const middle = v.slice(samples, this.waiting.length / 3, this.waiting.length / 3);
    const energy = v.dot(middle, middle);
    const levelDb = 10 * Math.log10(energy + TINY);
    this.peakDb = Math.max(levelDb, this.peakDb - settings.peakDecayDbPerSecond * PITCH_HOP_SECONDS);
    const logOdds =
      voicing.bias +
      voicing.salience * this.waitingSalience[step] +
      voicing.correlation * correlation +
      voicing.levelDb * (levelDb - this.peakDb);
    frame.time = (this.frameCount - 1) * PITCH_HOP_SECONDS;
    frame.guess = energy > 0 ? hz : 0;
    frame.confidence = energy > 0 ? 1 / (1 + Math.exp(-logOdds)) : 0;
    frame.f0 = frame.confidence > 0.5 ? hz : 0;
  }
}

/** A frame less its offset. One with a sample that is not sound counts as silence. */
function centred(v: Vectors, samples: Float32Array): Vector {
  const frame = v.load(samples);
  const isSound = v.dot(frame, frame) < 1e20;
  return isSound ? v.affine(frame, 1, -v.sum(frame) / samples.length) : v.fill(samples.length, 0);
}
