import type { Block } from '../dsp/audio.ts';
import { adapt, type Delayed, fork, type Stage, sink } from '../dsp/stage.ts';
import { InverseStft, type Spectra, type StftLayout, stftLayout } from '../dsp/stft.ts';
import { defaultPostFilter } from '../enhance/default/index.ts';
import { BEHIND_A_BEAM } from '../enhance/default/settings.ts';
import { PostFilter, type PostFilterSettings } from '../enhance/post-filter.ts';
import { type EnhancerPreset, enhancerPreset } from '../enhance/presets.ts';
import type { PitchFrame } from '../pitch/track.ts';
import type { SpeechFrame } from '../speech/frame.ts';
import { speechLayout } from '../speech/grid.ts';
import type { SpeechModelOptions } from '../speech/model.ts';
import { beamBranch } from './beam-branch.ts';
import { FilterStage } from './filter-stage.ts';
import { type DrivingOptions, pitchBranch } from './pitch-branch.ts';
import { hasFrontEnd, type Setup } from './setup.ts';
import { speechChain } from './speech-chain.ts';

/** What happens to the beam. */
export interface FilterOptions extends DrivingOptions {
  /** One of the papers' post-filters in place of the default. MM-CMAP drives it, unless `method` says otherwise. */
  preset?: EnhancerPreset;
  /** Replaces stages of the post-filter, or observes it. */
  postFilter?: PostFilterSettings;
  /** Leaves the post-filter out, which speech recognisers often prefer. */
  beamOnly?: boolean;
  /** The most that the post-filter takes off any bin, in decibels. 0 returns the beam. */
  maxAttenuationDb?: number;
}

/** Offline, the default post-filter hears this much once before it starts, so that it knows the levels from the first frame on. */
const REHEARSAL_SECONDS = 4;

/** The stages from checked channels to enhanced samples. */
export interface EnhanceChain extends Delayed<Block> {
  postFilter: PostFilter;
}

/** `frames` gets the pitch if a tracker runs, and `speech` the speech model's frames if that does. */
export function enhanceChain(
  setup: Setup,
  options: FilterOptions,
  samples: Stage<Block>,
  frames: Stage<PitchFrame>,
  speech: Stage<SpeechFrame> = sink(() => {}),
): EnhanceChain {
  const { sampleRate } = setup;
  const preset = options.preset === undefined ? undefined : enhancerPreset(options.preset);
  const layout = preset ? stftLayout({ sampleRate, ...preset.stft }) : speechLayout(sampleRate);
  const { method = preset ? 'mm-cmap' : 'robust', beamOnly, maxAttenuationDb = Number.POSITIVE_INFINITY } = options;
  const pitch = pitchBranch(setup, { ...options, method }, layout.window.length, frames);
  const postFilter = new PostFilter(layout, {
    ...(preset?.settings ?? defaultPostFilter(hasFrontEnd(setup) ? BEHIND_A_BEAM : {})),
    ...options.postFilter,
  });
  postFilter.limitAttenuation(maxAttenuationDb);
  const rehearsedFrames = setup.live || preset ? 0 : Math.round(REHEARSAL_SECONDS / layout.hopSeconds);
  const filterOptions = { layout, filter: beamOnly ? undefined : postFilter, pitch: pitch.source, rehearsedFrames };
  const filter = new FilterStage(filterOptions, new InverseStft(layout, 1, samples));
  const model = { layout: speechLayout(sampleRate), weights: options.model };
  const listeners = pitch.onSpeech ? fork(pitch.onSpeech, speech) : speech;
  const needsMask = !preset && (setup.live || !beamOnly);
  const { stage, latency } = !needsMask
    ? unmaskedChain(setup, layout, model, pitch.onSpeech && listeners, filter)
    : speechChain(setup, model, fork(listeners, filter));
  return {
    stage: pitch.onChannels ? fork(pitch.onChannels, stage) : stage,
    latency: latency + pitch.latency + rehearsedFrames * layout.hop,
    postFilter,
  };
}

/** A preset or a bare beam needs the speech model only for the robust tracker, which then listens to the beam. */
function unmaskedChain(
  setup: Setup,
  layout: StftLayout,
  model: Omit<SpeechModelOptions, 'live'>,
  onSpeech: Stage<SpeechFrame> | undefined,
  filter: FilterStage,
): Delayed<Block> {
  const filtered = adapt(filter, (spectrum: Spectra) => ({ spectrum }));
  if (!onSpeech) return beamBranch(setup, layout, filtered);
  const heard = speechChain(
    { ...setup, channelCount: 1, dereverberation: 'off' },
    { ...model, pitchOnly: true },
    onSpeech,
  );
  const { stage, latency } = beamBranch(setup, layout, fork(new InverseStft(layout, 1, heard.stage), filtered));
  return { stage, latency: latency + (setup.live ? 0 : heard.latency) };
}
