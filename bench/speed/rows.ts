import type { Usage } from './measure.ts';
import {
  afftdn,
  aubio,
  bareNode,
  batch,
  type Program,
  pitchy,
  praat,
  rahmonic,
  rnnoise,
  speex,
  unwatched,
} from './programs.ts';
import type { Recording } from './recordings.ts';

/** One line of the table. */
export interface Row {
  name: string;
  ours: Program;
  other?: Program;
  figure: keyof Usage;
  /** At least this many times as fast as the other; or at most this many times its figure, or without one this figure. */
  target: { atLeast: number } | { atMost: number };
  /** A further goal, beyond what is required. */
  isGoal?: boolean;
}

const JOBS = ['pitch', 'enhance'] as const;
const BATCH_FILES = 24;
/** What is still taken for the same memory: the garbage collector's timing alone moves the peak. */
const SAME_MEMORY = 1.25;
const MAX_MEGABYTES = 400;

export function rows(seconds: number, memorySeconds: number): Row[] {
  const mono = { channelCount: 1, seconds, sampleRate: 16_000 };
  const eight = { ...mono, channelCount: 8 };
  const room = { ...eight, rt60: 0.6 };
  const lasting = (recording: Recording, factor: number) => ({ ...recording, seconds: Math.ceil(factor * seconds) });
  const faster = (name: string, ours: Program, other: Program, atLeast: number): Row => {
    return { name, ours, other, figure: 'cpuSeconds', target: { atLeast } };
  };
  const within = (name: string, ours: Program, other: Program | undefined, atMost: number): Row => {
    return { name, ours, other, figure: 'cpuSeconds', target: { atMost } };
  };
  const goal = (row: Row): Row => ({ ...row, isGoal: true });
  const memory = (row: Row): Row => ({ ...row, figure: 'megabytes' });

  const thesis = rahmonic('pitch', eight, '--method', 'mm-cmap');
  return [
    faster('pitch-1-praat', rahmonic('pitch', mono), praat(mono), 5),
    faster('pitch-1-pitchy', rahmonic('pitch', mono), pitchy(mono), 5),
    goal(faster('pitch-1-aubio', rahmonic('pitch', mono), aubio(mono), 2)),
    faster('pitch-8-praat', rahmonic('pitch', eight), praat(eight), 3),
    faster('pitch-room-praat', rahmonic('pitch', room), praat(room), 1),
    faster('mm-cmap-8-praat', thesis, praat(eight), 6),
    goal(faster('mm-cmap-8-praat', thesis, praat(eight), 10)),
    faster('enhance-1-afftdn', rahmonic('enhance', mono), afftdn(mono), 2),
    goal(faster('enhance-own-afftdn', rahmonic('enhance', mono, '--pitch', 'own'), afftdn(mono), 2)),
    faster('enhance-1-rnnoise', rahmonic('enhance', mono), rnnoise(mono), 20),
    goal(faster('enhance-1-speex', rahmonic('enhance', mono), speex(mono), 2)),
    faster('enhance-8-rnnoise', rahmonic('enhance', eight), rnnoise(mono), 2),
    faster('enhance-room-rnnoise', rahmonic('enhance', room), rnnoise(mono), 1),
    within('start-up', unwatched(rahmonic('pitch', { ...mono, seconds: 1 })), bareNode, 3),
    { ...faster('batch', batch(mono, BATCH_FILES, 2), batch(mono, BATCH_FILES, 1), 1.7), figure: 'clockSeconds' },
    ...JOBS.flatMap((job) => {
      const [long, short] = [rahmonic(job, lasting(mono, 10)), rahmonic(job, mono)];
      const [many, few] = [64, 8].map((channelCount) => rahmonic(job, lasting({ ...mono, channelCount }, 0.1)));
      const fullBand = rahmonic(job, { ...room, sampleRate: 48_000, seconds: memorySeconds });
      return [
        within(`length-time-${job}`, long, short, 11),
        memory(within(`length-memory-${job}`, long, short, SAME_MEMORY)),
        within(`channels-${job}`, many, few, 16),
        memory(within(`peak-memory-${job}`, fullBand, undefined, MAX_MEGABYTES)),
      ];
    }),
  ];
}
