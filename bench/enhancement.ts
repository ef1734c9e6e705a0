// What each part of the default chain adds: node bench/enhancement.ts SPEECH_FOLDER [FILES] [NOISE_FILE...]
import { type Scene, simulate } from '../sim/index.ts';
import { defaultPostFilter } from '../src/enhance/default/index.ts';
import { type EnhanceOptions, enhance, estoi, siSdr } from '../src/index.ts';
import { readNoises } from './support/noises.ts';
import { readSpeechFolder } from './support/speech.ts';
import { printTable } from './support/table.ts';

const RATE = 16_000;
const SECONDS = 10;
const sensor = { field: 'sensor', snrDb: 35 } as const;

const SCENES: Record<string, Scene> = {
  '1 microphone, pink 5 dB': { array: { microphones: [[0, 0, 0]] }, noises: [{ kind: 'pink', snrDb: 5 }] },
  'line of 10, white 0 dB': { array: 'thesis', noises: [{ kind: 'white', snrDb: 0 }, sensor] },
  'ring of 6, RT60 0.3 s, babble 5 dB': {
    array: 'ring:6x0.046',
    room: { rt60: 0.3 },
    noises: [{ kind: 'babble', snrDb: 5 }, sensor],
  },
  'ring of 4, RT60 0.3 s, point noise 0 dB': {
    array: 'ring:4x0.032',
    room: { rt60: 0.3 },
    noises: [{ field: 'point', kind: 'pink', position: [5, 1, 1], snrDb: 0 }, sensor],
  },
  'ring of 8, RT60 0.6 s, pink 25 dB': { array: 'ami', room: { rt60: 0.6 }, noises: [{ kind: 'pink', snrDb: 25 }] },
};

const CHAINS: Record<string, EnhanceOptions | undefined> = {
  'microphone 0': undefined,
  beam: { beamOnly: true },
  'published chain': { preset: 'tcs-snr-spp' },
  'model alone': { postFilter: defaultPostFilter({ combWeight: 0, cepstralShare: 0, presenceShare: 0 }) },
  '+ comb': { postFilter: defaultPostFilter({ cepstralShare: 0, presenceShare: 0 }) },
  '+ TCS': { postFilter: defaultPostFilter({ presenceShare: 0 }) },
  '+ presence: the default': {},
  live: { live: true },
};

const [folder, count = '12', ...noisePaths] = process.argv.slice(2);
if (!folder) throw new Error('Name a folder of clean speech: node bench/enhancement.ts FOLDER [FILES] [NOISE_FILE...]');
const utterances = await readSpeechFolder(folder, { sampleRate: RATE, seconds: SECONDS, count: Number(count) });

const recorded = (await readNoises(noisePaths)).map(([name, recording]): [string, Scene] => [
  `1 microphone, ${name} 5 dB`,
  { array: { microphones: [[0, 0, 0]] }, noises: [{ recording, snrDb: 5 }] },
]);

const rows = [...recorded, ...Object.entries(SCENES)].map(([name, scene]) => {
  const totals = Object.values(CHAINS).map(() => ({ intelligibility: 0, ratioDb: 0 }));
  utterances.forEach(({ samples }, index) => {
    const talker = {
      speech: { sampleRate: RATE, channels: [samples] },
      azimuthDeg: (100 + 20 * index) % 360,
      distance: 1.5,
    };
    const { mixture, dry } = simulate({ ...scene, seed: index + 1, talkers: [talker] });
    Object.values(CHAINS).forEach((options, chain) => {
      const [result] = (options ? enhance(mixture, options) : mixture).channels;
      totals[chain].intelligibility += estoi(dry.channels[0], result, RATE) / utterances.length;
      totals[chain].ratioDb += siSdr(dry.channels[0], result) / utterances.length;
    });
  });
  return [
    name,
    ...totals.map(({ intelligibility, ratioDb }) => `${intelligibility.toFixed(3)} / ${ratioDb.toFixed(1)}`),
  ];
});
printTable(['ESTOI / SI-SDR in dB', ...Object.keys(CHAINS)], rows);
