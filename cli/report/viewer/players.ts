import type WaveSurfer from 'wavesurfer.js';
import type { Stretch } from './data.ts';

/** One button a sound. Only one plays, and another takes over where it stands. */
export class Players {
  private readonly surfer: WaveSurfer;
  private readonly sounds: HTMLAudioElement[];
  private current = 0;

  /** wavesurfer starts with the first sound. */
  constructor(surfer: WaveSurfer, sounds: HTMLAudioElement[], buttons: Element[]) {
    this.surfer = surfer;
    this.sounds = sounds;
    for (const [place, sound] of sounds.entries()) {
      const mark = () => buttons[place].setAttribute('aria-pressed', String(!sound.paused));
      sound.addEventListener('play', mark);
      sound.addEventListener('pause', mark);
    }
  }

  /** Plays a stretch, or else from the cursor on. The sound that is playing stops instead. */
  toggle(stretch?: Stretch, place = this.current): void {
    const { surfer } = this;
    if (!this.sounds[place]) return;
    const [time, wasPlaying] = [surfer.getCurrentTime(), surfer.isPlaying()];
    surfer.pause();
    if (wasPlaying && place === this.current) return;
    if (place !== this.current) surfer.setMediaElement(this.sounds[place]);
    this.current = place;
    const cursor = time < surfer.getDuration() - 0.01 ? time : 0;
    // A sound that cannot be loaded has told of it already.
    surfer.play(stretch?.start ?? cursor, stretch?.end).catch(() => {});
  }
}
