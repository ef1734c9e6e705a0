import type { MicrophoneArray } from '../../arrays/index.ts';
import { peak } from '../../sim/signals.ts';
import { encodeWav } from '../../src/formats/encode-wav.ts';
import { vectors } from '../../src/kernels/vectors.ts';
import type { PitchContour } from '../../src/pitch/track.ts';
import { stackFigures } from './figure.ts';
import { plotLayout } from './layout-plot.ts';
import type { Player, Report, Section } from './page.ts';
import { plotPitch, plotSpectrograms } from './signal-plot.ts';
import { Spectrogram } from './spectrogram.ts';

export interface RecordingOptions {
  title: string;
  sampleRate: number;
  /** Names the input's panel and player. */
  inputLabel?: string;
  array?: MicrophoneArray;
  /** The true pitch, drawn under the track. */
  reference?: PitchContour;
}

/** How much can be heard, and seen in detail. The rest appears in an overview. */
const EXCERPT_SECONDS = 15;
const MAX_OVERVIEW_FRAMES = 4000;

/** Watches a recording of any length go by, in bounded memory, and makes a report of it. */
export class RecordingReport {
  private readonly options: RecordingOptions;
  private readonly input: Sketch;
  private output?: Sketch;
  private readonly excerptTrack = { time: [] as number[], f0: [] as number[] };
  /** Every `stride`th frame. */
  private overviewTrack = { time: [] as number[], f0: [] as number[] };
  private stride = 1;
  private frameCount = 0;

  constructor(options: RecordingOptions) {
    this.options = options;
    this.input = new Sketch(options.inputLabel ?? 'Input', options.sampleRate);
  }

  /** The next samples of one microphone. */
  readonly addInput = (samples: Float32Array): void => this.input.push(samples);

  /** The next enhanced samples. */
  readonly addOutput = (samples: Float32Array): void => {
    this.output ??= new Sketch('Enhanced', this.options.sampleRate);
    this.output.push(samples);
  };

  readonly addFrame = ({ time, f0 }: { time: number; f0: number }): void => {
    const append = (track: typeof this.excerptTrack) => {
      track.time.push(time);
      track.f0.push(f0);
    };
    if (time <= EXCERPT_SECONDS) append(this.excerptTrack);
    if (this.frameCount++ % this.stride === 0) append(this.overviewTrack);
    if (this.overviewTrack.time.length < MAX_OVERVIEW_FRAMES) return;
    const thin = (values: number[]) => values.filter((_, index) => index % 2 === 0);
    this.overviewTrack = { time: thin(this.overviewTrack.time), f0: thin(this.overviewTrack.f0) };
    this.stride *= 2;
  };

  /** Ends the recording. The report's first figure shows the whole of it. */
  build(): Report {
    const { title, array } = this.options;
    const sketches = this.output ? [this.input, this.output] : [this.input];
    const whole = this.plot('Spectrograms', sketches, (sketch) => sketch.whole, this.overviewTrack);
    const sections: Section[] = [];
    if (this.input.isLong) {
      const heading = `The first ${EXCERPT_SECONDS} seconds`;
      const excerpt = this.plot(heading, sketches, (sketch) => sketch.excerptSpectrogram(), this.excerptTrack);
      sections.push({ heading: 'The whole recording', figures: [whole] });
      sections.push({ heading, players: makePlayers(sketches), figures: [excerpt] });
    } else {
      sections.push({ players: makePlayers(sketches), figures: [whole] });
    }
    if (array) sections.push({ heading: 'The array', figures: [plotLayout(array)] });
    return { title, sections };
  }

  /** The track goes on the last spectrogram, so that with two the first shows the input as it is. */
  private plot(title: string, sketches: Sketch[], choose: (sketch: Sketch) => Spectrogram, track: PitchContour) {
    const hasTrack = this.frameCount > 0;
    const panels = sketches.map((sketch) => {
      const spectrogram = choose(sketch);
      spectrogram.flush();
      return hasTrack && sketch === sketches.at(-1)
        ? { title: `${sketch.label}, with the pitch track`, spectrogram, track }
        : { title: sketch.label, spectrogram };
    });
    const pitch = hasTrack ? [plotPitch(track, panels[0].spectrogram.span, this.options.reference)] : [];
    return stackFigures(title, [...plotSpectrograms(panels), ...pitch]);
  }
}

/** What is kept of one signal: its first samples, and a spectrogram of all. */
class Sketch {
  readonly label: string;
  readonly sampleRate: number;
  readonly whole: Spectrogram;
  private readonly start: Float32Array;
  private length = 0;

  constructor(label: string, sampleRate: number) {
    this.label = label;
    this.sampleRate = sampleRate;
    this.whole = new Spectrogram(sampleRate);
    this.start = new Float32Array(EXCERPT_SECONDS * sampleRate);
  }

  get isLong(): boolean {
    return this.length > this.start.length;
  }

  get excerpt(): Float32Array {
    return this.start.subarray(0, this.length);
  }

  push(samples: Float32Array): void {
    const v = vectors();
    const isSound = Number.isFinite(v.sum(v.load(samples)));
    const finite = isSound ? samples : samples.map((sample) => (Number.isFinite(sample) ? sample : 0));
    if (!this.isLong) this.start.set(finite.subarray(0, this.start.length - this.length), this.length);
    this.length += finite.length;
    this.whole.push(finite);
  }

  excerptSpectrogram(): Spectrogram {
    const spectrogram = new Spectrogram(this.sampleRate);
    spectrogram.push(this.excerpt);
    return spectrogram;
  }
}

/** One gain for all, so that before and after compare by ear. */
function makePlayers(sketches: Sketch[]): Player[] {
  const gain = 0.8 / (peak(sketches.map(({ excerpt }) => excerpt)) || 1);
  return sketches.map(({ label, sampleRate, excerpt }) => ({
    label,
    wav: encodeWav({ sampleRate, channels: [excerpt.map((sample) => gain * sample)] }),
  }));
}
