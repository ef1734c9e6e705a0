import type { Block } from '../dsp/audio.ts';
import { type Stage, sink } from '../dsp/stage.ts';
import { defaultPostFilter } from '../enhance/default/index.ts';
import { BEHIND_A_BEAM } from '../enhance/default/settings.ts';
import { allocateFrame, PITCH_HOP_SECONDS, type PitchFrame, pitchFrameCount } from '../pitch/track.ts';
import { enhanceChain, type FilterOptions } from './enhance-chain.ts';
import type { Setup } from './setup.ts';

/** What one talker's chain hands on. */
export interface TalkerListener {
  /** Samples that belong at `start`. They come in order, and between them the talker is silent. */
  onSamples(samples: Float32Array, start: number): void;
  /** Every pitch frame, in order. */
  onFrame(frame: PitchFrame): void;
}

/** So much of a silence is kept, so that the frames on its two sides do not meet. */
const KEPT_SILENCE_SECONDS = 0.1;

/**
 * Post-filters one talker's beam and tracks its pitch. While others speak the beam is digital silence, which is cut out
 * before these stages and put back after them, so a conversation costs little more than one talker does.
 */
export class TalkerChain implements Stage<Block> {
  private readonly sampleRate: number;
  private readonly listener: TalkerListener;
  /** The recording's length so far, which the beam's last frame reaches past. */
  private readonly sampleCount: () => number;
  private readonly chain: Stage<Block>;
  /** Where each cut lies in what is kept, and the pitch frames that have been cut out up to there. */
  private cuts = [{ at: 0, frames: 0 }];
  private kept = 0;
  private silence = 0;
  private written = { samples: 0, cut: 0 };
  private tracked = { frames: 0, cut: 0 };
  private readonly silentFrame = allocateFrame();

  constructor(setup: Setup, options: FilterOptions, sampleCount: () => number, listener: TalkerListener) {
    const mono: Setup = { ...setup, channelCount: 1, dereverberation: 'off' };
    const samples = sink<Block>(([block]) => this.write(block));
    this.sampleRate = setup.sampleRate;
    this.listener = listener;
    this.sampleCount = sampleCount;
    this.chain = enhanceChain(
      mono,
      {
        ...options,
        postFilter:
          options.preset || setup.channelCount === 1
            ? options.postFilter
            : { ...defaultPostFilter(BEHIND_A_BEAM), ...options.postFilter },
      },
      samples,
      sink((frame) => this.track(frame)),
    ).stage;
  }

  push(block: Block): void {
    const [samples] = block;
    if (samples.every((sample) => sample === 0)) {
      this.silence += samples.length;
      return;
    }
    this.endSilence();
    this.kept += samples.length;
    this.chain.push(block);
  }

  flush(): void {
    this.endSilence();
    this.chain.flush();
    this.fillTrack(pitchFrameCount(this.sampleCount(), this.sampleRate));
  }

  reset(): void {
    this.cuts = [{ at: 0, frames: 0 }];
    this.kept = this.silence = 0;
    this.written = { samples: 0, cut: 0 };
    this.tracked = { frames: 0, cut: 0 };
    this.chain.reset();
  }

  private samplesIn(frames: number): number {
    return Math.round(frames * PITCH_HOP_SECONDS * this.sampleRate);
  }

  /** Whole pitch frames are cut out, so that the rest keep their times. */
  private endSilence(): void {
    if (this.silence === 0) return;
    const before = this.cuts[this.cuts.length - 1].frames;
    const frames =
      before + Math.max(0, Math.floor((this.silence / this.sampleRate - KEPT_SILENCE_SECONDS) / PITCH_HOP_SECONDS));
    const left = this.silence - (this.samplesIn(frames) - this.samplesIn(before));
    if (frames > before) this.cuts.push({ at: this.kept + (left >> 1), frames });
    this.kept += left;
    this.silence = 0;
    this.chain.push([new Float32Array(left)]);
  }

  private write(samples: Float32Array): void {
    const { cuts, written } = this;
    for (let done = 0; done < samples.length; ) {
      if (cuts[written.cut + 1]?.at <= written.samples) written.cut++;
      const count = Math.min(
        samples.length - done,
        (cuts[written.cut + 1]?.at ?? Number.POSITIVE_INFINITY) - written.samples,
      );
      const start = written.samples + this.samplesIn(cuts[written.cut].frames);
      const inside = Math.min(count, this.sampleCount() - start);
      if (inside > 0) this.listener.onSamples(samples.subarray(done, done + inside), start);
      done += count;
      written.samples += count;
    }
  }

  private track(frame: PitchFrame): void {
    const { cuts, tracked } = this;
    while (cuts[tracked.cut + 1]?.at <= frame.time * this.sampleRate) tracked.cut++;
    const index = Math.round(frame.time / PITCH_HOP_SECONDS) + cuts[tracked.cut].frames;
    if (index >= pitchFrameCount(this.sampleCount(), this.sampleRate)) return;
    this.fillTrack(index);
    this.listener.onFrame({ ...frame, time: tracked.frames++ * PITCH_HOP_SECONDS });
  }

  private fillTrack(frameCount: number): void {
    while (this.tracked.frames < frameCount) {
      this.silentFrame.time = this.tracked.frames++ * PITCH_HOP_SECONDS;
      this.listener.onFrame(this.silentFrame);
    }
  }
}
