import type { Block } from '../dsp/audio.js';
import { type Delayed, fork, type Stage, sink } from '../dsp/stage.js';
import { InverseStft, type Spectra, Stft, type StftLayout, stftLayout } from '../dsp/stft.js';
import { PostFilter, type PostFilterSettings } from '../enhance/post-filter.js';
import { type EnhancerPreset, enhancerPreset } from '../enhance/presets.js';
import { tunedEnhancer } from '../enhance/tuned/index.js';
import { PITCH_HOP_SECONDS, type PitchContour, type PitchFrame } from '../pitch/track.js';
import { frontEnd } from '../spatial/front-end.js';
import { FilterStage } from './filter-stage.js';
import { MAX_BLOCK_LENGTH } from './input.js';
import { type EstimatorOptions, pitchChain } from './pitch-chain.js';
import { givenPitch, PitchFeed, type PitchSource } from './pitch-feed.js';
import type { Setup } from './setup.js';

/** What happens to the beam. */
export interface FilterOptions extends EstimatorOptions {
  /** A track to drive the post-filter, or `own` for its own cepstral peak search. By default `method` tracks the pitch. */
  pitch?: PitchContour | 'own';
  /** One of the papers' post-filters in place of the default. */
  preset?: EnhancerPreset;
  /** Replaces stages of the post-filter, or observes it. */
  postFilter?: PostFilterSettings;
  /** Leaves the post-filter out, which speech recognisers often prefer. */
  beamOnly?: boolean;
  /** The most that the post-filter takes off any bin, in decibels. 0 returns the beam. */
  maxAttenuationDb?: number;
}

/** Offline, long frames hold more of a room's response, and so make better beams. */
const OFFLINE_BEAM_STFT = { frameSeconds: 0.064, hopSeconds: 0.016, window: 'hann' } as const;
const DEREVERBERATION_TOP_HZ = 8000;
/** A doubtful pitch still does the post-filter more good than harm. */
const MIN_CONFIDENCE = 0.3;

/** The stages from checked channels to enhanced samples, and to pitch frames if a tracker runs. */
export function enhanceChain(
  setup: Setup,
  options: FilterOptions,
  samples: Stage<Block>,
  frames: Stage<PitchFrame>,
): Delayed<Block> {
  const { sampleRate, channelCount, live } = setup;
  const { beamOnly, maxAttenuationDb = Number.POSITIVE_INFINITY, method = 'robust' } = options;
  if (!(maxAttenuationDb >= 0)) {
    throw new RangeError(`Expected the most attenuation to be 0 dB or more, but got ${maxAttenuationDb}.`);
  }
  const preset =
    options.preset === undefined ? tunedEnhancer(live && channelCount > 1) : enhancerPreset(options.preset);
  const layout = stftLayout({ sampleRate, ...preset.stft });
  const hasFrontEnd = channelCount > 1 || setup.dereverberation === 'on';
  const frameLatency = layout.window.length - 1;

  // The robust tracker listens to the finished beam, which saves it a front end of its own.
  const listensToBeam = method === 'robust' && hasFrontEnd;
  const trackerSetup = listensToBeam ? ({ ...setup, channelCount: 1, dereverberation: 'off' } as const) : setup;
  const feed = new PitchFeed();
  const decided = {
    ...sink<PitchFrame>((frame) => feed.push(frame.f0 || (frame.confidence > MIN_CONFIDENCE ? frame.guess : 0))),
    flush: () => feed.flush(),
  };
  const { fmin, fmax } = options;
  const estimator = { method, fmin, fmax };
  const tracker = options.pitch
    ? undefined
    : live
      ? pitchChain(trackerSetup, estimator, frames, feed)
      : pitchChain(trackerSetup, estimator, fork(frames, decided));
  if (tracker && live) {
    const beamDelay = listensToBeam ? layout.window.length - layout.hop : 0;
    feed.lagSeconds =
      (tracker.provisionalLatency + 2 + beamDelay - layout.window.length / 2) / sampleRate + PITCH_HOP_SECONDS / 2;
  }
  const pitch: PitchSource | undefined =
    options.pitch === 'own' ? undefined : options.pitch ? givenPitch(options.pitch) : feed;
  const pitchWait = tracker && !live ? tracker.latency + Math.ceil(PITCH_HOP_SECONDS * sampleRate) : 0;

  let filtered: Stage<Spectra> = new InverseStft(layout, 1, samples);
  if (!beamOnly && maxAttenuationDb > 0) {
    const settings = { ...preset.settings, ...options.postFilter };
    const filter = new PostFilter(layout, {
      ...settings,
      floorDb: Math.max(settings.floorDb ?? -17, -maxAttenuationDb),
    });
    const maxWaitingFrames = Math.ceil((pitchWait + MAX_BLOCK_LENGTH) / layout.hop);
    filtered = new FilterStage({ layout, filter, pitch, maxWaitingFrames }, filtered);
  }

  const beamformed = (grid: StftLayout, next: Stage<Spectra>): Delayed<Block> => {
    const { stage, latency } = frontEnd({ ...setup, layout: grid, dereverberationTopHz: DEREVERBERATION_TOP_HZ }, next);
    return {
      stage: new Stft(grid, channelCount, 'covering', stage),
      latency: latency * grid.hop + grid.window.length - 1,
    };
  };
  const onBeam = listensToBeam ? tracker?.stage : undefined;
  let chain: Delayed<Block>;
  if (live || !hasFrontEnd) {
    chain = beamformed(layout, onBeam ? fork(new InverseStft(layout, 1, onBeam), filtered) : filtered);
  } else {
    const beamLayout = stftLayout({ sampleRate, ...OFFLINE_BEAM_STFT });
    const reframed = new Stft(layout, 1, 'covering', filtered);
    chain = beamformed(beamLayout, new InverseStft(beamLayout, 1, onBeam ? fork(onBeam, reframed) : reframed));
    chain.latency += frameLatency;
  }
  return {
    stage: tracker && !onBeam ? fork(tracker.stage, chain.stage) : chain.stage,
    latency: chain.latency + pitchWait,
  };
}
