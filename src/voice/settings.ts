/** The constants of the voice measures. Where a name is followed by Praat's, the value is Praat's standard one. */
export const VOICE_SETTINGS = {
  /** 0 dB of intensity, with full scale taken as 1 Pa, as in Praat. */
  referencePressure: 2e-5,
  /** 0 semitones. */
  referenceHz: 100,
  /** "Pre-emphasis from", for the cepstrum and the formants. */
  preEmphasisHz: 50,

  harmonicity: {
    /** The correlation's peak is sought within this ratio of the tracked period: a jittery cycle lies that far off. */
    periodRatio: 1.2,
    /** Lags to each side that the peak's interpolation reads. */
    reach: 16,
    /** Single precision resolves no more. */
    maxDb: 60,
    /** "Voicing threshold". The tracker follows the voice into frames that are less periodic, which Praat leaves out. */
    minCorrelation: 0.45,
  },

  pulses: {
    /** The next pulse is sought within this ratio of a period on. */
    periodRatio: 1.25,
    /** A cycle that is less like the one before it gets no pulse. */
    minCorrelation: 0.3,
    /** A pulse's amplitude is taken over this share of a period to each side. */
    amplitudeReach: 0.2,
    /** "Maximum period factor". */
    maxPeriodRatio: 1.3,
    /** "Maximum amplitude factor". */
    maxAmplitudeRatio: 1.6,
  },

  /** The usual ones in clinical studies that take CPPS from Praat. */
  cepstrum: {
    topHz: 5000,
    windowSeconds: 0.1,
    stepSeconds: 0.002,
    smoothingSeconds: 0.01,
    smoothingQuefrency: 0.001,
    peakFromHz: 60,
    peakToHz: 330,
  },

  formants: {
    /** "Formant ceiling", below which there are `count`. */
    ceilingHz: 5500,
    count: 5,
    /** Praat's Gaussian window is twice its "Window length". */
    windowSeconds: 0.05,
    /** A pole this near to either end of the band gives the spectrum its slope, and is no formant. */
    marginHz: 50,
  },

  /** Under a Hann window of three periods, each harmonic lies on a zero of its neighbours. */
  harmonicPeriods: 3,

  noise: {
    /** Unvoiced stretches of this length count as pauses. Few consonants are as long. */
    pauseSeconds: 0.1,
    /** How far to each side of an interval they are sought. */
    reachSeconds: 30,
    /** The noise is this quantile of their powers, since the louder ones hold breaths and consonants. */
    quantile: 0.25,
  },
};

export type VoiceSettings = typeof VOICE_SETTINGS;
