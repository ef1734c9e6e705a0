import { checkOptions } from '../dsp/options.ts';
import { pitchWorkletSource } from './pitch-worklet.generated.ts';
import { PITCH_PROCESSOR, type VoicePitch } from './protocol.ts';
import { type RahmonicNode, startNode } from './worklet-node.ts';

/** The pitches to search, and how the node is loaded. */
export interface PitchNodeOptions {
  /** Hertz, from 40. Default 55. */
  fmin?: number;
  /** Hertz, up to 1,800. Default 1,100. */
  fmax?: number;
  /** Where `rahmonic/pitch-worklet.js` is served. Needed only where a content security policy forbids `blob:` scripts. */
  workletUrl?: string | URL;
}

/** Gives a `pitch` event for every 10 ms of its input, and has no output. */
export interface PitchNode extends RahmonicNode<{ pitch: VoicePitch }> {
  /** The most seconds of input that follow a frame's centre before the frame is known. */
  readonly latency: number;
}

/**
 * Makes a small, quick node that tracks the pitch of one voice or instrument near the microphone.
 *
 * @example
 * const tuner = await createPitchNode(context);
 * source.connect(tuner);
 * tuner.addEventListener('pitch', ({ detail }) => console.log(detail.f0));
 */
export async function createPitchNode(context: BaseAudioContext, options: PitchNodeOptions = {}): Promise<PitchNode> {
  checkOptions('createPitchNode', options, { fmin: true, fmax: true, workletUrl: true });
  const { workletUrl, ...range } = options;
  const { node } = await startNode<{ pitch: VoicePitch }>(
    context,
    { processor: PITCH_PROCESSOR, source: pitchWorkletSource, file: 'rahmonic/pitch-worklet.js', url: workletUrl },
    { numberOfOutputs: 0, processorOptions: range },
    console.warn,
  );
  return node;
}
