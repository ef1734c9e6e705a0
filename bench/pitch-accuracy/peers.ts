// Each peer gives a track for each of several settings, so that it can keep the best for every scene.
import { execFileSync } from 'node:child_process';
import { mkdtempDisposableSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PitchDetector } from 'pitchy';
import type { Audio } from '../../src/dsp/audio.ts';
import { resample } from '../../src/dsp/resampler.ts';
import type { ScoredContour } from '../../src/metrics/index.ts';
import { writeAudio } from '../../src/node/index.ts';
import { PITCH_HOP_SECONDS } from '../../src/pitch/track.ts';

const [FMIN, FMAX] = [60, 600];
const PITCHY_SECONDS = 0.05;
const PITCHY_CLARITIES = [0.5, 0.7, 0.85];
/** The standard comes first. The costs are those of an octave's jump and of a change of voicing. */
const PRAAT_COSTS = ['0.35, 0.14', '1, 0.3'];
const PRAAT_THRESHOLDS = [0.45, 0.3, 0.6];
const AUBIO_WINDOW = 1024;
const AUBIO_TOLERANCES = [0.5, 0.85];

/** A peer hears the whole band, the band below 1 kHz, and that without its rumble. */
export function bandsOf(audio: Audio): Audio[] {
  const [low, rumble] = [2000, 160].map((rate) => resample(resample(audio, rate), audio.sampleRate));
  const withoutRumble = low.channels[0].map((sample, at) => sample - (rumble.channels[0][at] ?? 0));
  return [audio, low, { ...low, channels: [withoutRumble] }];
}

async function withFile<Result>(audio: Audio, use: (path: string) => Result): Promise<Result> {
  using folder = mkdtempDisposableSync(join(tmpdir(), 'rahmonic-'));
  const path = join(folder.path, 'sound.wav');
  await writeAudio(path, audio);
  return use(path);
}

const numbersOf = (text: string) =>
  text
    .trim()
    .split('\n')
    .map((line) =>
      line
        .trim()
        .split(/\s+/)
        .map((word) => Number(word) || 0),
    );

/** Praat's autocorrelation method (Boersma 1993). With its thresholds at zero, it gives a guess in every frame. */
export async function praat(audio: Audio): Promise<ScoredContour[]> {
  const listed = (silence: number, voicing: number, costs: string) => `selectObject: sound
To Pitch (ac): ${PITCH_HOP_SECONDS}, ${FMIN}, 15, "no", ${silence}, ${voicing}, 0.01, ${costs}, ${FMAX}
values# = List values in all frames: "Hertz"
appendInfoLine: values#`;
  const analyses = PRAAT_COSTS.flatMap((costs) => [
    listed(0, 0, costs),
    ...PRAAT_THRESHOLDS.map((voicing) => listed(0.03, voicing, costs)),
  ]);
  const lines = await withFile(audio, (path) => {
    const script = [
      'sound = Read from file: "sound.wav"',
      ...analyses,
      'times# = List all frame times',
      'appendInfoLine: times#\n',
    ];
    writeFileSync(`${path}.praat`, script.join('\n'));
    return numbersOf(execFileSync('praat_nogui', ['--run', `${path}.praat`], { encoding: 'utf8' }));
  });
  const time = lines.pop() ?? [];
  return PRAAT_COSTS.flatMap(() => {
    const [guess, ...tracks] = lines.splice(0, 1 + PRAAT_THRESHOLDS.length);
    return tracks.map((f0) => ({ time, f0, guess }));
  });
}

/** aubio's yinfft. It stamps a window with the start of its last hop. */
function aubio(audio: Audio): Promise<ScoredContour[]> {
  const hop = PITCH_HOP_SECONDS * audio.sampleRate;
  const track = (path: string, tolerance: number) => {
    const flags = `-p yinfft -B ${AUBIO_WINDOW} -H ${hop} -l ${tolerance} -s -60`.split(' ');
    const rows = numbersOf(execFileSync('aubiopitch', ['-i', path, ...flags], { encoding: 'utf8' }));
    const guess = rows.map(([, hz]) => hz);
    const time = rows.map(([stamp]) => stamp + (hop - AUBIO_WINDOW / 2) / audio.sampleRate);
    return { time, guess, f0: guess.map((hz) => (hz >= FMIN && hz <= FMAX ? hz : 0)) };
  };
  return withFile(audio, (path) => AUBIO_TOLERANCES.map((tolerance) => track(path, tolerance)));
}

/** pitchy's McLeod method. */
export async function pitchy({ sampleRate, channels: [samples] }: Audio, leastClarity = 0.7): Promise<ScoredContour> {
  const length = Math.round(PITCHY_SECONDS * sampleRate);
  const detector = PitchDetector.forFloat32Array(length);
  const track = { time: [] as number[], f0: [] as number[], guess: [] as number[] };
  for (let start = 0; start + length <= samples.length; start += PITCH_HOP_SECONDS * sampleRate) {
    const [hz, clarity] = detector.findPitch(samples.subarray(start, start + length), sampleRate);
    track.time.push((start + length / 2) / sampleRate);
    track.f0.push(clarity > leastClarity && hz >= FMIN && hz <= FMAX ? hz : 0);
    track.guess.push(hz > 0 && hz < sampleRate ? hz : 0);
  }
  return track;
}

export const PEERS = {
  Praat: praat,
  aubio,
  pitchy: (audio: Audio) => Promise.all(PITCHY_CLARITIES.map((clarity) => pitchy(audio, clarity))),
};
