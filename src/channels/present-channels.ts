import type { Spectra } from '../dsp/stft.ts';

/** Which channels are in use. One that the channel check has left out is all zeros; a mute of all changes nothing. */
export class PresentChannels {
  private readonly channelCount: number;
  private readonly width: number;
  absent: readonly number[] = [];
  /** The first channel that is present. */
  reference = 0;
  /** For each channel, the last frame in which it was silent while another was not. */
  private readonly lastSilent: number[];
  private frameCount = 0;

  constructor(channelCount: number, width: number) {
    this.channelCount = channelCount;
    this.width = width;
    this.lastSilent = new Array(channelCount).fill(Number.NEGATIVE_INFINITY);
  }

  get count(): number {
    return this.channelCount - this.absent.length;
  }

  /** Takes the next frame, and tells whether a channel has dropped out. */
  update(spectra: Spectra): boolean {
    const frame = this.frameCount++;
    let hasSound = false;
    for (let channel = 0; channel < this.channelCount; channel++) hasSound ||= !isSilent(spectra, channel, this.width);
    let hasLost = false;
    for (let channel = 0; hasSound && channel < this.channelCount; channel++) {
      if (!isSilent(spectra, channel, this.width)) continue;
      this.lastSilent[channel] = frame;
      hasLost ||= !this.absent.includes(channel);
    }
    if (hasLost) this.leaveOut((channel) => this.absent.includes(channel) || this.lastSilent[channel] === frame);
    return hasLost;
  }

  /** Lets back the channels that have had sound from frame `since` on, and tells whether it did. */
  readmit(since: number): boolean {
    let isDue = false;
    for (const channel of this.absent) isDue ||= this.lastSilent[channel] < since;
    if (isDue) this.leaveOut((channel) => this.absent.includes(channel) && this.lastSilent[channel] >= since);
    return isDue;
  }

  private leaveOut(isAbsent: (channel: number) => boolean): void {
    const channels = this.lastSilent.map((_, channel) => channel);
    this.absent = channels.filter(isAbsent);
    this.reference = channels.findIndex((channel) => !this.absent.includes(channel));
  }
}

/** Whether a channel of a frame is digital silence, as one is that the channel check has left out. */
export function isSilent(spectra: Spectra, channel: number, width: number): boolean {
  const start = 2 * width * channel;
  for (let bin = 1; bin < width; bin++) {
    if (spectra[start + bin] !== 0 || spectra[start + width + bin] !== 0) return false;
  }
  return true;
}

/** A frame's channels that are digital silence. A mute of all leaves none out. */
export function silentChannels(spectra: Spectra, width: number): number[] {
  const channelCount = spectra.length / (2 * width);
  const silent: number[] = [];
  for (let channel = 0; channel < channelCount; channel++) if (isSilent(spectra, channel, width)) silent.push(channel);
  return silent.length < channelCount ? silent : [];
}
