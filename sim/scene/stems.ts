import { type Audio, allocateChannels, type Block, scale } from '../../src/dsp/audio.ts';
import { applyResponses, type RealMicrophone } from '../microphone-errors.ts';
import { addInto } from '../signals.ts';
import type { Plan } from './plan.ts';

/** One sound of a scene. Each call renders the same samples anew, and `gain` brings them to their level. */
export interface Source {
  image(): Block;
  /** Along the direct path to microphone 0, if it has one. */
  dry?(): Float32Array;
  gain?: number;
}

/** One source's share of the mixture. */
export interface Stem {
  /** The source alone, with its reverberation, at every microphone. */
  readonly image: Audio;
  /** Its direct sound at microphone 0. Diffuse noise has none. */
  readonly dry?: Audio;
}

/** The sources' images are kept while together they have no more samples. Past that they are rendered when read. */
const MAX_KEPT_SAMPLES = 5e7;

/** Sums sources, and hands out each one's stem as the microphones would have recorded it. */
export class Mixer {
  /** The factor on all stems, which must be set before one is read. */
  gain = 1;
  private readonly plan: Plan;
  private readonly microphones: readonly RealMicrophone[];
  private room = MAX_KEPT_SAMPLES;

  constructor(plan: Plan, microphones: readonly RealMicrophone[]) {
    this.plan = plan;
    this.microphones = microphones;
  }

  silence(channelCount = this.microphones.length): Float32Array[] {
    return allocateChannels(channelCount, this.plan.length);
  }

  /** Adds a source to `sum`, at its own gain or at the one that `gainFor` finds for its image. */
  add(sum: Block, source: Source, gainFor: (image: Block) => number = () => source.gain ?? 1): Stem {
    const first = source.image();
    const gain = gainFor(first);
    addInto(sum, first, gain);
    this.room -= first.length * this.plan.length;
    const stem = this.define({}, 'image', this.room >= 0 ? copier(first) : source.image, gain);
    const { dry } = source;
    return dry ? this.define(stem, 'dry', () => [dry()], gain) : stem;
  }

  /** Adds a property that is rendered when it is read, and held for as long as it is in use. */
  private define<Target, Key extends string>(target: Target, key: Key, render: () => Block, gain: number) {
    let held: WeakRef<Audio> | undefined;
    const get = () => {
      const audio = held?.deref() ?? this.record(render(), gain);
      held = new WeakRef(audio);
      return audio;
    };
    return Object.defineProperty(target, key, { get, enumerable: true }) as Target & Record<Key, Audio>;
  }

  private record(channels: Block, gain: number): Audio {
    const { sampleRate } = this.plan;
    applyResponses(channels, this.microphones, sampleRate);
    scale(channels, gain * this.gain);
    return { sampleRate, channels: [...channels] };
  }
}

function copier(channels: Block): () => Block {
  return () => channels.map((samples) => samples.slice());
}
