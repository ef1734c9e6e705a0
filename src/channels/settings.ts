/** The channels are measured and judged in cells of this length. */
export const CELL_SECONDS = 0.01;

/** The constants of the channel check. Levels are always against another channel's, or against the channel's own past. */
export const CHANNEL_CHECK = {
  /** The first two bands hold most of a voice, and the last most of a hiss. Rumble and hum lie below them all. */
  bandEdgesHz: [200, 700, 1400, 2800, 8000],
  /** Steadies the bands' powers, and is still quick enough for the start of a word. */
  smoothingSeconds: 0.015,
  /** A band's noise floor is its least power over one to two times this, which outlasts a syllable. */
  floorSeconds: 1,
  /** Steady noise peaks about 7 dB over its floor. A band that rises further makes the channel active. */
  activeDb: 10,
  /** A channel that rises this far would be heard by any working microphone beside it. */
  distinctDb: 20,
  /** A channel has spoken once it has been active for this long, which a click is not. */
  spokenSeconds: 0.2,

  /** A sound is a channel's own if it has it this much louder, or clearer, than any other channel. */
  ownDb: 9,
  /** Own sound of this length is a syllable. Clicks are shorter, and a fault that sets in is longer. */
  syllableSeconds: { least: 0.08, most: 0.9 },
  /** Channels share a sound if it differs by less than this, as it does between unequal microphones of one array. */
  sharedDb: 14,
  sharedSeconds: 0.3,

  /** It takes this long to be sure of a sudden fault, and this long of a recovery. */
  suddenSeconds: 0.03,
  recoverySeconds: 0.5,
  /** A channel is dead if it stays steady through this much distinct speech, or lies this far under the others. */
  deafSeconds: 0.3,
  deadDb: 28,
  /** Offline, a dead channel that comes to life is let in this much earlier, for the soft start of a word. */
  onsetSeconds: 0.3,
  /** More treble than unequal gains explain; or less, if the others' sound is far duller. */
  hissDb: 15,
  dullHissDb: 9,
  dullerDb: 5,
  /** Outside an array, hiss must outlast any fricative, and be nearly as loud as the channel's own speech. */
  hissSeconds: 0.4,
  hissUnderSpeechDb: 10,
  /** A copy that is louder than its original by more than this is where the sound belongs, as in a panned mix. */
  louderCopyDb: 6,
  /** The share of flat tops in the last second at which a channel is clipped, and at which it has recovered. */
  clippedShare: 0.02,
  unclippedShare: 0.002,
  /** A channel is far off if it lies this far under the middle one, on average over so long. */
  farDb: 20,
  farSeconds: 2,

  /** A fault is reported once it has lasted this long. */
  confirmationSeconds: 0.6,
  /** Live, a channel that may yet turn out to be the quiet side of a call is given this long. */
  patienceSeconds: 20,

  /** An offset is removed if it exceeds this share of the RMS, and so many deviations of the rumble. It is the mean over so long. */
  offsetShare: 0.1,
  offsetDeviations: 2,
  offsetSeconds: 4,

  /** Sound reaches two microphones in phase at the lowest frequencies, whatever its direction. */
  polarityBand: { lowHz: 100, highHz: 3700 },
  /** An inverted channel's correlation has a trough this many times its highest peak, and this many deviations of chance. */
  troughDominance: 1.5,
  troughDeviations: 5,
  /** A flipped channel is silent this long first, so that later stages forget what they have learnt of it. */
  flipGapSeconds: 0.6,
};

export type ChannelCheckSettings = typeof CHANNEL_CHECK;

/** The number of cells in a time. */
export function cellsIn(seconds: number): number {
  return Math.round(seconds / CELL_SECONDS);
}
