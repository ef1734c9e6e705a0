import { spawnSync } from 'node:child_process';
import { type Block, checkFormat, type StreamFormat } from '../dsp/audio.ts';
import { type AudioReader, closable, type Warn } from '../formats/audio-stream.ts';

/** What to capture. The rate and the channel count must be ones that the device delivers. */
export interface CaptureOptions extends StreamFormat {
  /** Part of the device's name. By default, the system's default input. */
  device?: string;
  /** Hears of audio that was lost because the reader fell behind. */
  onWarning: Warn;
}

const BLOCK_FRAMES = 256;
const MAX_BACKLOG_SECONDS = 10;
const MAX_CAPTURE_CHANNELS = 32;
const ALTERNATIVE = 'or pipe the audio in from arecord, sox or ffmpeg';
/** A device that can give any number of channels, such as ALSA's default, is opened with no more than these. */
const STEREO = 2;
const ONLY_STEREO = `The card gives only its first two channels this way; name the card itself with --device, ${ALTERNATIVE}.`;

const hasSound = (samples: Float32Array) => samples.some((sample) => sample !== 0);

/**
 * Records from a sound card until `close` is called. It needs the optional package node-web-audio-api, which never
 * lets go of the card: the process has to be ended afterwards.
 */
export async function captureAudio(options: CaptureOptions): Promise<AudioReader> {
  const { sampleRate, channelCount, onWarning } = options;
  checkFormat(options);
  if (channelCount > MAX_CAPTURE_CHANNELS) {
    throw new RangeError(`Capture takes at most ${MAX_CAPTURE_CHANNELS} channels; use fewer, ${ALTERNATIVE}.`);
  }
  const webAudio = await import('node-web-audio-api').catch((cause) => {
    const remedy = `run "npm install node-web-audio-api" where Rahmonic is installed (on Linux it needs libasound2), ${ALTERNATIVE}`;
    throw new Error(`Capture needs node-web-audio-api, which did not load; ${remedy}.`, { cause });
  });
  const media = await openDevice(webAudio.mediaDevices, options);
  const context = new webAudio.AudioContext({ sampleRate, sinkId: { type: 'none' } } as AudioContextOptions);
  const tap = context.createScriptProcessor(BLOCK_FRAMES, channelCount, 1);
  // Otherwise Web Audio would mix the microphones as if they were loudspeakers.
  tap.channelInterpretation = 'discrete';
  context.createMediaStreamSource(media).connect(tap).connect(context.destination);

  const backlog: Block[] = [];
  let isOpen = true;
  let wake = () => {};
  let isChecked = channelCount <= STEREO;
  tap.onaudioprocess = ({ inputBuffer }) => {
    if (backlog.length * BLOCK_FRAMES > MAX_BACKLOG_SECONDS * sampleRate) {
      backlog.length = 0;
      onWarning(`${MAX_BACKLOG_SECONDS} s of captured audio were lost, because the output was not read in time.`);
    }
    const block = Array.from({ length: channelCount }, (_, channel) => inputBuffer.getChannelData(channel).slice());
    backlog.push(block);
    if (!isChecked && block.some(hasSound)) {
      isChecked = true;
      if (!block.slice(STEREO).some(hasSound)) onWarning(ONLY_STEREO);
    }
    wake();
  };

  async function close(): Promise<void> {
    if (!isOpen) return;
    isOpen = false;
    wake();
    await context.close();
  }

  async function* blocks(): AsyncGenerator<Block> {
    try {
      while (isOpen || backlog.length > 0) {
        const block = backlog.shift();
        if (block) yield block;
        else await new Promise<void>((resolve) => (wake = resolve));
      }
    } finally {
      await close();
    }
  }

  return closable({ sampleRate, channelCount, sampleFormat: 'int16', blocks: blocks() }, close);
}

async function openDevice(mediaDevices: MediaDevices, { device, sampleRate, channelCount }: CaptureOptions) {
  const audio: MediaTrackConstraints = { sampleRate, channelCount };
  if (device !== undefined) {
    const inputs = (await mediaDevices.enumerateDevices()).filter(({ kind }) => kind === 'audioinput');
    const chosen = inputs.find(({ label }) => label.toLowerCase().includes(device.toLowerCase()));
    const names = inputs.map(({ label }) => `"${label}"`).join(', ') || 'none';
    if (!chosen) throw new Error(`No input device is called "${device}" (found: ${names}); name one, ${ALTERNATIVE}.`);
    audio.deviceId = chosen.deviceId;
  }
  if (canOpen({ audio })) return mediaDevices.getUserMedia({ audio });
  throw new Error(`No sound card could be opened for capture; connect one and check that it is free, ${ALTERNATIVE}.`);
}

/** The package aborts the process when a card is missing or busy, so another process tries first. */
function canOpen(constraints: MediaStreamConstraints): boolean {
  const script = `const { mediaDevices } = await import(process.argv[1]);
    await mediaDevices.getUserMedia(JSON.parse(process.argv[2]));
    process.exit();`;
  const given = [import.meta.resolve('node-web-audio-api'), JSON.stringify(constraints)];
  return spawnSync(process.execPath, ['--input-type=module', '--eval', script, ...given]).status === 0;
}
