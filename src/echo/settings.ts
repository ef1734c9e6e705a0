/** The constants of playback cancellation. */
export const ECHO = {
  /** The longest time from a sample's playback to its echo. Offline, the echo may also come this much earlier. */
  maxDelaySeconds: 1,
  /** The filter's length. In a room with an RT60 of 0.5 s, what follows is 38 dB under the reverberation. */
  tailSeconds: 0.32,
  /** The filter starts this long before the echo's peak, for the ringing of converters and for a loudspeaker that nears. */
  marginSeconds: 0.006,
  /** The longest transform. It resolves a voice's harmonics, so the filter learns between those of the near talker. */
  transformSeconds: 0.128,

  /** The delay is searched in the last stretch of this length, with a memory of so long. */
  searchSeconds: 0.256,
  searchMemorySeconds: 0.7,
  /** Unrelated speech seldom gives a higher peak, and such a one is then found to remove nothing. */
  prominence: 9,
  /** A peak further than this from the last one, and so many times as high as that now is, is a new delay. */
  jumpSeconds: 0.003,
  jumpRatio: 2.5,
  /** The filter is used once the microphones hold this many times the error's whitened power. */
  provenRatio: 1.5,

  /** What is assumed of an unknown path: its power falls this fast, as in a room with an RT60 of 0.45 s. */
  decayDbPerSecond: 130,
  /** The share of the path's power by which it changes in a second (Enzner and Vary 2006). */
  processNoise: 3e-4,
  /** The memory of the near end's power. */
  nearSeconds: 0.05,
  /** The path has changed if, over so long, the error is correlated with the estimate by so many deviations. */
  changeSeconds: 0.15,
  changeDeviations: 4,
  /** Bands, equally wide in the square root of frequency, in which changes and the remaining echo are measured. */
  bandCount: 12,

  /** The deviation of the drift between the two clocks at first, and its change in a second. */
  drift: 1e-4,
  driftChange: 3e-7,
  /** The powers of the playback in the loudspeaker's curve, the deviation of their weights at first, and their memory. */
  distortionOrders: [1, 2, 3, 5],
  distortionDeviation: 0.1,
  distortionSeconds: 5,

  /** Offline, output is held this long. When a path is new, all of that is done again with what has been learnt since. */
  holdSeconds: 5,
  /** A new path is noticed at most this long after it begins. */
  noticeSeconds: 1.5,

  /** The remaining echo is taken to be this many times its estimate, and to die away no faster than this. */
  overestimation: 2,
  remainderDecaySeconds: 0.05,
  /** The suppressor leaves the steady noise, which is its least power over one to two times this, times a bias. */
  floorSeconds: 1,
  floorBias: 2,
  stepA: 0.75,
  stepB: 1,
  stepD: 0.5,
  boost: 2,
  leak: 1e-3,
  dd: 0.9,
  tq: 1e-10,
};

export type EchoSettings = typeof ECHO;

/** The sizes in which the canceller works, in samples. */
export interface EchoGrid {
  sampleRate: number;
  fftSize: number;
  width: number;
  /** Taps in a partition of the filter: half a transform. */
  partitionLength: number;
  partitionCount: number;
  hop: number;
  /** Seconds from one lesson to the next. */
  stepSeconds: number;
}

export const HOPS_PER_PARTITION = 8;
/** The filter learns once in so many hops, and spreads that work over them. */
export const HOPS_PER_STEP = 4;

export function echoGrid(sampleRate: number, { transformSeconds, tailSeconds }: EchoSettings): EchoGrid {
  const fftSize = 2 ** Math.floor(Math.log2(transformSeconds * sampleRate));
  const partitionLength = fftSize / 2;
  const hop = partitionLength / HOPS_PER_PARTITION;
  const partitionCount = Math.round((tailSeconds * sampleRate) / partitionLength);
  const stepSeconds = (HOPS_PER_STEP * hop) / sampleRate;
  return { sampleRate, fftSize, width: partitionLength + 4, partitionLength, partitionCount, hop, stepSeconds };
}
