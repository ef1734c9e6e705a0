import type { Block } from '../dsp/audio.ts';
import { type Delayed, fork, type Stage } from '../dsp/stage.ts';
import { InverseStft, type Spectra, type StftLayout, stftLayout } from '../dsp/stft.ts';
import { PostFilter, type PostFilterSettings } from '../enhance/post-filter.ts';
import { type EnhancerPreset, enhancerPreset } from '../enhance/presets.ts';
import { tunedEnhancer } from '../enhance/tuned/index.ts';
import type { PitchFrame } from '../pitch/track.ts';
import { beamBranch } from './beam-branch.ts';
import { Feed } from './feed.ts';
import { FilterStage } from './filter-stage.ts';
import { type DrivingOptions, type PitchBranch, pitchBranch } from './pitch-branch.ts';
import { hasFrontEnd, type Setup } from './setup.ts';

/** What happens to the beam. */
export interface FilterOptions extends DrivingOptions {
  /** One of the papers' post-filters in place of the default. */
  preset?: EnhancerPreset;
  /** Replaces stages of the post-filter, or observes it. */
  postFilter?: PostFilterSettings;
  /** Leaves the post-filter out, which speech recognisers often prefer. */
  beamOnly?: boolean;
  /** The most that the post-filter takes off any bin, in decibels. 0 returns the beam. */
  maxAttenuationDb?: number;
}

/** The post-filter's frames and stages, and its pitch. */
interface FilterParts {
  layout: StftLayout;
  settings: PostFilterSettings;
  pitch: PitchBranch;
}

const REHEARSAL_SECONDS = 4;

/** The stages from checked channels to enhanced samples, and to pitch frames if a tracker runs. */
export function enhanceChain(
  setup: Setup,
  options: FilterOptions,
  samples: Stage<Block>,
  frames: Stage<PitchFrame>,
): Delayed<Block> {
  const use = setup.live ? (hasFrontEnd(setup) ? 'spatial' : 'live') : 'offline';
  const preset = options.preset === undefined ? tunedEnhancer(use) : enhancerPreset(options.preset);
  const layout = stftLayout({ sampleRate: setup.sampleRate, ...preset.stft });
  const pitch = pitchBranch(setup, options, layout, frames);
  const parts = { layout, settings: { ...preset.settings, ...options.postFilter }, pitch };
  const filtered = postFiltered(setup, options, parts, new InverseStft(layout, 1, samples));
  const { stage, latency } = beamBranch(
    setup,
    layout,
    { onBeam: pitch.onBeam, recordedNoise: filtered.recordedNoise },
    pitch.onSpectra ? fork(pitch.onSpectra, filtered.stage) : filtered.stage,
  );
  return { stage: pitch.onChannels ? fork(pitch.onChannels, stage) : stage, latency: latency + filtered.latency };
}

/** Its latency is in samples. Behind a front end, a filter asks for the noise at the microphones. */
function postFiltered(
  setup: Setup,
  { beamOnly, maxAttenuationDb = Number.POSITIVE_INFINITY, preset }: FilterOptions,
  { layout, settings, pitch }: FilterParts,
  next: Stage<Spectra>,
): Delayed<Spectra> & { recordedNoise?: Feed } {
  if (!(maxAttenuationDb >= 0)) {
    throw new RangeError(`Expected the most attenuation to be 0 dB or more, but got ${maxAttenuationDb}.`);
  }
  if (beamOnly || maxAttenuationDb === 0) return { stage: next, latency: 0 };
  const floorDb = Math.max(settings.floorDb ?? Number.NEGATIVE_INFINITY, -maxAttenuationDb);
  const filter = new PostFilter(layout, { ...settings, floorDb });
  // The papers' filters meet each frame once.
  const rehearsedFrames = setup.live || preset ? 0 : Math.round(REHEARSAL_SECONDS / layout.hopSeconds);
  const recordedNoise = hasFrontEnd(setup) ? new Feed() : undefined;
  const stage = new FilterStage({ layout, filter, pitch: pitch.source, recordedNoise, rehearsedFrames }, next);
  return { stage, latency: pitch.latency + rehearsedFrames * layout.hop, recordedNoise };
}
