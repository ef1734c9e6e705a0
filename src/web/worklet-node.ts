import type { ProcessorMessage } from './protocol.ts';

/** What both of Rahmonic's nodes have. `Details` holds the `detail` of each event. */
export interface RahmonicNode<Details> extends AudioWorkletNode {
  /** Disconnects the node and ends its work. */
  close(): void;
  addEventListener: Listening<Details, AddEventListenerOptions> & AudioWorkletNode['addEventListener'];
  removeEventListener: Listening<Details, EventListenerOptions> & AudioWorkletNode['removeEventListener'];
}

type Listening<Details, Options> = <Name extends keyof Details>(
  type: Name,
  listener: (event: CustomEvent<Details[Name]>) => void,
  options?: boolean | Options,
) => void;

/** A processor, and the script that registers it. */
export interface Worklet {
  processor: string;
  source: string;
  /** The package's file with the same script, and where the user serves it. */
  file: string;
  url?: string | URL;
}

const loaded = new WeakMap<BaseAudioContext, Map<string, Promise<void>>>();

/** Loads a worklet and starts a node on it. `send` hands it a change. Both reject with what the processor threw. */
export async function startNode<Details>(
  context: BaseAudioContext,
  worklet: Worklet,
  options: AudioWorkletNodeOptions,
  onWarning: (message: string) => void,
): Promise<{ node: RahmonicNode<Details> & { latency: number }; send(changes: object): Promise<void> }> {
  await load(context, worklet);
  const WorkletNode = await workletNodeClass();
  const node = new WorkletNode(context, worklet.processor, { ...options, channelInterpretation: 'discrete' });
  const awaited: { resolve(latency: number): void; reject(error: Error): void }[] = [];
  const answer = () => new Promise<number>((resolve, reject) => awaited.push({ resolve, reject }));
  let ending: string | undefined;
  const end = (reason: string) => {
    ending ??= reason;
    for (const { reject } of awaited.splice(0)) reject(new Error(reason));
  };

  node.addEventListener('processorerror', () => end('The node failed on the audio thread; make a new one.'));
  node.port.onmessage = ({ data }: MessageEvent<ProcessorMessage>) => {
    if (ending) return;
    if (data.type === 'event') node.dispatchEvent(new CustomEvent(data.name, { detail: data.detail }));
    else if (data.type === 'warning') onWarning(data.message);
    else if (data.type === 'done') awaited.shift()?.resolve(data.latency);
    else awaited.shift()?.reject(Object.assign(new Error(), data.error));
  };
  const latency = await answer();

  function close(): void {
    node.disconnect();
    node.port.postMessage('close');
    node.port.close();
    end('The node is closed; make a new one.');
  }
  async function send(changes: object): Promise<void> {
    if (ending) throw new Error(ending);
    node.port.postMessage(changes);
    await answer();
  }
  return { node: Object.assign(node, { latency, close }) as never, send };
}

function load(context: BaseAudioContext, worklet: Worklet): Promise<void> {
  if (!context?.audioWorklet) {
    throw new TypeError('Expected an audio context with an AudioWorklet, which a page has only on HTTPS or localhost.');
  }
  if (context.state === 'closed') throw new Error('The audio context is closed; make a new one.');
  const modules = loaded.get(context) ?? new Map<string, Promise<void>>();
  const loading =
    modules.get(worklet.file) ??
    addModule(context, worklet).catch((error) => {
      modules.delete(worklet.file);
      throw error;
    });
  loaded.set(context, modules.set(worklet.file, loading));
  return loading;
}

async function addModule(context: BaseAudioContext, { source, file, url }: Worklet): Promise<void> {
  const address = String(url ?? URL.createObjectURL(new Blob([source], { type: 'text/javascript' })));
  try {
    await context.audioWorklet.addModule(address);
  } catch (cause) {
    const message = url
      ? `Could not load the worklet from ${url}; serve ${file} there, as JavaScript.`
      : `Could not load the worklet from a blob; under a content security policy, serve ${file} and pass its address as workletUrl.`;
    throw new Error(message, { cause });
  } finally {
    if (!url) URL.revokeObjectURL(address);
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
