import { checkOptions, type OptionNames } from '../dsp/options.ts';
import { backgroundSource } from './background.generated.ts';
import { VOICE_PROCESSOR, type VoiceChanges, type VoiceEvents, type VoiceSettings } from './protocol.ts';
import { type RahmonicNode, startNode } from './worklet-node.ts';

/** The enhancer's options, and how the node is loaded. */
export interface VoiceNodeOptions extends VoiceSettings {
  /**
   * What the page plays through the loudspeakers, whose echo is then removed. A node is connected to the second input.
   * With `true`, do that yourself: `player.connect(voice, 0, 1)`.
   */
  playback?: AudioNode | boolean;
  /** Where `rahmonic/worklet.js` is served. Needed only where a content security policy forbids `blob:` scripts. */
  workletUrl?: string | URL;
  /** Hears of faulty channels, and of an input that does not fit the array. By default they go to the console. */
  onWarning?: (message: string) => void;
}

/** Takes the microphones' channels and gives one enhanced channel, with events for its pitch, its speech and its talkers. */
export interface VoiceNode extends RahmonicNode<VoiceEvents> {
  /** Seconds by which the output follows the input. */
  readonly latency: number;
  /** Changes settings with no click, and keeps all that was learnt. If it rejects, nothing has changed. */
  update(changes: VoiceChanges): Promise<void>;
}

const CHANGE_NAMES: OptionNames<VoiceChanges> = {
  bypass: true,
  maxAttenuationDb: true,
  azimuthDeg: true,
  elevationDeg: true,
};

const NAMES: OptionNames<VoiceNodeOptions> = {
  ...CHANGE_NAMES,
  array: true,
  channels: true,
  playback: true,
  playbackChannels: true,
  playbackChannelCount: true,
  beamformer: true,
  dereverberation: true,
  method: true,
  model: true,
  fmin: true,
  fmax: true,
  preset: true,
  beamOnly: true,
  loudnessLufs: true,
  talkers: true,
  workletUrl: true,
  onWarning: true,
};

/**
 * Makes a voice node in a browser's context or in one of node-web-audio-api. It rejects, with the cause, if the node
 * cannot start.
 *
 * @example
 * const voice = await createVoiceNode(context);
 * source.connect(voice).connect(context.destination);
 * voice.addEventListener('pitch', ({ detail }) => console.log(detail.time, detail.f0));
 */
export async function createVoiceNode(context: BaseAudioContext, options: VoiceNodeOptions = {}): Promise<VoiceNode> {
  checkOptions('createVoiceNode', options, NAMES);
  const { workletUrl, onWarning = console.warn, playback = false, ...settings } = options;
  if (typeof playback !== 'boolean' && !(playback?.context === context && playback.numberOfOutputs > 0)) {
    throw new TypeError('Expected the playback as true, or as the node of this context that feeds its destination.');
  }
  const { node, send } = await startNode<VoiceEvents>(
    context,
    { processor: VOICE_PROCESSOR, source: backgroundSource, file: 'rahmonic/worklet.js', url: workletUrl },
    { numberOfInputs: 2, outputChannelCount: [1], processorOptions: { ...settings, hasPlayback: playback !== false } },
    onWarning,
  );
  if (typeof playback !== 'boolean') playback.connect(node, 0, 1);
  async function update(changes: VoiceChanges): Promise<void> {
    checkOptions('update', changes, CHANGE_NAMES);
    await send(changes);
  }
  return Object.assign(node, { update });
}
