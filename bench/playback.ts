// Playback cancellation beside WebRTC's AEC3 followed by RNNoise: what each removes and keeps, and the time that it takes.
// node bench/playback.ts [quality] [speed] [blocks] [--speech FOLDER]    (by default all three, on the synthetic voice)
import { parseArgs } from 'node:util';
import { type Loudspeaker, simulate } from '../sim/index.ts';
import { peak } from '../sim/signals.ts';
import { type Audio, scale } from '../src/dsp/audio.ts';
import { resample } from '../src/dsp/resampler.ts';
import { estoi } from '../src/metrics/estoi.ts';
import { findLag } from '../src/metrics/lag.ts';
import { Enhancer, enhance } from '../src/pipeline/enhance.ts';
import { cancelWithAec3, denoiseWithRnnoise, RNNOISE_RATE } from './playback/peers.ts';
import { startCpuClock } from './support/cpu-time.ts';
import { readSpeechFolder } from './support/speech.ts';
import { printTable } from './support/table.ts';

const TAKES = 4;
/** The loudspeaker plays throughout. It is measured alone from `settled` on, until the talker joins. */
const SECONDS = { settled: 3, talker: 6, all: 12 };
const TIMED_SECONDS = 60;
const ROUNDS = 3;
const BLOCK_LENGTH = 128;

const USUAL: Loudspeaker = { distance: 0.2, azimuthDeg: 200, levelDb: 10, delaySeconds: 0.1, distortion: 0.5 };
const SCENES: Record<string, Loudspeaker> = {
  plain: {},
  '0.9 s late, and 100 ppm fast': { delaySeconds: 0.9, driftPpm: 100 },
  'loud and distorting': { levelDb: 20, distortion: 2 },
  'moved while both talk': { distance: 0.6, moved: { time: 8, distance: 0.6, azimuthDeg: 230 } },
};

const { values, positionals } = parseArgs({ options: { speech: { type: 'string' } }, allowPositionals: true });
const utterances = values.speech ? await readSpeechFolder(values.speech, { count: 2 * TAKES }) : [];
const tables = { quality, speed, blocks };
for (const [name, print] of Object.entries(tables)) if (positionals.length === 0 || positionals.includes(name)) print();

function call(loudspeakers: Loudspeaker[], { take = 0, sampleRate = 16_000, seconds = SECONDS.all, microphones = 1 }) {
  const voice = (index: number) => {
    const utterance = utterances.at(index % utterances.length);
    return utterance && { sampleRate: utterance.sampleRate, channels: [utterance.samples] };
  };
  const { mixture, playback, dry } = simulate({
    array: microphones > 1 ? `ring:${microphones}x0.04` : { microphones: [[0, 0, 0]] },
    sampleRate,
    seconds,
    seed: take + 1,
    room: { rt60: 0.35 },
    talkers: [{ azimuthDeg: 90, distance: 0.6, start: SECONDS.talker, speech: voice(2 * take) }],
    noises: [{ kind: 'pink', snrDb: 25 }],
    loudspeakers: loudspeakers.map((own, place) => ({ ...USUAL, playback: voice(2 * take + place + 1), ...own })),
  });
  scale(mixture.channels, 0.7 / peak(mixture.channels));
  return { mixture, playback: playback as Audio, dry: dry.channels[0] };
}

function toRate(samples: Float32Array, sampleRate: number, rate: number): Float32Array {
  return resample({ sampleRate, channels: [samples] }, rate).channels[0];
}

