/** What joins the speech model's evidence to the track. Those without a reason were chosen by measurement. */
export const TRACKER_SETTINGS = {
  /**
   * The model looks at a frame's neighbours, so in noise the path would count some evidence twice, which `pitchWeight` undoes. The
   * offsets are added to log odds. The path favours a voiced frame whose pitch it expects. A seeming leap is mostly an error
   * in noise, and mostly creak in a clean recording.
   */
  inNoise: { pitchWeight: 0.8, voicingOffset: -2.3, leapOffset: -2 },
  whenClean: { pitchWeight: 1.5, voicingOffset: -2.1, leapOffset: 4 },
  /** Added to the log odds that a frame is clean, which blend those two. */
  cleanOffset: 2.5,
  /** Erring towards a glide costs less than missing one. */
  glideOffset: 3,
  /** No pitch is ruled out by one frame: each keeps this share of the mean likelihood. */
  doubt: 0.003,
  /** Of the likelihood of a pitch outside the user's range, which makes a frame unvoiced. */
  outOfRangeWeight: 0.6,

  /** The chance in each frame that voicing begins or ends, and that a resting voice forgets its pitch. */
  switching: 0.25,
  forgetting: 1e-3,
  /** In steps of the grid: how far the pitch usually moves in a frame, while steady, gliding or resting. */
  steadySteps: 0.8,
  glideSteps: 3,
  driftSteps: 2.5,
  /** The path is too sure of itself. With its odds to this power, it is right as often as it says. */
  confidencePower: 0.75,

  /** The live look-ahead, less the resampler's share. */
  liveSeconds: 0.078,
  /** Offline, frames are decided in batches, and the last of a batch still has so many after it. */
  batchFrames: 100,
  lagFrames: 20,
};

export type TrackerSettings = typeof TRACKER_SETTINGS;
