import { checkOptions } from '../dsp/options.ts';

/** Which microphones to open. */
export interface MicrophoneOptions {
  /** From `navigator.mediaDevices.enumerateDevices()`. By default, the device that the user has chosen. */
  deviceId?: string;
  /** The browser's canceller, which leaves one channel. By default it is on only where the device gives no more. */
  echoCancellation?: boolean;
  /** Hears that the device was unplugged, or its permission withdrawn. By default that goes to the console. */
  onLost?: (message: string) => void;
}

/** An open input device. */
export interface Microphones {
  /** Connect this to a node. */
  source: MediaStreamAudioSourceNode;
  /** How many channels the browser gave, which may be fewer than the device has. */
  channelCount: number;
  /** Whether the browser cancels echo. If not, give the voice node the page's `playback`. */
  echoCancellation: boolean;
  label: string;
  /** Releases the device. */
  close(): void;
}

/** The most that Web Audio carries. */
const MAX_WEB_CHANNELS = 32;

const REMEDIES: Record<string, string> = {
  NotAllowedError: 'The page may not use the microphone; allow it in the site settings.',
  NotFoundError: 'No microphone was found; connect one.',
  NotReadableError: 'The microphone could not be started; close other programs that use it.',
  OverconstrainedError: 'No microphone has that deviceId; take one from enumerateDevices().',
};

/**
 * Asks the browser for all the channels of a device. Its noise suppression and gain control are turned off, because they
 * upset the noise estimate. Its echo cancellation stays on where that costs no channel.
 */
export async function openMicrophones(context: AudioContext, options: MicrophoneOptions = {}): Promise<Microphones> {
  checkOptions('openMicrophones', options, { deviceId: true, echoCancellation: true, onLost: true });
  const { deviceId, echoCancellation, onLost = console.warn } = options;
  if (!globalThis.navigator?.mediaDevices) {
    throw new Error('Microphones can be opened only in a browser, by a page on HTTPS or localhost.');
  }
  let track = await openTrack(deviceId, echoCancellation ?? false);
  // Only an open device tells its channels, and Chromium cannot turn the canceller on for a track that runs.
  if (echoCancellation === undefined && channelCountOf(track) === 1) {
    const opened = track.getSettings().deviceId;
    track.stop();
    track = await openTrack(opened, true);
  }
  try {
    const { label } = track;
    const source = context.createMediaStreamSource(new MediaStream([track]));
    const name = label ? `The microphone "${label}"` : 'The microphone';
    track.addEventListener('ended', () => onLost(`${name} was lost; connect it, and open it again.`));
    const close = () => {
      source.disconnect();
      track.stop();
    };
    const isCancelled = Boolean(track.getSettings().echoCancellation);
    return { source, channelCount: channelCountOf(track), echoCancellation: isCancelled, label, close };
  } catch (error) {
    track.stop();
    throw error;
  }
}

async function openTrack(deviceId: string | undefined, echoCancellation: boolean): Promise<MediaStreamTrack> {
  const audio = {
    deviceId: deviceId ? { exact: deviceId } : undefined,
    channelCount: { ideal: echoCancellation ? 1 : MAX_WEB_CHANNELS },
    echoCancellation,
    noiseSuppression: false,
    autoGainControl: false,
  };
  const stream = await navigator.mediaDevices.getUserMedia({ audio }).catch((cause: Error) => {
    throw Object.assign(new Error(REMEDIES[cause.name] ?? cause.message, { cause }), { name: cause.name });
  });
  return stream.getAudioTracks()[0];
}

function channelCountOf(track: MediaStreamTrack): number {
  return track.getSettings().channelCount ?? 1;
}
