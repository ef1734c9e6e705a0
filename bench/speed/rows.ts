import type { Usage } from './measure.ts';
import {
  afftdn,
  aubio,
  auxiva,
  bareNode,
  batch,
  type Program,
  praat,
  rahmonic,
  realTime,
  rnnoise,
  speex,
  unwatched,
} from './programs.ts';
import type { Recording } from './recordings.ts';

/** One line of the table. */
export interface Row {
  name: string;
  ours: Program;
  other: Program;
  figure: keyof Usage;
  /** At least this many times as fast as the other; or at most this many times its figure. */
  target: { atLeast: number } | { atMost: number };
}

const BATCH_FILES = 4;
/** What is still taken for the same memory: the garbage collector's timing alone moves the peak. */
const SAME_MEMORY = 1.25;

export function rows(seconds: number): Row[] {
  const noisy = { channelCount: 1, seconds, sampleRate: 16_000 };
  const clean = { ...noisy, isClean: true };
  const eight = { ...noisy, channelCount: 8 };
  const room = { ...eight, rt60: 0.6 };
  const lasting = (recording: Recording, factor: number) => ({ ...recording, seconds: Math.ceil(factor * seconds) });
  const conversation = lasting({ ...eight, rt60: 0.4, talkerCount: 3 }, 0.1);
  const large = lasting({ ...noisy, channelCount: 64, sampleRate: 48_000 }, 0.05);
  const faster = (
    name: string,
    ours: Program,
    other: Program,
    atLeast: number,
    figure: keyof Usage = 'cpuSeconds',
  ): Row => {
    return { name, ours, other, figure, target: { atLeast } };
  };
  const within = (
    name: string,
    ours: Program,
    other: Program,
    atMost: number,
    figure: keyof Usage = 'cpuSeconds',
  ): Row => {
    return { name, ours, other, figure, target: { atMost } };
  };

  const oneThread = (recording: Recording) => rahmonic('enhance', recording, '--jobs', '1');
  const published = rahmonic('enhance', noisy, '--preset', 'tcs-snr-spp');
  const separate = rahmonic('separate', conversation);
  return [
    faster('pitch-clean-praat', rahmonic('pitch', clean), praat(clean), 4),
    faster('pitch-clean-aubio', rahmonic('pitch', clean), aubio(clean), 2),
    faster('pitch-noisy-praat', rahmonic('pitch', noisy), praat(noisy), 1),
    faster('pitch-8-praat', rahmonic('pitch', eight), praat(eight), 2),
    faster('pitch-room-praat', rahmonic('pitch', room), praat(room), 1.5),
    faster('mm-cmap-8-praat', rahmonic('pitch', eight, '--method', 'mm-cmap'), praat(eight), 6),
    faster('enhance-1-rnnoise', rahmonic('enhance', noisy), rnnoise(noisy), 10),
    faster('published-afftdn', published, afftdn(noisy), 2),
    faster('published-speex', published, speex(noisy), 2),
    faster('enhance-8-rnnoise', oneThread(eight), rnnoise(noisy), 3),
    faster('enhance-room-rnnoise', oneThread(room), rnnoise(noisy), 1.5),
    faster('enhance-64', oneThread(large), realTime(large), 3),
    faster('separate-auxiva', separate, auxiva(conversation), 5),
    faster('conversation-pitch', rahmonic('pitch', conversation), separate, 1),
    faster('conversation-enhance', oneThread(conversation), separate, 1),
    within('start-up', unwatched(rahmonic('pitch', { ...noisy, seconds: 1 })), bareNode, 4),
    faster('threads', rahmonic('enhance', eight, '--jobs', '2'), oneThread(eight), 1.6, 'clockSeconds'),
    faster('batch', batch(noisy, BATCH_FILES, 2), batch(noisy, BATCH_FILES, 1), 1.6, 'clockSeconds'),
    ...(['pitch', 'enhance'] as const).flatMap((job) => {
      const [long, short] = [rahmonic(job, lasting(noisy, 10)), rahmonic(job, noisy)];
      return [
        within(`length-time-${job}`, long, short, 11),
        within(`length-memory-${job}`, long, short, SAME_MEMORY, 'megabytes'),
      ];
    }),
  ];
}
