// Decodes a folder of recordings for fit.py, and labels the pitch of speech with the tracker.
//   node training/prepare.ts speech|noise FOLDER PREPARED_FOLDER
import { join, relative } from 'node:path';
import { findRecordings } from '../cli/folders.ts';
import { resample, trackPitch } from '../src/index.ts';
import { readAudio } from '../src/node/index.ts';
import { STORED_RATE, writePrepared } from './prepared.ts';

const LEAST_SECONDS = 1;
/** Low enough for creak. */
const FMIN = 50;

const [kind, folder, prepared] = process.argv.slice(2);
if (!['speech', 'noise'].includes(kind) || !prepared) {
  throw new Error('Usage: node training/prepare.ts speech|noise FOLDER PREPARED_FOLDER');
}
for (const path of findRecordings([folder], {})) {
  const { sampleRate, channels } = await readAudio(path);
  const audio = resample({ sampleRate, channels: [channels[0]] }, STORED_RATE);
  const [samples] = audio.channels;
  if (samples.length < LEAST_SECONDS * STORED_RATE || !samples.some(Boolean)) {
    console.error(`${path} is left out, since it is silent or shorter than ${LEAST_SECONDS} s.`);
    continue;
  }
  const labels = kind === 'speech' ? trackPitch(audio, { fmin: FMIN, runnersUp: false }) : undefined;
  await writePrepared(join(prepared, relative(folder, path).replaceAll(/[/\\]/g, '-')), samples, labels);
}
