/** Seconds from one pitch frame to the next. Frame i is centred at i times this, at every sample rate. */
export const PITCH_HOP_SECONDS = 0.01;

/** The most candidates that a frame carries. */
export const CANDIDATE_COUNT = 4;

/** The pitches to search, in hertz. */
export interface PitchRange {
  fmin: number;
  fmax: number;
}

/** The pitch at one time. A tracker reuses this object, so copy what you keep. */
export interface PitchFrame {
  /** The frame's centre, in seconds. */
  time: number;
  /** Hertz, or 0 when unvoiced. */
  f0: number;
  /** From 0 to 1: how likely the frame is voiced with a pitch within 10 % of `guess`. */
  confidence: number;
  /** The best pitch whatever the voicing; 0 only in digital silence. */
  guess: number;
  /** `CANDIDATE_COUNT` pitches: `guess`, then the runners-up, then zeros. */
  candidates: Float32Array;
  /** Each candidate's confidence. */
  strengths: Float32Array;
  /** Whose pitch it is: the talker who leads, counted from 0 as they first speak. Live and with one channel, always 0. */
  talker: number;
}

/** The least that can drive the enhancer or be scored: rising times in seconds, and hertz with 0 for unvoiced. */
export interface PitchContour {
  time: ArrayLike<number>;
  f0: ArrayLike<number>;
}

/** A recording's pitch frames as columns. `candidates` and `strengths` hold `CANDIDATE_COUNT` values a frame. */
export interface PitchTrack extends PitchContour {
  time: Float64Array;
  f0: Float32Array;
  confidence: Float32Array;
  guess: Float32Array;
  candidates: Float32Array;
  strengths: Float32Array;
  talker: Uint8Array;
}

export function allocateFrame(): PitchFrame {
  const candidates = new Float32Array(CANDIDATE_COUNT);
  return { time: 0, f0: 0, confidence: 0, guess: 0, candidates, strengths: candidates.slice(), talker: 0 };
}

/** The frames whose centres lie inside a recording. */
export function pitchFrameCount(sampleCount: number, sampleRate: number): number {
  return Math.ceil((sampleCount * Math.round(1 / PITCH_HOP_SECONDS)) / sampleRate);
}

/** The centres of those frames. */
export function pitchFrameTimes(sampleCount: number, sampleRate: number): Float64Array {
  return new Float64Array(pitchFrameCount(sampleCount, sampleRate)).map((_, frame) => frame * PITCH_HOP_SECONDS);
}

/** Gathers a stream's frames into a track. */
export class TrackBuilder {
  private columns = allocateTrack(256);
  private length = 0;

  readonly add = (frame: PitchFrame): void => {
    if (this.length === this.columns.time.length) this.columns = this.copy(2 * this.length);
    const { columns } = this;
    const index = this.length++;
    columns.time[index] = frame.time;
    columns.f0[index] = frame.f0;
    columns.confidence[index] = frame.confidence;
    columns.guess[index] = frame.guess;
    columns.talker[index] = frame.talker;
    columns.candidates.set(frame.candidates, index * CANDIDATE_COUNT);
    columns.strengths.set(frame.strengths, index * CANDIDATE_COUNT);
  };

  build(): PitchTrack {
    return this.copy(this.length);
  }

  private copy(frameCount: number): PitchTrack {
    const track = allocateTrack(frameCount);
    for (const name of Object.keys(track) as (keyof PitchTrack)[]) {
      track[name].set(this.columns[name].subarray(0, track[name].length));
    }
    return track;
  }
}

function allocateTrack(frameCount: number): PitchTrack {
  return {
    time: new Float64Array(frameCount),
    f0: new Float32Array(frameCount),
    confidence: new Float32Array(frameCount),
    guess: new Float32Array(frameCount),
    candidates: new Float32Array(frameCount * CANDIDATE_COUNT),
    strengths: new Float32Array(frameCount * CANDIDATE_COUNT),
    talker: new Uint8Array(frameCount),
  };
}
