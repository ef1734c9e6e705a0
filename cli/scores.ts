import { estoi, segmentalSnr, siSdr } from '../src/metrics/index.ts';

const percent = (share: number) => `${(100 * share).toFixed(1)} %`;
const decibels = (level: number) => `${level.toFixed(1)} dB`;

/** How each measure is named and written, in the order of a table's rows. */
const MEASURES = {
  talkersFound: ['talkers found', String],
  talkerCount: ['true talkers', String],
  diarizationErrorRate: ['diarization error', percent],
  missedRate: ['  missed speech', percent],
  falseAlarmRate: ['  false alarms', percent],
  confusionRate: ['  wrong talker', percent],
  pairedWith: ['paired with result', String],
  grossErrorRate: ['gross pitch errors', percent],
  fineRmse: ['fine error (RMS)', (share: number) => `${(100 * share).toFixed(2)} %`],
  voicingErrorRate: ['voicing errors', percent],
  frameErrorRate: ['frame errors', percent],
  estoi: ['intelligibility (ESTOI)', (value: number) => value.toFixed(2)],
  siSdrDb: ['SI-SDR', decibels],
  segmentalSnrDb: ['segmental SNR', decibels],
  speechSnrDb: ['speech SNR', decibels],
  noiseReductionDb: ['noise reduction', decibels],
  speechDistortion: ['speech distortion', percent],
  noiseLeakage: ['noise leakage', percent],
  musicalNoise: ['musical noise', (value: number) => value.toFixed(2)],
} as const;

export type Scores = Partial<Record<Exclude<keyof typeof MEASURES, 'pairedWith'>, number>> & { pairedWith?: string };

/** The measures that need only the clean speech. */
export function audioScores(speech: Float32Array, estimate: Float32Array, sampleRate: number): Scores {
  return {
    estoi: estoi(speech, estimate, sampleRate),
    siSdrDb: siSdr(speech, estimate),
    segmentalSnrDb: segmentalSnr(speech, estimate, sampleRate),
  };
}

/** A column for each of the named results, and a row for each measure that one of them has. */
export function scoreTable(results: Record<string, Scores>): string[][] {
  const columns = Object.values(results);
  const names = (Object.keys(MEASURES) as (keyof Scores)[]).filter((name) => columns.some((scores) => name in scores));
  const rows = names.map((name) => {
    const [label, format] = MEASURES[name];
    const cell = (value: number | string = '') =>
      typeof value === 'string' ? value : Number.isNaN(value) ? 'n/a' : format(value);
    return [label, ...columns.map((scores) => cell(scores[name]))];
  });
  return [['', ...Object.keys(results)], ...rows];
}
