import { adapt, type Stage } from '../dsp/stage.ts';
import { allocateSpectra, coveringCentre, type Spectra, type StftLayout } from '../dsp/stft.ts';
import { vectors } from '../kernels/vectors.ts';
import type { Steering } from './steering.ts';

/** One talker's part of a frame. */
export interface TalkerStream {
  /** The talker's number, which stays theirs throughout. */
  talker: number;
  /** One channel: the talker, and what is left of the noise. */
  spectrum: Spectra;
  /** From 0 to 1: the share of the speech band in which their voice stands above the noise. */
  presence: number;
  steering?: Steering;
}

/** A frame's streams: first that of the talker who leads, then those of any others who speak at about this time. */
export type TalkerFrame = readonly TalkerStream[];

/** Hands on everyone together. */
export function everyone(layout: StftLayout, next: Stage<Spectra>): Stage<TalkerFrame> {
  const sum = allocateSpectra(layout, 1);
  return adapt(next, (streams) => {
    if (streams.length === 1) return streams[0].spectrum;
    const v = vectors();
    v.store(
      sum,
      streams.map(({ spectrum }) => v.load(spectrum)).reduce((a, b) => v.add(a, b)),
    );
    return sum;
  });
}

/** Hands on one talker, and silence while only others speak. */
export function oneTalker(layout: StftLayout, wanted: number, next: Stage<Spectra>): Stage<TalkerFrame> {
  const silence = allocateSpectra(layout, 1);
  let count = 0;
  return {
    push(streams) {
      for (const { talker } of streams) count = Math.max(count, talker + 1);
      next.push(streams.find(({ talker }) => talker === wanted)?.spectrum ?? silence);
    },
    flush() {
      if (count > 0 && wanted >= count) {
        throw new RangeError(`There is no talker ${wanted}: ${count} were found, and they count from 0.`);
      }
      next.flush();
    },
    reset() {
      count = 0;
      next.reset();
    },
  };
}

/** A talker, and a time at which they lead. */
export interface Lead {
  time: number;
  talker: number;
}

/** Hands on who leads in each frame, with its centre. */
export function leads(layout: StftLayout, next: Stage<Lead>): Stage<TalkerFrame> {
  let frame = 0;
  return {
    push: ([{ talker }]) => next.push({ time: coveringCentre(layout, frame++), talker }),
    flush: () => next.flush(),
    reset() {
      frame = 0;
      next.reset();
    },
  };
}

/** Hands on whoever leads. */
export function leader(next: Stage<Spectra>): Stage<TalkerFrame> {
  return adapt(next, ([{ spectrum }]) => spectrum);
}
