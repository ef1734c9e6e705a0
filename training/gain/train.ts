// Fits the networks of the post-filter's a priori SNR on synthetic mixtures, and writes their weights into the source. It takes two
// minutes, and every run gives the same weights. They depend on the tracker, so fit that first.
//
//     node training/gain/train.ts
import { saveWeights } from '../weights.ts';
import { fitGainNetwork, type Recipe } from './fit-gain.ts';
import { makeMixtures } from './mixtures.ts';

const MIXTURE_COUNT = 1000;
const BATCHES = 48_000;
const OFFLINE: Recipe = { uses: ['offline'], hiddenUnits: [18, 8], caution: 0, seed: 2 };
/** Live, short frames and a late pitch say less. A larger network makes up for some of that. */
const LIVE: Recipe = { uses: ['live', 'spatial'], hiddenUnits: [33, 20], caution: 0.3, seed: 2 };

console.error(`Making ${MIXTURE_COUNT} mixtures`);
const mixtures = makeMixtures(1, MIXTURE_COUNT);
console.error('Fitting the offline network');
const offline = fitGainNetwork(mixtures, OFFLINE, BATCHES);
console.error('Fitting the live network');
const live = fitGainNetwork(mixtures, LIVE, BATCHES);
saveWeights('src/enhance/tuned/weights.json', { offline, live });
