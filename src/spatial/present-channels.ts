import type { Spectra } from '../dsp/stft.js';
import { isSilent } from './presence.js';

/** Which channels carry sound. One that the channel check has left out is all zeros; a mute of all changes nothing. */
export class PresentChannels {
  absent: readonly number[] = [];
  /** The first channel that is present. */
  reference = 0;

  constructor(
    private readonly channelCount: number,
    private readonly width: number,
  ) {}

  get count(): number {
    return this.channelCount - this.absent.length;
  }

  /** Tells whether this frame changed anything. */
  update(spectra: Spectra): boolean {
    let silentCount = 0;
    let hasChanged = false;
    for (let channel = 0; channel < this.channelCount; channel++) {
      const silent = isSilent(spectra, channel, this.width);
      silentCount += Number(silent);
      hasChanged ||= silent !== this.absent.includes(channel);
    }
    if (!hasChanged || silentCount === this.channelCount) return false;
    const channels = Array.from({ length: this.channelCount }, (_, channel) => channel);
    this.absent = channels.filter((channel) => isSilent(spectra, channel, this.width));
    this.reference = channels.findIndex((channel) => !this.absent.includes(channel));
    return true;
  }
}
