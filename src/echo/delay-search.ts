import type { Block } from '../dsp/audio.ts';
import { highestPeak, LAG_RATE, LowRateQueue, lagBand } from '../dsp/lag.ts';
import { phaseCorrelation } from '../dsp/phase-transform.ts';
import { smoothingFactor } from '../dsp/stage.ts';
import { makeWindow } from '../dsp/windows.ts';
import { TINY, type Vectors } from '../kernels/vectors.ts';
import type { EchoSettings } from './settings.ts';

/** The queues' resamplers lag by less than this. */
const LAG_MARGIN = 16;
/** Two searches agree if their peaks lie this near, in samples at `LAG_RATE`. */
const AGREEMENT = 4;

/** Finds the time from the playback to its echo, by GCC-PHAT (Knapp and Carter 1976) over the last second or so. */
export class DelaySearch {
  /** Seconds from one search to the next. */
  readonly intervalSeconds: number;
  private readonly settings: EchoSettings;
  private readonly microphone: LowRateQueue;
  private readonly playback: LowRateQueue;
  private readonly window: Float32Array;
  private readonly band: Float32Array;
  private readonly fftSize: number;
  /** From the longest delay down to the shortest. */
  private readonly correlation: Float32Array;
  private heardPower = 0;
  private playedPower = 0;
  private lastPlace = Number.NaN;

  /** The echo may come up to `leadSeconds` before its playback. */
  constructor(settings: EchoSettings, sampleRate: number, playbackCount: number, leadSeconds: number) {
    const { searchSeconds, maxDelaySeconds, marginSeconds } = settings;
    const spanSeconds = maxDelaySeconds + leadSeconds + 2 * marginSeconds;
    this.settings = settings;
    this.intervalSeconds = searchSeconds / 2;
    this.microphone = new LowRateQueue({ sampleRate, channelCount: 1 }, 2 * searchSeconds);
    this.playback = new LowRateQueue({ sampleRate, channelCount: playbackCount }, spanSeconds + 2 * searchSeconds);
    this.window = makeWindow('hann', Math.round(searchSeconds * LAG_RATE));
    this.correlation = new Float32Array(Math.round(spanSeconds * LAG_RATE));
    this.fftSize = 2 ** Math.ceil(Math.log2(this.correlation.length + this.window.length));
    this.band = lagBand(this.fftSize);
  }

  addPlayback(block: Block): void {
    this.playback.push(block);
  }

  addMicrophone(block: Block): void {
    this.microphone.push(block);
  }

  /** The delay in seconds, if this search and the last agree on a clear one. The clocks have parted by `driftedSeconds`. */
  search(v: Vectors, driftedSeconds: number): number | undefined {
    const { window, correlation, fftSize, settings } = this;
    const longest = Math.round((settings.maxDelaySeconds + settings.marginSeconds + driftedSeconds) * LAG_RATE);
    const start = this.microphone.end - LAG_MARGIN - window.length;
    if (start < 0) return undefined;
    const count = correlation.length + window.length;
    let played = v.fill(count, 0);
    for (let channel = 0; channel < this.playback.channelCount; channel++) {
      played = v.add(played, this.playback.load(v, channel, start - longest, count));
    }
    const heard = v.mul(this.microphone.load(v, 0, start, window.length), v.load(window));
    this.microphone.discard(start);
    this.playback.discard(start - longest);
    if (v.dot(played, played) < TINY || v.dot(heard, heard) < TINY) return undefined;

    const latest = v.inverseFft(phaseCorrelation(v, v.fft(heard, fftSize), v.fft(played, fftSize), v.load(this.band)));
    const memory = smoothingFactor(settings.searchMemorySeconds, this.intervalSeconds);
    const sum = v.mix(v.load(correlation), memory, v.slice(latest, 0, correlation.length), 1);
    v.store(correlation, sum);
    const { place, prominence } = highestPeak(v, sum, 0);
    const isSteady = Math.abs(place - this.lastPlace) < AGREEMENT;
    this.lastPlace = place;
    const paired = v.mul(v.slice(played, Math.round(place), window.length), v.load(window));
    this.heardPower = memory * this.heardPower + v.dot(heard, heard);
    this.playedPower = memory * this.playedPower + v.dot(paired, paired) + TINY;
    return isSteady && prominence > settings.prominence ? (longest - place) / LAG_RATE : undefined;
  }

  /** The power of what is heard over that of the playback, which bounds the power of a path between them. */
  get powerRatio(): number {
    return this.heardPower / this.playedPower;
  }

  /** Starts the evidence afresh, once it has been acted on. */
  forget(): void {
    this.correlation.fill(0);
    this.lastPlace = Number.NaN;
  }

  reset(): void {
    this.microphone.reset();
    this.playback.reset();
    this.forget();
    this.heardPower = this.playedPower = 0;
  }
}
