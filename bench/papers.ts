// Reruns Table II of Gerkmann, Breithaupt and Martin (2008) and the comparisons in chapters 3 to 5 of Gerkmann (2010).

import { parseArgs } from 'node:util';
import { loadCorpus } from './papers/corpus.ts';
import { reportOutliers } from './papers/outliers.ts';
import { reportTableII } from './papers/table-ii.ts';
import { reportChapter5, reportChapters3And4 } from './papers/thesis.ts';
import { reportTiming } from './papers/timing.ts';

const USAGE = `node bench/papers.ts SPEECH_FOLDER [NAME=NOISE_FILE ...] [--talkers 20] [--seconds 8] [--only PART]
node bench/papers.ts --time

White and pink noise are built in. Name recordings car, babble, traffic or subway to set them beside the papers' figures.
PART is table, enhancers, presence or outliers. --time times the cheap TCS beside the full one, and every preset.`;

const PARTS = {
  table: reportTableII,
  enhancers: reportChapters3And4,
  presence: reportChapter5,
  outliers: reportOutliers,
};

try {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      talkers: { type: 'string', default: '20' },
      seconds: { type: 'string', default: '8' },
      only: { type: 'string' },
      time: { type: 'boolean' },
    },
  });
  const [speechFolder, ...noises] = positionals;
  const [talkers, seconds] = [values.talkers, values.seconds].map(Number);
  const parts = Object.entries(PARTS).filter(([name]) => name === (values.only ?? name));
  if (values.time) {
    reportTiming();
  } else {
    if (!speechFolder || parts.length === 0 || !(talkers >= 1 && seconds > 0)) throw new Error(USAGE);
    const corpus = await loadCorpus(speechFolder, noises, talkers, seconds);
    for (const [, report] of parts) report(corpus);
  }
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
}
