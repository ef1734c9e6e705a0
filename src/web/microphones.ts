/** Which microphones to open. */
export interface MicrophoneOptions {
  /** From `navigator.mediaDevices.enumerateDevices()`. By default, the device that the user has chosen. */
  deviceId?: string;
}

/** An open input device. */
export interface Microphones {
  /** Connect this to a voice node. */
  source: MediaStreamAudioSourceNode;
  /** How many channels the browser gave, which may be fewer than the device has. */
  channelCount: number;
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
 * Asks the browser for all the channels of a device. Its echo cancellation, noise suppression and gain control are turned
 * off, because they mix the channels down to one and upset the noise estimate.
 */
export async function openMicrophones(
  context: AudioContext,
  { deviceId }: MicrophoneOptions = {},
): Promise<Microphones> {
  if (!globalThis.navigator?.mediaDevices) {
    throw new Error('Microphones can be opened only in a browser, by a page on HTTPS or localhost.');
  }
  const audio = {
    deviceId: deviceId ? { exact: deviceId } : undefined,
    channelCount: { ideal: MAX_WEB_CHANNELS },
    echoCancellation: false,
    noiseSuppression: false,
    autoGainControl: false,
  };
  const stream = await navigator.mediaDevices.getUserMedia({ audio }).catch((cause: Error) => {
    throw Object.assign(new Error(REMEDIES[cause.name] ?? cause.message, { cause }), { name: cause.name });
  });
  const [track] = stream.getAudioTracks();
  try {
    const source = context.createMediaStreamSource(stream);
    const close = () => {
      source.disconnect();
      track.stop();
    };
    return { source, channelCount: track.getSettings().channelCount ?? 1, label: track.label, close };
  } catch (error) {
    track.stop();
    throw error;
  }
}
