// Adds the simulator's voices to a prepared folder. Their labels are exact, also at onsets and in creak, where a tracker's are not.
//   node training/synthesise.ts PREPARED_FOLDER
import { join } from 'node:path';
import { syntheticVoice } from '../sim/index.ts';
import { STORED_RATE, writePrepared } from './prepared.ts';

const COUNT = 77;
const SECONDS = 12;
/** The tests take small seeds. */
const FIRST_SEED = 1000;
const TRAITS = [
  {},
  { creakiness: 0.3 },
  { creakiness: 0.3, pitchHz: 110 },
  { creakiness: 0.6, pitchHz: 190 },
  { pitchHz: 85 },
  { manner: 'whisper' },
  { manner: 'sung' },
  { manner: 'laughter' },
  { creakiness: 1 },
  { creakiness: 1, pitchHz: 220 },
  { manner: 'whisper', age: 'child' },
] as const;

const [prepared] = process.argv.slice(2);
if (!prepared) throw new Error('Usage: node training/synthesise.ts PREPARED_FOLDER');
for (let index = 0; index < COUNT; index++) {
  const traits = TRAITS[index % TRAITS.length];
  const { samples, pitch } = syntheticVoice({
    sampleRate: STORED_RATE,
    seconds: SECONDS,
    seed: FIRST_SEED + index,
    ...traits,
  });
  await writePrepared(join(prepared, `synthetic-${index}`), samples, {
    f0: pitch.f0,
    confidence: pitch.f0.map(() => 1),
  });
}
