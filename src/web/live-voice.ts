import type { DirectionFrame } from '../direction/finder.ts';
import { allocateChannels, type Block, type StreamFormat } from '../dsp/audio.ts';
import { Random } from '../dsp/random.ts';
import { SampleQueue } from '../dsp/sample-queue.ts';
import { Enhancer } from '../pipeline/enhance.ts';
import { chooseChannels } from '../pipeline/input.ts';
import { Locator } from '../pipeline/locate.ts';
import type { PitchFrame } from '../pitch/track.ts';
import type { SpeechEvent } from '../speech/stretches.ts';
import { Bypass } from './bypass.ts';
import type { Renderer } from './processor.ts';
import type { Post, VoiceChanges, VoiceSettings } from './protocol.ts';

type Settings = Omit<VoiceSettings, 'bypass' | 'playbackChannelCount'>;

/** The stages for one number of channels. */
interface Stream {
  enhancer: Enhancer;
  locator?: Locator;
  /** Whether the channels do not fit the settings, and so are used without a geometry. */
  isBlind?: boolean;
  channelCount: number;
  microphones: number[];
  /** The context's time at its first sample. */
  startTime?: number;
  silence?: Block;
}

/** What browsers record and play, and so what to be ready for when the settings do not say. */
const USUAL_CHANNEL_COUNT = 2;
const WARM_UP_SECONDS = 1;
/** The locator says nothing in digital silence, so after two of its missed reports nobody is speaking. */
const TALKERS_HOLD_SECONDS = 0.6;

/**
 * The enhancer as Web Audio needs it: a block out for each block in, at a constant delay, whatever becomes of the input.
 */
export class LiveVoice implements Renderer {
  private readonly sampleRate: number;
  private readonly settings: Settings;
  /** The second input's channels come and go with its sources, so they are brought to this one format. */
  private readonly playback?: StreamFormat;
  private readonly post: Post;
  readonly latencySamples: number;
  private readonly bypass: Bypass;
  private stream: Stream;
  /** The enhanced samples, by their place in the input. */
  private readonly queue: SampleQueue;
  private position = 0;
  private loudspeakers?: Block;
  private hasMissedPlayback = false;
  /** When someone was last said to speak, until that is taken back. */
  private spokenTime = Number.POSITIVE_INFINITY;

  constructor(sampleRate: number, options: VoiceSettings & { hasPlayback?: boolean }, post: Post) {
    const { bypass = false, hasPlayback = false, playbackChannelCount = USUAL_CHANNEL_COUNT, ...settings } = options;
    this.sampleRate = sampleRate;
    this.settings = settings;
    this.playback = hasPlayback ? { sampleRate, channelCount: playbackChannelCount } : undefined;
    this.post = post;
    this.stream = this.open(settings, expectedChannelCount(settings), this.warn);
    this.warmUp();
    this.latencySamples = this.stream.enhancer.latencySamples;
    this.queue = new SampleQueue(1, 2 * this.latencySamples);
    this.bypass = new Bypass(sampleRate, this.latencySamples, checkedBypass(bypass));
  }

  render([input, playback = []]: readonly Block[], output: Float32Array, time: number): void {
    // An input that has ended or is disconnected comes as no channel or as one of zeros, which is no new format.
    if (input.length !== this.stream.channelCount && !input.every(isSilent)) this.restart(input.length);
    const { stream, queue } = this;
    stream.startTime ??= time;
    stream.silence ??= allocateChannels(stream.channelCount, output.length);
    const block = input.length === stream.channelCount ? input : stream.silence;
    this.takePlayback(playback, output.length);
    stream.enhancer.push(block, this.enqueue, this.postPitch, this.postSpeech);
    stream.locator?.push(block, this.onDirection);
    if (time > this.spokenTime + TALKERS_HOLD_SECONDS) this.postTalkers(time, []);

    queue.copyTo(output, 0, this.position - this.latencySamples);
    this.position += output.length;
    queue.discard(this.position - this.latencySamples);
    this.bypass.apply(
      stream.microphones.map((channel) => block[channel]),
      output,
    );
  }

  /** Makes all the changes or none. */
  update({ bypass = this.bypass.isOn, maxAttenuationDb, azimuthDeg, elevationDeg }: VoiceChanges): void {
    const { enhancer } = this.stream;
    const { maxAttenuationDb: before = Number.POSITIVE_INFINITY } = this.settings;
    checkedBypass(bypass);
    enhancer.setMaxAttenuation(maxAttenuationDb ?? before);
    try {
      if (azimuthDeg !== undefined || elevationDeg !== undefined) this.steer(azimuthDeg, elevationDeg);
    } catch (error) {
      enhancer.setMaxAttenuation(before);
      throw error;
    }
    this.settings.maxAttenuationDb = maxAttenuationDb ?? before;
    this.bypass.isOn = bypass;
  }

  private steer(azimuthDeg: number | null = this.settings.azimuthDeg ?? null, elevationDeg?: number): void {
    if (azimuthDeg === null && elevationDeg !== undefined) {
      throw new RangeError('An elevation is only half a direction; give the azimuth too.');
    }
    const direction =
      azimuthDeg === null ? undefined : { azimuthDeg, elevationDeg: elevationDeg ?? this.settings.elevationDeg };
    // A blind stream has no beam to turn. The direction is checked on a spare one, and waits for an input that fits.
    const { enhancer } = this.stream.isBlind
      ? this.open(this.settings, expectedChannelCount(this.settings))
      : this.stream;
    enhancer.steer(direction);
    this.settings.azimuthDeg = direction?.azimuthDeg;
    this.settings.elevationDeg = direction?.elevationDeg;
  }

