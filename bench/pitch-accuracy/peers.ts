import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PitchDetector } from 'pitchy';
import type { Audio } from '../../src/dsp/audio.ts';
import type { ScoredContour } from '../../src/metrics/index.ts';
import { writeAudio } from '../../src/node/index.ts';
import { PITCH_HOP_SECONDS } from '../../src/pitch/track.ts';

const [FMIN, FMAX] = [60, 600];
const PITCHY_SECONDS = 0.05;
const PITCHY_CLARITY = 0.7;

/** Praat's standard settings decide the voicing. With its thresholds at zero, it gives a guess in every frame. */
const PRAAT_SCRIPT = `
sound = Read from file: "sound.wav"
voiced = To Pitch (ac): ${PITCH_HOP_SECONDS}, ${FMIN}, 15, "no", 0.03, 0.45, 0.01, 0.35, 0.14, ${FMAX}
selectObject: sound
guessed = To Pitch (ac): ${PITCH_HOP_SECONDS}, ${FMIN}, 15, "no", 0, 0, 0.01, 0.35, 0.14, ${FMAX}
frames = Get number of frames
for frame to frames
  selectObject: voiced
  time = Get time from frame number: frame
  f0 = Get value in frame: frame, "Hertz"
  selectObject: guessed
  guess = Get value in frame: frame, "Hertz"
  appendInfoLine: time, " ", f0, " ", guess
endfor
`;

/** Praat's autocorrelation method (Boersma 1993) on one channel. */
export async function praat(audio: Audio): Promise<ScoredContour> {
  const folder = mkdtempSync(join(tmpdir(), 'rahmonic-praat-'));
  try {
    await writeAudio(join(folder, 'sound.wav'), audio);
    writeFileSync(join(folder, 'pitch.praat'), PRAAT_SCRIPT);
    const text = execFileSync('praat_nogui', ['--run', join(folder, 'pitch.praat')], { encoding: 'utf8' });
    const rows = text.trim().split('\n');
    const [time, f0, guess] = [0, 1, 2].map((column) => rows.map((row) => Number(row.split(' ')[column]) || 0));
    return { time, f0, guess };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** pitchy's McLeod method on one channel. */
export async function pitchy({ sampleRate, channels: [samples] }: Audio): Promise<ScoredContour> {
  const length = Math.round(PITCHY_SECONDS * sampleRate);
  const detector = PitchDetector.forFloat32Array(length);
  const track = { time: [] as number[], f0: [] as number[], guess: [] as number[] };
  for (let start = 0; start + length <= samples.length; start += PITCH_HOP_SECONDS * sampleRate) {
    const [hz, clarity] = detector.findPitch(samples.subarray(start, start + length), sampleRate);
    track.time.push((start + length / 2) / sampleRate);
    track.f0.push(clarity > PITCHY_CLARITY && hz >= FMIN && hz <= FMAX ? hz : 0);
    track.guess.push(hz > 0 && hz < sampleRate ? hz : 0);
  }
  return track;
}
