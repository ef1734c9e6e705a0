import { type EnhancerPreset, enhancerPreset } from '../../src/enhance/presets.ts';
import type { Corpus } from './corpus.ts';
import { runExperiment, scorePresence } from './experiment.ts';
import { PUBLISHED, TABLE_SNRS_DB } from './published.ts';
import { type Claim, formatScores, printClaims, printSection } from './report.ts';

const [MALAH, COHEN, PROPOSED] = Object.keys(PUBLISHED);

const CLAIMS: Claim[] = [
  { measure: 'NL', higher: MALAH, lower: COHEN, stated: 'positive' },
  { measure: 'NL', higher: MALAH, lower: PROPOSED, stated: 'positive' },
  { measure: 'SD', higher: PROPOSED, lower: MALAH, stated: 'positive' },
  { measure: 'NL', higher: COHEN, lower: PROPOSED, stated: 'always positive' },
  { measure: 'SD', higher: COHEN, lower: PROPOSED, stated: 'always positive' },
  { measure: 'ΔSNR', higher: PROPOSED, lower: MALAH, stated: 'slightly positive' },
  { measure: 'ΔSNR', higher: PROPOSED, lower: COHEN, stated: 'slightly positive' },
  { measure: 'ΔSNR', higher: PROPOSED, lower: MALAH, noise: 'car', snrDb: 0, stated: '1.9' },
  { measure: 'ΔSNR', higher: PROPOSED, lower: COHEN, noise: 'car', snrDb: 0, stated: '1.3' },
];

export function reportTableII(corpus: Corpus): void {
  const names = Object.keys(PUBLISHED) as EnhancerPreset[];
  const methods = Object.fromEntries(names.map((name) => [name, enhancerPreset(name)]));
  const conditions = runExperiment(corpus, methods, TABLE_SNRS_DB, scorePresence);
  for (const method of names) {
    const rows = [...corpus.noises.keys()].flatMap((name) => {
      const ours = conditions.filter(({ noise }) => noise === name).map(({ scores }) => formatScores(scores[method]));
      if (!Object.hasOwn(PUBLISHED[method], name)) return [[name, ...ours]];
      const theirs = TABLE_SNRS_DB.map((_, column) => {
        const [SD, NL, ΔSNR] = PUBLISHED[method][name].slice(3 * column);
        return `*${formatScores({ SD, NL, ΔSNR })}*`;
      });
      return [
        [name, ...ours],
        ['*paper*', ...theirs],
      ];
    });
    printSection(`${method}: SD / NL / ΔSNR`, [['noise', ...TABLE_SNRS_DB.map((snrDb) => `${snrDb} dB`)], ...rows]);
  }
  printClaims('Claims of the paper', CLAIMS, conditions);
}
