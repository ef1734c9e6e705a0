import type { Block } from '../dsp/audio.js';
import { checkChoice } from '../dsp/choices.js';
import { adapt, type Delayed, fork, type Stage } from '../dsp/stage.js';
import { InverseStft, type Spectra, Stft, type StftLayout, stftLayout } from '../dsp/stft.js';
import { PostFilter, type PostFilterSettings } from '../enhance/post-filter.js';
import { type EnhancerPreset, enhancerPreset } from '../enhance/presets.js';
import { tunedEnhancer } from '../enhance/tuned/index.js';
import { PITCH_HOP_SECONDS, type PitchContour, type PitchFrame } from '../pitch/track.js';
import { frontEnd } from '../spatial/front-end.js';
import { FilterStage } from './filter-stage.js';
import { MAX_BLOCK_LENGTH } from './input.js';
import { type EstimatorOptions, PITCH_METHODS, pitchChain } from './pitch-chain.js';
import { drivingPitch, givenPitch, OWN_PITCH, PitchFeed, type PitchSource } from './pitch-feed.js';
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

/** Where the pitch comes from, and the tracker that supplies it, if any, with the branch that it listens to. */
interface PitchBranch {
  source: PitchSource;
  onChannels?: Stage<Block>;
  onBeam?: Stage<Block>;
  /** Samples for which the audio waits for its pitch. */
  latency: number;
}

/** Offline, long frames hold more of a room's response, and so make better beams. */
const OFFLINE_BEAM_STFT = { frameSeconds: 0.048, hopSeconds: 0.012, window: 'hann' } as const;
const DEREVERBERATION_TOP_HZ = 8000;
const REHEARSAL_SECONDS = 4;

/** The stages from checked channels to enhanced samples, and to pitch frames if a tracker runs. */
export function enhanceChain(
  setup: Setup,
  options: FilterOptions,
  samples: Stage<Block>,
  frames: Stage<PitchFrame>,
): Delayed<Block> {
  const hasFrontEnd = setup.channelCount > 1 || setup.dereverberation === 'on';
  const use = setup.live ? (hasFrontEnd ? 'spatial' : 'live') : 'offline';
  const preset = options.preset === undefined ? tunedEnhancer(use) : enhancerPreset(options.preset);
  const layout = stftLayout({ sampleRate: setup.sampleRate, ...preset.stft });
  const pitch = pitchBranch(setup, options, hasFrontEnd, layout, frames);
  const filtered = postFiltered(setup, options, preset.settings, layout, pitch, new InverseStft(layout, 1, samples));
  const beam = hasFrontEnd && !setup.live ? offlineBeam : beamInOneStft;
  const { stage, latency } = beam(setup, layout, filtered.stage, pitch.onBeam);
  return { stage: pitch.onChannels ? fork(pitch.onChannels, stage) : stage, latency: latency + filtered.latency };
}

function pitchBranch(
  setup: Setup,
  { pitch, method = 'robust', fmin, fmax }: FilterOptions,
  hasFrontEnd: boolean,
  { sampleRate, window, hop }: StftLayout,
  frames: Stage<PitchFrame>,
): PitchBranch {
  checkChoice('method', PITCH_METHODS, method);
  if (pitch) return { source: pitch === 'own' ? OWN_PITCH : givenPitch(pitch), latency: 0 };
  // The robust tracker listens to the finished beam, which saves it a front end of its own.
  const isOnBeam = method === 'robust' && hasFrontEnd;
  const heard: Setup = isOnBeam ? { ...setup, channelCount: 1, dereverberation: 'off' } : setup;
  const source = new PitchFeed();
  const tracker = setup.live
    ? pitchChain(heard, { method, fmin, fmax }, frames, source)
    : pitchChain(heard, { method, fmin, fmax }, fork(frames, adapt(source, drivingPitch)));
  const branch = isOnBeam ? { onBeam: tracker.stage } : { onChannels: tracker.stage };
  if (!setup.live) return { source, ...branch, latency: tracker.latency + Math.ceil(PITCH_HOP_SECONDS * sampleRate) };
  // Live, a frame takes the newest provisional pitch that is sure to be there when the frame is complete.
  const age = tracker.provisionalLatency + 2 + (isOnBeam ? window.length - hop : 0) - window.length / 2;
  source.lagSeconds = age / sampleRate + PITCH_HOP_SECONDS / 2;
  return { source, ...branch, latency: 0 };
}

/** Its latency is in samples. */
function postFiltered(
  setup: Setup,
  { beamOnly, maxAttenuationDb = Number.POSITIVE_INFINITY, preset, postFilter }: FilterOptions,
  presetSettings: PostFilterSettings,
  layout: StftLayout,
  pitch: PitchBranch,
  next: Stage<Spectra>,
): Delayed<Spectra> {
  if (!(maxAttenuationDb >= 0)) {
    throw new RangeError(`Expected the most attenuation to be 0 dB or more, but got ${maxAttenuationDb}.`);
  }
  if (beamOnly || maxAttenuationDb === 0) return { stage: next, latency: 0 };
  const settings = { ...presetSettings, ...postFilter };
  const floorDb = Math.max(settings.floorDb ?? Number.NEGATIVE_INFINITY, -maxAttenuationDb);
  const filter = new PostFilter(layout, { ...settings, floorDb });
  // The papers' filters meet each frame once.
  const rehearsedFrames = setup.live || preset ? 0 : Math.round(REHEARSAL_SECONDS / layout.hopSeconds);
  const maxWaitingFrames = Math.ceil((pitch.latency + MAX_BLOCK_LENGTH) / layout.hop);
  const stage = new FilterStage({ layout, filter, pitch: pitch.source, maxWaitingFrames, rehearsedFrames }, next);
  return { stage, latency: pitch.latency + rehearsedFrames * layout.hop };
}

/** The front end in the post-filter's own frames. */
function beamInOneStft(
  setup: Setup,
  layout: StftLayout,
  next: Stage<Spectra>,
  listener?: Stage<Block>,
): Delayed<Block> {
  const beam = listener ? fork(new InverseStft(layout, 1, listener), next) : next;
  const { stage, latency } = frontEnd({ ...setup, layout, dereverberationTopHz: DEREVERBERATION_TOP_HZ }, beam);
  const stft = new Stft(layout, setup.channelCount, 'covering', stage);
  return { stage: stft, latency: latency * layout.hop + layout.window.length - 1 };
}

/** The front end in long frames, with the beam rebuilt and framed again for the post-filter. */
function offlineBeam(setup: Setup, layout: StftLayout, next: Stage<Spectra>, listener?: Stage<Block>): Delayed<Block> {
  const long = stftLayout({ sampleRate: setup.sampleRate, ...OFFLINE_BEAM_STFT });
  const reframed = new Stft(layout, 1, 'covering', next);
  const rebuilt = new InverseStft(long, 1, listener ? fork(listener, reframed) : reframed);
  const { stage, latency } = beamInOneStft(setup, long, rebuilt);
  return { stage, latency: latency + layout.window.length - 1 };
}
