import { PROCESSOR_NAME, type ProcessorMessage, type VoicePitch, type VoiceSettings } from './protocol.ts';
import { workletSource } from './worklet.generated.ts';

/** The enhancer's options, and how the node is loaded. */
export interface VoiceNodeOptions extends VoiceSettings {
  /** Where `rahmonic/worklet.js` is served. Needed only where a content security policy forbids `blob:` scripts. */
  workletUrl?: string | URL;
  /** Hears of faulty channels, and of an input that does not fit the array. By default they go to the console. */
  onWarning?: (message: string) => void;
}

/** Takes the microphones' channels and gives one enhanced channel, with a `pitch` event for every 10 ms. */
export interface VoiceNode extends AudioWorkletNode {
  /** Seconds by which the output follows the input. */
  readonly latency: number;
  /** Disconnects the node and ends its work. */
  close(): void;
  addEventListener: PitchListening<AddEventListenerOptions> & AudioWorkletNode['addEventListener'];
  removeEventListener: PitchListening<EventListenerOptions> & AudioWorkletNode['removeEventListener'];
}

type PitchListening<Options> = (
  type: 'pitch',
  listener: (event: CustomEvent<VoicePitch>) => void,
  options?: boolean | Options,
) => void;

const loadedWorklets = new WeakMap<BaseAudioContext, Promise<void>>();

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
  const { workletUrl, onWarning = console.warn, ...settings } = options;
  await loadWorklet(context, workletUrl);
  const WorkletNode = await workletNodeClass();
  const node = new WorkletNode(context, PROCESSOR_NAME, {
    outputChannelCount: [1],
    channelInterpretation: 'discrete',
    processorOptions: settings,
  });
  const latency = await new Promise<number>((resolve, reject) => {
    node.addEventListener('processorerror', () => reject(new Error('The voice node failed on the audio thread.')));
    node.port.onmessage = ({ data }: MessageEvent<ProcessorMessage>) => {
      if (data.type === 'pitch') node.dispatchEvent(new CustomEvent('pitch', { detail: data.pitch }));
      else if (data.type === 'warning') onWarning(data.message);
      else if (data.type === 'ready') resolve(data.latency);
      else if (data.type === 'failed') reject(new Error(data.message));
    };
  });
  const close = () => {
    node.disconnect();
    node.port.postMessage('close');
    node.port.close();
  };
  return Object.assign(node, { latency, close }) as VoiceNode;
}

function loadWorklet(context: BaseAudioContext, workletUrl?: string | URL): Promise<void> {
  if (!context?.audioWorklet) {
    throw new TypeError('Expected an audio context with an AudioWorklet, which a page has only on HTTPS or localhost.');
  }
  if (context.state === 'closed') throw new Error('The audio context is closed; make a new one.');
  const loading = loadedWorklets.get(context) ?? addModule(context, workletUrl);
  loadedWorklets.set(context, loading);
  return loading;
}

async function addModule(context: BaseAudioContext, workletUrl?: string | URL): Promise<void> {
  const url = workletUrl ?? URL.createObjectURL(new Blob([workletSource], { type: 'text/javascript' }));
  try {
    await context.audioWorklet.addModule(String(url));
  } catch (cause) {
    loadedWorklets.delete(context);
    const message = workletUrl
      ? `Could not load the worklet from ${workletUrl}; serve rahmonic/worklet.js there, as JavaScript.`
      : 'Could not load the worklet from a blob; under a content security policy, serve rahmonic/worklet.js and pass its address as workletUrl.';
    throw new Error(message, { cause });
  } finally {
    if (!workletUrl) URL.revokeObjectURL(String(url));
  }
}

async function workletNodeClass(): Promise<typeof AudioWorkletNode> {
  // The name is kept from bundlers, which would pull a native module into the page.
  const nodePackage = 'node-web-audio-api';
  const scope = globalThis.AudioWorkletNode
    ? globalThis
    : await import(/* @vite-ignore */ /* webpackIgnore: true */ nodePackage);
  return scope.AudioWorkletNode;
}
