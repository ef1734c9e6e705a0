// pitchy as a program: pitchy INPUT.wav OUTPUT.csv
import { readAudio, writeTrack } from '../../../src/node/index.js';
import { pitchy } from '../../pitch-accuracy/peers.js';

const [input, output] = process.argv.slice(2);
await writeTrack(output, await pitchy(await readAudio(input)));
