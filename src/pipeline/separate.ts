import type { TalkerFrame, TalkerStream } from '../beam/talker-frame.ts';
import { Bearings } from '../direction/bearings.ts';
import type { FoundDirection } from '../direction/scanner.ts';
import { Votes } from '../direction/votes.ts';
import { type Audio, type AudioInput, type Block, type StreamFormat, toAudio } from '../dsp/audio.ts';
import { checkOptions, type OptionNames } from '../dsp/options.ts';
import type { Stage } from '../dsp/stage.ts';
import { allocateSpectra, coveringCentre, InverseStft, type Spectra, Stft, type StftLayout } from '../dsp/stft.ts';
import { vectors } from '../kernels/vectors.ts';
import { MAX_TALKERS, type TalkerHints } from '../masks/masks.ts';
import type { Turn } from '../masks/turns.ts';
import { type Stretch, TURN_SETTINGS, TurnLog } from '../masks/turns.ts';
import { type PitchFrame, type PitchTrack, TrackBuilder } from '../pitch/track.ts';
import { offlineLayout } from './beam-branch.ts';
import { type CheckedInput, checkedInput } from './checked-input.ts';
import type { FilterOptions } from './enhance-chain.ts';
import { beamChannels, partOf, talkerStreams } from './front-end.ts';
import type { InputOptions } from './input.ts';
import { FORMAT_NAMES, INPUT_NAMES } from './option-names.ts';
import { type FrontEndOptions, type Setup, setUp } from './setup.ts';
import { TalkerChain } from './talker-chain.ts';

/** Settings of `separate` and `Separator`. None is needed. */
export interface SeparateOptions
  extends InputOptions,
    Pick<FrontEndOptions, 'dereverberation'>,
    Pick<FilterOptions, 'fmin' | 'fmax' | 'model' | 'beamOnly' | 'maxAttenuationDb'> {
  /** How many talkers there are, from 1 to 8. By default they are counted. */
  count?: number;
  /** Who speaks when, as far as you have corrected it. The talkers then have these names, and these turns guide the separation. */
  turns?: readonly Turn[];
}

/** What is known of a talker at the end of a recording. */
export interface Talker {
  /** `talker-0` for the first to speak, and so on, unless given turns name them. */
  name: string;
  /** When they speak, in seconds. */
  turns: Stretch[];
  /** With an array: where they spoke from most. */
  direction?: FoundDirection;
}

/** A talker with their own sound and pitch, each as long as the recording. */
export interface SeparatedTalker extends Talker {
  audio: Audio;
  pitch: PitchTrack;
}

/** What a `Separator` calls. Each talker's results come in order of time, but one talker's may lag far behind another's. */
export interface SeparatorListener {
  /** A talker's samples from `start` on, in an array that is reused. Between such pieces the talker is silent. */
  onSamples?(talker: number, samples: Float32Array, start: number): void;
  /** Each of a talker's pitch frames, from time 0 on. */
  onFrame?(talker: number, frame: PitchFrame): void;
}

const NAMES: OptionNames<SeparateOptions> = {
  ...INPUT_NAMES,
  dereverberation: true,
  fmin: true,
  fmax: true,
  model: true,
  beamOnly: true,
  maxAttenuationDb: true,
  count: true,
  turns: true,
};

/** A talker's direction is looked up after every so much of their speech. */
const BEARING_SECONDS = 0.5;

/**
 * Finds the talkers in a recording, with each one's voice, pitch and turns. It needs no geometry.
 *
 * @example
 * for (const { name, audio, pitch, turns } of separate(recording)) await writeAudio(`${name}.wav`, audio);
 */
export function separate(audio: AudioInput, options: SeparateOptions = {}): SeparatedTalker[] {
  const { sampleRate, channels } = toAudio(audio);
  checkOptions('separate', options, NAMES);
  const results: { samples: Float32Array; track: TrackBuilder }[] = [];
  const resultOf = (talker: number) => {
    results[talker] ??= { samples: new Float32Array(channels[0].length), track: new TrackBuilder() };
    return results[talker];
  };
  const listener: SeparatorListener = {
    onSamples: (talker, samples, start) => resultOf(talker).samples.set(samples, start),
    onFrame: (talker, frame) => resultOf(talker).track.add(frame),
  };
  const separator = new Separator({ ...options, sampleRate, channelCount: channels.length });
  separator.push(channels, listener);
  separator.flush(listener);
  return separator.talkers().map((talker, index) => {
    const { samples, track } = resultOf(index);
    return { ...talker, audio: { sampleRate, channels: [samples] }, pitch: track.build() };
  });
}

/** One talker's stages and records. */
interface Voice {
  stage: Stage<Spectra>;
  turns: TurnLog;
  votes: Votes;
  spokenFrames: number;
}

/** Separates a stream, in flat memory. It looks about 45 s ahead, and its result does not depend on the cuts between blocks. */
export class Separator {
  private readonly options: StreamFormat & SeparateOptions;
  private readonly setup: Setup;
  private readonly layout: StftLayout;
  private readonly given?: Talker[];
  private readonly input: CheckedInput;
  private readonly bearings?: Bearings;
  private readonly silence: Spectra;
  private listener: SeparatorListener = {};
  private voices: Voice[] = [];
  private frameCount = 0;

