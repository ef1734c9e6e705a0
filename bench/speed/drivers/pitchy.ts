// pitchy as a program: pitchy INPUT.wav OUTPUT.csv
import { readAudio, writeTrack } from '../../../src/node/index.ts';
import { pitchy } from '../../pitch-accuracy/peers.ts';

const [input, output] = process.argv.slice(2);
await writeTrack(output, await pitchy(await readAudio(input)));
