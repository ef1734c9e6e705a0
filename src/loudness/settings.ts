/** The constants of levelling. */
export const LEVELLING_SETTINGS = {
  /** Offline, how much of a turn is heard before its gain is set. */
  lookAheadSeconds: 6,
  /** How much of a long turn is remembered. Over less, the gain would follow the talker's own stresses. */
  memorySeconds: 20,
  /** The most that a turn is raised: from −83 LUFS, where 16 bits end, to −23. */
  maxGainDb: 60,

  syllables: {
    /** A frame counts as voice from this confidence on. What is left of a babble or a clatter seldom has as much. */
    minConfidence: 0.8,
    /** Shorter runs of voice are slips of the tracker. */
    minSeconds: 0.05,
    /** Longer ones are cut, so that a turn can change without a pause. */
    maxSeconds: 0.3,
    /** Consonants reach this far from a vowel, and take its gain. */
    reachSeconds: 0.25,
  },

  turns: {
    /** The deviation of one talker's syllables in level, and in pitch with the tracker's slips. */
    levelSpreadDb: 5,
    pitchSpreadSemitones: 4,
    /** The length of a syllable that those deviations hold for. */
    syllableSeconds: 0.15,
    /** What a change of turn must explain, in squared deviations, within a phrase and after a pause. */
    changeCost: 12,
    changeCostAfterPause: 6,
    pauseSeconds: 0.4,
    /** A quieter turn is raised only if a phrase of it has this much voice, as a word or two do, */
    minVoiceSeconds: 0.25,
    /** and if it stands this far above the floor. What the filter leaves of a babble stands about 13 dB above it. */
    minSnrDb: 16,
    /** The floor is this quantile of the powers over the time up to the turn's end. */
    floorQuantile: 0.1,
    floorSeconds: 8,
  },

  /** Live, a louder talker is turned down before the tracker has heard a voice. */
  onset: {
    /** The time constant of the level that is watched. */
    seconds: 0.1,
    /** How far above the aim it may go: as far as a turn's stressed syllables do. */
    headroomDb: 5,
  },

  /** The gain's time constant: quick enough for a change of turn, and too slow to click. */
  glideSeconds: 0.04,

  limiter: {
    /** The most that EBU R 128 allows a peak. */
    ceilingDb: -1,
    /** The gain falls over this time before a peak, which delays the sound by as much. */
    attackSeconds: 0.002,
    /** Longer than a pitch period, so that the gain does not follow the waveform. */
    releaseSeconds: 0.05,
  },
};

export type LevellingSettings = typeof LEVELLING_SETTINGS;
