/** The constants of weighted prediction error. Where two are given, live has less past to go by and less time a frame. */
export const DEREVERBERATION_SETTINGS = {
  taps: {
    /** The cost of learning grows with the square of channels × taps. */
    mostInputs: 48,
    most: 8,
    /** The first lag, as a share of the window. It spares the direct sound. */
    delayShare: 0.5,
    spacingSeconds: 0.012,
  },
  /** The statistics are updated from blocks of so many frames. Offline they lie this far apart: closer ones say nearly the same. */
  blockFrames: 32,
  sampleSeconds: 0.016,
  /** In seconds of sound that has been learnt from. */
  memorySeconds: 20,
  /** A room changes slowly, so after this long a band learns from only one block in so many. */
  settledSeconds: 12,
  blockSteps: { offline: 3, live: 5, resting: 6 },
  /** Offline, bands above this learn from half as many blocks. Speech is too weak there for that to show. */
  trebleHz: 4000,
  /** The filter is solved for when this share of its statistics is new. */
  newShare: { offline: 0.2, live: 0 },
  /** Live, the highest bands are left out where a frame would have to update more than this. */
  liveBandsPerFrame: 2,
  /** The talker's power is taken from the prediction's error, but as no less than these shares of the input and its mean. */
  leastPower: { input: 0.05, mean: 1e-4 },
  /** Of each neighbouring frame's power. A frame that the filter fits by chance would else count far too much. */
  neighbourShare: 0.4,
  /**
   * Single precision needs the relative loading. While there are few frames, `early` over seconds² is added. The weighted
   * statistics grow by about 1 a frame, so the absolute one only keeps an absent channel from dividing by 0.
   */
  loading: { relative: 1e-4, early: 0.001, absolute: 0.01 },
  /** A prediction that would make a bin this many times louder has been overtaken by a change, and is not used. */
  mostGain: 8,
  /**
   * A spectrum that overlaps so much with an earlier one is held. Noise flickers to about 1/3, and reverberation fades. The
   * lags span a cycle of vibrato, after which a note is back where it was. Rumble has too few bins to go by.
   */
  held: { lagSeconds: [0.048, 0.072, 0.096, 0.12, 0.144, 0.168, 0.192, 0.216], overlap: 0.6, lowHz: 80, highHz: 3000 },
  /** Whether to act is decided by the prediction gain on frames that have not been learnt from. */
  gain: {
    /** A few bands below this always learn, and their gain decides for all. */
    probeTopHz: 1000,
    probeCount: 4,
    memorySeconds: 3,
    /** A pair trades early reflections for as much colouring, so only what it predicts from this far back counts. */
    pairLagSeconds: 0.045,
    /** A filter learnt from less, such as a held vowel's onset, would be credited with little but its misadjustment. */
    leastSeconds: 0.25,
    /** The estimate starts as if this much sound had shown no gain. */
    priorSeconds: 0.5,
    /** Speech predicts itself a little even without a room: this share of how far it rises and falls over the noise. */
    selfPrediction: 0.04,
    /** Between these, the prediction fades in. Many channels in a free field show up to 0.28 dB, and rooms over 0.4. */
    uselessDb: 0.28,
    usefulDb: 0.36,
    /** A band whose own filter does worse than this is left alone. */
    harmfulDb: -0.8,
    /** Once the probes have shown no clear gain for this long, the other bands rest and nothing is predicted. */
    patienceSeconds: 8,
    /** Speech without a room hovers near the gains above, so it takes this much to be sure of one, and to end a rest. */
    clearDb: 0.45,
  },
};