function quality(): void {
  const rate = 16_000;
  const power = (samples: Float32Array) =>
    samples.subarray(SECONDS.settled * rate, SECONDS.talker * rate).reduce((sum, value) => sum + value ** 2, 0);
  const rows = Object.entries(SCENES).map(([name, loudspeaker]) => {
    const takes = Array.from({ length: TAKES }, (_, take) => {
      const { mixture, playback, dry } = call([loudspeaker], { take });
      const aec3 = cancelWithAec3(mixture.channels[0], playback.channels[0], rate);
      const ours = [true, false].map((live) => enhance(mixture, { playback, live }).channels[0]);
      const denoised = toRate(denoiseWithRnnoise(toRate(aec3, rate, RNNOISE_RATE)), RNNOISE_RATE, rate);
      return [aec3, denoised, ...ours].map((output) => {
        const [spoken, heard] = [dry, output].map((samples) => samples.subarray(SECONDS.talker * rate));
        const inTime = new Float32Array(spoken.length);
        inTime.set(heard.subarray(Math.max(0, findLag(spoken, heard))));
        const removedDb = Math.min(60, 10 * Math.log10(power(mixture.channels[0]) / power(output)));
        return [removedDb, estoi(spoken, inTime, rate)];
      });
    });
    const mean = (tool: number, figure: number) => takes.reduce((sum, take) => sum + take[tool][figure], 0) / TAKES;
    return [name, ...takes[0].map((_, tool) => `${mean(tool, 0).toFixed(0)} / ${mean(tool, 1).toFixed(2)}`)];
  });
  printTable(['dB removed / ESTOI', 'AEC3', 'AEC3 and RNNoise', 'Rahmonic, live', 'Rahmonic, offline'], rows);
}

/** The least of some rounds, in milliseconds for a second of audio. */
function cpuTime(work: () => void): number {
  const times = Array.from({ length: ROUNDS }, () => {
    const clock = startCpuClock();
    work();
    return clock();
  });
  return (1000 * Math.min(...times)) / TIMED_SECONDS;
}

/** Runs the live chain in blocks, and gives the milliseconds that each took. */
function stream({ mixture, playback }: ReturnType<typeof call>, length: number): Float64Array {
  const formatOf = ({ sampleRate, channels }: Audio) => ({ sampleRate, channelCount: channels.length });
  const enhancer = new Enhancer({ ...formatOf(mixture), playback: formatOf(playback) });
  return new Float64Array(Math.floor(mixture.channels[0].length / length)).map((_, index) => {
    const blockOf = ({ channels }: Audio) => channels.map((all) => all.subarray(index * length, (index + 1) * length));
    const start = performance.now();
    enhancer.pushPlayback(blockOf(playback));
    enhancer.push(blockOf(mixture), () => {});
    return performance.now() - start;
  });
}

/** The resampling that RNNoise needs is not counted. */
function speed(): void {
  const rows = [16_000, 48_000].map((sampleRate) => {
    const scene = call([{}], { sampleRate, seconds: TIMED_SECONDS });
    const [[heard], [played]] = [scene.mixture.channels, scene.playback.channels];
    const resampled = toRate(heard, sampleRate, RNNOISE_RATE);
    const ours = cpuTime(() => stream(scene, sampleRate / 100));
    const aec3 = cpuTime(() => cancelWithAec3(heard, played, sampleRate));
    const rnnoise = cpuTime(() => denoiseWithRnnoise(resampled));
    return [`${sampleRate / 1000} kHz`, ...[ours, aec3, rnnoise, (aec3 + rnnoise) / ours].map((x) => x.toFixed(1))];
  });
  printTable(['ms of CPU a second', 'Rahmonic, live', 'AEC3', 'RNNoise', 'times as fast as both'], rows);
}

function blocks(): void {
  const sampleRate = 48_000;
  const rows = [1, 2, 4, 8].map((microphones) => {
    const times = stream(call([{}, { azimuthDeg: 340 }], { sampleRate, microphones }), BLOCK_LENGTH).sort();
    const at = (share: number) => times[Math.floor(share * (times.length - 1))].toFixed(2);
    return [microphones, at(0.5), at(0.99), at(0.999), at(1)];
  });
  console.log(`Stereo playback, in blocks of ${((1000 * BLOCK_LENGTH) / sampleRate).toFixed(2)} ms at 48 kHz:\n`);
  printTable(['microphones', 'median ms', '99th percentile', '99.9th percentile', 'slowest'], rows);
}
