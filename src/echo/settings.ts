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
  /** An echo whose peak lies within this of the filter's start is learnt where it is. For any other, the filter moves. */
  headSeconds: 0.04,
  /** The microphones' whitened power over the error's, over so long: above one the filter works, below the other it harms. */
  proofSeconds: 0.2,
  provenRatio: 1.5,
  harmfulRatio: 0.75,

  /** What is assumed of an unknown path: its power falls this fast, as in a room with an RT60 of 0.4 s. */
  decayDbPerSecond: 150,
  /** The share of all that is heard which its first partition is taken to bring. */
  headShare: 0.6,
  /** The share of the path's power by which it changes in a second, when nothing is seen to move. */
  processNoise: 5e-5,
  /** The memory of the near end's power. */
  nearSeconds: 0.05,
  /** The echo that remains is taken to be at most so many times the error's power. */
  maxRemainingRatio: 2,
  /** The share of a step's information that is new, since steps overlap; and that of a step that is taken again. */
  freshShare: 0.75,
  reusedShare: 0.3,
  /** For this long after a path is new, the hops between steps learn again from so much of the past. */
  reuseSeconds: 4,
  reusedPastSeconds: 2,
  /** Live, that stops at so many points of transforms in a second, so that no block is late. */
  livePointsPerSecond: 8e6,
  /** After that, steps that come closer together than this move the weights only every second time, to save work. */
  leastStepSeconds: 0.025,
  /** A new path has been there for about this long when the search finds it, and for this long when a change is seen. */
  foundSeconds: 0.4,
  changedSeconds: 0.16,

  /** The path has changed if, over so long, the error is correlated with the estimate by so many deviations. */
  changeSeconds: 0.15,
  changeDeviations: 4,
  /** A regression under the first is left to the usual learning. At the second the whole path is in doubt: running sums seldom show more. */
  leastChange: 0.06,
  wholeChange: 0.25,
  /** The evidence, in independent bins, that no path changes. Against it, an estimate under the near end says nothing. */
  changePrior: 10,
  /** The share of the expected error that is the filter's own noise, and so is correlated with its estimate. */
  misadjustmentShare: 0.8,
  /** Bands, equally wide in the square root of frequency, in which changes and the remaining echo are measured. */
  bandCount: 12,

  /** The deviation of the drift between the two clocks at first, its limit, and its change in a second. */
  drift: 1e-4,
  maxDrift: 5e-4,
  driftChange: 3e-7,
  /** A new filter takes about this much playback to hold still enough for the drift to be measured against it. */
  driftSettlingSeconds: 0.7,
  /** The deviation in seconds that the delay gains in a second besides. */
  jitter: 3e-7,
  /** The powers of the playback in the loudspeaker's curve, the deviation of their weights at first, and their memory. */
  distortionOrders: [2, 3, 5, 7],
  distortionDeviation: 0.3,
  distortionSeconds: 5,

  /** Offline, output is held this long. When a path is new, all of that is done again with what has been learnt since. */
  holdSeconds: 5,
  /** A new path is noticed at most this long after it begins. */
  noticeSeconds: 1.5,

  /** The share of the echo that no filter removes, such as a loudspeaker's rattle, and how fast what remains dies away. */
  leakShare: 1e-4,
  remainderSeconds: 0.06,
  /** The remaining echo is taken as so many times its estimate: while only the loudspeaker sounds, and under a near talker. */
  aloneFactor: 8,
  doubleTalkFactor: 0.2,
  /** A near talker must stand out of the noise and so many times the remaining echo. */
  nearMargin: 3,
  /** A near talker is there from this mean log likelihood ratio of the bins on, and for so long after. */
  nearEvidence: 1,
  nearHoldSeconds: 0.3,
  /** The weight of the last frame in the near talker's power (Ephraim and Malah 1984). */
  decisionWeight: 0.8,
  /** The suppressor leaves the steady noise: the least of the smoothed power over one to two stretches, times a bias. */
  floorSmoothingSeconds: 0.06,
  floorSeconds: 1,
  floorBias: 2,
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
  hopSeconds: number;
  /** Seconds from one step of the Kalman filter to the next. */
  stepSeconds: number;
  /** The least delay of the filter's first tap: the microphones wait for the playback by as much as this is negative. */
  earliestDelay: number;
  /** The learning is done in slices, one after every so many samples. */
  sliceLength: number;
  /** The most entries of the filter that one slice changes while a path is new. */
  entriesPerSlice: number;
}

/** `count` samples of hop `index`, from sample `from` of it on. */
export interface Piece {
  index: number;
  from: number;
  count: number;
}

export const HOPS_PER_PARTITION = 8;
export const HOPS_PER_STEP = 4;
/** Web Audio's block, the shortest in common use. */
const RENDER_QUANTUM = 128;

export function echoGrid(sampleRate: number, live: boolean, settings: EchoSettings): EchoGrid {
  const { transformSeconds, tailSeconds, maxDelaySeconds, marginSeconds, livePointsPerSecond } = settings;
  const fftSize = 2 ** Math.floor(Math.log2(transformSeconds * sampleRate));
  const partitionLength = fftSize / 2;
  const partitionCount = Math.round((tailSeconds * sampleRate) / partitionLength);
  const hop = partitionLength / HOPS_PER_PARTITION;
  const sliceLength = live ? Math.min(hop, RENDER_QUANTUM) : hop;
  const hopSeconds = hop / sampleRate;
  const stepSeconds = HOPS_PER_STEP * hopSeconds;
  return {
    sampleRate,
    fftSize,
    width: partitionLength + 4,
    partitionLength,
    partitionCount,
    hop,
    hopSeconds,
    stepSeconds,
    earliestDelay: live ? 0 : -Math.round((maxDelaySeconds + 2 * marginSeconds) * sampleRate),
    sliceLength,
    entriesPerSlice: live
      ? Math.floor((livePointsPerSecond * sliceLength) / sampleRate / fftSize)
      : Number.POSITIVE_INFINITY,
  };
}
