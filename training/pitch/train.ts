// Fits the robust tracker's two networks on synthetic takes, and writes their weights into the source. It takes two
// minutes and a few gigabytes, and every run gives the same weights.
//
//     node training/pitch/train.ts
import { saveWeights } from '../weights.ts';
import { fitFrameNetwork } from './fit-frame.ts';
import { fitPitchNetwork } from './fit-pitch.ts';
import { makeTakes } from './takes.ts';

const TAKE_COUNT = 3400;
const PITCH_BATCHES = 40_000;
const FRAME_BATCHES = 16_000;

console.error(`Making ${TAKE_COUNT} takes`);
const takes = makeTakes(1, TAKE_COUNT);
console.error('Fitting the pitch network');
const pitch = fitPitchNetwork(takes, PITCH_BATCHES);
console.error('Fitting the frame network');
const frame = fitFrameNetwork(takes.slice(TAKE_COUNT / 2), pitch, FRAME_BATCHES);
saveWeights('src/pitch/robust/weights.json', { pitch, frame });
