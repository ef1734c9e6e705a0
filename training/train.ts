// Fits the robust tracker's two networks on synthetic takes, and writes their weights into the source. It takes a few
// minutes and about 4 GB, and every run gives the same weights.
//
//     npx tsx training/train.ts
import { writeFileSync } from 'node:fs';
import type { Layers } from '../src/pitch/robust/network.js';
import { fitFrameNetwork } from './fit-frame.js';
import { fitPitchNetwork } from './fit-pitch.js';
import { makeTakes } from './takes.js';

const TAKE_COUNT = 2400;
const PITCH_BATCHES = 36_000;
const FRAME_BATCHES = 16_000;
const WEIGHTS = new URL('../src/pitch/robust/weights.json', import.meta.url);

const rounded = (layers: Layers) => layers.map((layer) => Array.from(layer, (weight) => Number(weight.toFixed(4))));

console.error(`Making ${TAKE_COUNT} takes`);
const takes = makeTakes(1, TAKE_COUNT);
console.error('Fitting the pitch network');
const pitch = fitPitchNetwork(takes, PITCH_BATCHES);
console.error('Fitting the frame network');
const frame = fitFrameNetwork(takes.slice(TAKE_COUNT / 2), pitch, FRAME_BATCHES);
writeFileSync(WEIGHTS, JSON.stringify({ pitch: rounded(pitch), frame: rounded(frame) }));
console.error('Written. Now format it: npx biome format --write src/pitch/robust');