  constructor(options: StreamFormat & SeparateOptions) {
    checkOptions('Separator', options, { ...FORMAT_NAMES, ...NAMES });
    const setup = setUp({ ...options, live: false });
    const layout = offlineLayout(setup.sampleRate, 'apart');
    this.options = options;
    this.setup = setup;
    this.layout = layout;
    this.given = options.turns && talkersOf(options.turns);
    this.silence = allocateSpectra(layout, 1);
    const hints = hintsOf(options.count, this.given, setup.channelCount, layout);
    const streams = talkerStreams({ ...setup, layout }, hints, {
      push: (frame) => this.take(frame),
      flush: () => this.finish(),
      reset: () => this.start(),
    });
    this.input = checkedInput(options, setup, new Stft(layout, setup.channelCount, 'covering', streams.stage));
    this.bearings = Bearings.for(partOf(setup.array, beamChannels(setup.channelCount)), layout);
    this.start();
  }

  /** Takes a block of any length. */
  push(block: Block, listener: SeparatorListener): void {
    this.listener = listener;
    this.input.push(block);
  }

  /** Ends the stream, and gives what was held back. */
  flush(listener: SeparatorListener): void {
    this.listener = listener;
    this.input.flush();
  }

  /** The talkers so far, by their numbers. */
  talkers(): Talker[] {
    const seconds = this.input.sampleCount / this.setup.sampleRate;
    return this.voices.map(({ turns, votes }, talker) => ({
      ...(this.given?.[talker] ?? { name: `talker-${talker}`, turns: turns.turns(seconds) }),
      ...(votes.main && { direction: votes.main }),
    }));
  }

  /** Starts a new stream. */
  reset(): void {
    this.input.reset();
  }

  private start(): void {
    this.voices = [];
    this.frameCount = 0;
    this.admit((this.given?.length ?? 1) - 1);
  }

  /** Talkers are numbered as they come, and each was silent until then. */
  private admit(newest: number): void {
    for (let talker = this.voices.length; talker <= newest; talker++) {
      const chain = new TalkerChain(this.setup, this.options, () => this.input.sampleCount, {
        onSamples: (samples, start) => this.listener.onSamples?.(talker, samples, start),
        onFrame: (frame) => this.listener.onFrame?.(talker, { ...frame, talker }),
      });
      const stage = new InverseStft(this.layout, 1, chain);
      for (let frame = 0; frame < this.frameCount; frame++) stage.push(this.silence);
      this.voices.push({ stage, turns: new TurnLog(), votes: new Votes(), spokenFrames: 0 });
    }
  }

  private take(frame: TalkerFrame): void {
    for (const stream of frame) {
      this.admit(stream.talker);
      this.note(this.voices[stream.talker], stream);
    }
    this.voices.forEach(({ stage }, talker) => {
      stage.push(frame.find((stream) => stream.talker === talker)?.spectrum ?? this.silence);
    });
    this.frameCount++;
  }

  private note(voice: Voice, { presence, steering }: TalkerStream): void {
    const { hopSeconds } = this.layout;
    const time = coveringCentre(this.layout, this.frameCount);
    voice.turns.add(presence, time - hopSeconds / 2, time + hopSeconds / 2);
    if (presence < TURN_SETTINGS.leastPresence || voice.spokenFrames++ % Math.round(BEARING_SECONDS / hopSeconds) > 0)
      return;
    const direction = steering && this.bearings?.of(steering.trusted(vectors()));
    if (direction) voice.votes.add(direction);
  }

  private finish(): void {
    for (const { stage } of this.voices) stage.flush();
    const { count, onWarning } = this.options;
    const found = this.voices.length;
    if (this.setup.channelCount === 1) {
      onWarning?.('Talkers are told apart by where they are, which one channel does not show, so all count as one.');
    } else if (count !== undefined && found < count) {
      onWarning?.(
        `Only ${found} of the ${count} talkers could be told apart; give their turns to guide the separation.`,
      );
    }
  }
}

/** In the order in which they first speak. */
function talkersOf(turns: readonly Turn[]): Talker[] {
  const isTurn = (turn?: Turn) => typeof turn?.name === 'string' && turn.start >= 0 && turn.end > turn.start;
  if (!Array.isArray(turns) || turns.length === 0 || !turns.every(isTurn)) {
    throw new RangeError(
      'Expected one or more turns as { name, start, end }, in seconds, each ending after it starts.',
    );
  }
  const byName = Map.groupBy(
    turns.toSorted((a, b) => a.start - b.start),
    ({ name }) => name,
  );
  return Array.from(byName, ([name, own]) => ({ name, turns: own.map(({ start, end }) => ({ start, end })) }));
}

function hintsOf(
  count: number | undefined,
  given: Talker[] | undefined,
  channelCount: number,
  layout: StftLayout,
): TalkerHints {
  if (given && count !== undefined && count !== given.length) {
    throw new RangeError(`The count is ${count}, but the turns name ${given.length} talkers; leave the count out.`);
  }
  const known = given?.length ?? count ?? 1;
  if (!(Number.isInteger(known) && known >= 1 && known <= MAX_TALKERS)) {
    throw new RangeError(`Expected 1 to ${MAX_TALKERS} talkers, but got ${known}.`);
  }
  if (known > 1 && channelCount === 1) {
    throw new RangeError(
      'Talkers are told apart by where they are, which one channel does not show; give all the microphones.',
    );
  }
  const frameAt = (time: number) => (time - coveringCentre(layout, 0)) / layout.hopSeconds;
  return {
    count,
    turns: given?.map(({ turns }) => turns.map(({ start, end }) => ({ start: frameAt(start), end: frameAt(end) }))),
  };
}