  private takePlayback(playback: Block, length: number): void {
    if (this.playback) {
      this.loudspeakers ??= allocateChannels(this.playback.channelCount, length);
      pushPlayback(this.stream, spread(playback, this.loudspeakers));
    } else if (!this.hasMissedPlayback && !playback.every(isSilent)) {
      this.hasMissedPlayback = true;
      this.warn('The second input is not used; to cancel its echo, make the node with the option playback: true.');
    }
  }

  /** The first blocks would be late while the code is compiled, so a spare enhancer meets them before the stream does. */
  private warmUp(): void {
    const { channelCount } = this.stream;
    const spare = this.open(this.settings, channelCount);
    const random = new Random(1);
    const noise = () => random.noise(Math.round(WARM_UP_SECONDS * this.sampleRate), 0.1);
    const played = noise();
    if (this.playback) pushPlayback(spare, Array(this.playback.channelCount).fill(played));
    const heard = Array.from({ length: channelCount }, () => noise().map((sample, index) => sample + played[index]));
    spare.enhancer.push(heard, () => {});
    spare.locator?.push(heard);
  }

  private restart(channelCount: number): void {
    this.stream.enhancer.flush(this.enqueue, this.postPitch, this.postSpeech);
    try {
      this.stream = this.open(this.settings, channelCount, this.warn);
    } catch (error) {
      const { array, channels, playbackChannels, azimuthDeg, elevationDeg, beamformer, talkers, ...blind } =
        this.settings;
      this.stream = { ...this.open(blind, channelCount, this.warn), isBlind: true };
      this.warn(`${(error as Error).message} Until the input fits, all its channels are used without a geometry.`);
    }
  }

  private open(
    { talkers, ...settings }: Settings,
    channelCount: number,
    onWarning?: (message: string) => void,
  ): Stream {
    const { sampleRate, playback } = this;
    const options = { ...settings, sampleRate, channelCount, playback, onWarning };
    const enhancer = new Enhancer({ ...options, live: true });
    const { array, channels, playbackChannels } = settings;
    if (talkers && !array)
      throw new TypeError("The talkers' directions need the microphones' positions; give the array.");
    const locator =
      talkers && array
        ? new Locator({ sampleRate, channelCount, array, channels, playback, playbackChannels })
        : undefined;
    return { enhancer, locator, channelCount, microphones: chooseChannels(options, options).indices };
  }

  private readonly enqueue = (samples: Float32Array): void => this.queue.add([samples]);

  private readonly postPitch = ({ time, f0, confidence, guess }: PitchFrame): void =>
    this.post({ type: 'event', name: 'pitch', detail: { time: this.onClock(time), f0, confidence, guess } });

  private readonly postSpeech = ({ type, time }: SpeechEvent): void =>
    this.post({ type: 'event', name: `speech${type}`, detail: { time: this.onClock(time) } });

  private readonly onDirection = ({ time, talkers }: DirectionFrame): void =>
    this.postTalkers(this.onClock(time), talkers);

  private postTalkers(time: number, talkers: DirectionFrame['talkers']): void {
    this.spokenTime = talkers.length > 0 ? time : Number.POSITIVE_INFINITY;
    this.post({ type: 'event', name: 'talkers', detail: { time, talkers } });
  }

  private onClock(streamTime: number): number {
    return (this.stream.startTime ?? 0) + streamTime;
  }

  private readonly warn = (message: string): void => this.post({ type: 'warning', message });
}

function expectedChannelCount({ array, channels = array?.channels, playbackChannels = [] }: Settings): number {
  const microphoneCount = channels?.length ?? array?.microphones?.length ?? USUAL_CHANNEL_COUNT;
  const highest = Math.max(channels ? USUAL_CHANNEL_COUNT - 1 : 0, ...(channels ?? []), ...playbackChannels);
  return (channels && array?.streamChannelCount) ?? Math.max(highest + 1, microphoneCount + playbackChannels.length);
}

function pushPlayback({ enhancer, locator }: Stream, block: Block): void {
  enhancer.pushPlayback(block);
  locator?.pushPlayback(block);
}

/** Mono is played by all loudspeakers. Channels beyond their number are added to them in turn. */
function spread(playback: Block, loudspeakers: Block): Block {
  if (playback.length === loudspeakers.length) return playback;
  if (playback.length === 1) return loudspeakers.map(() => playback[0]);
  for (const played of loudspeakers) played.fill(0);
  for (const [channel, samples] of playback.entries()) {
    const played = loudspeakers[channel % loudspeakers.length];
    for (let index = 0; index < played.length; index++) played[index] += samples[index];
  }
  return loudspeakers;
}

function checkedBypass(bypass: unknown): boolean {
  if (typeof bypass !== 'boolean') throw new TypeError(`Expected bypass as true or false, but got ${bypass}.`);
  return bypass;
}

function isSilent(samples: Float32Array): boolean {
  return samples.every((sample) => sample === 0);
}
