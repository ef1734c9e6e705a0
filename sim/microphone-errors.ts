import { toRadians, translate } from '../arrays/index.ts';
import type { Block } from '../src/dsp/audio.ts';
import { scale } from '../src/dsp/audio.ts';
import { dbToAmplitude } from '../src/dsp/decibels.ts';
import { checkOptions } from '../src/dsp/options.ts';
import type { Random } from '../src/dsp/random.ts';
import { makeWindow } from '../src/dsp/windows.ts';
import type { Transducer } from './device/transducer.ts';
import { addFiltered, filterLength } from './filters.ts';

/** How far real microphones stray from their design: the standard deviations of normal errors. Each defaults to 0. */
export interface MicrophoneErrors {
  gainDb?: number;
  /** The same at every frequency. */
  phaseDeg?: number;
  /** Metres along each axis. */
  position?: number;
}

/** One microphone as it was built. */
export interface RealMicrophone extends Transducer {
  gain: number;
  /** Radians. */
  phase: number;
}

/** Of MEMS microphones on a circuit board. */
export const USUAL_ERRORS = { gainDb: 0.5, phaseDeg: 2, position: 0.0005 } as const;

const PHASE_FILTER_SECONDS = 0.06;

export function checkErrors(errors: MicrophoneErrors): void {
  checkOptions('microphoneErrors', errors, { gainDb: true, phaseDeg: true, position: true });
}

export function drawMicrophones(
  designed: readonly Transducer[],
  { gainDb = 0, phaseDeg = 0, position = 0 }: MicrophoneErrors,
  random: Random,
): RealMicrophone[] {
  return designed.map((microphone) => ({
    ...microphone,
    position: translate(microphone.position, [random.normal(), random.normal(), random.normal()], position),
    gain: dbToAmplitude(gainDb * random.normal()),
    phase: toRadians(phaseDeg) * random.normal(),
  }));
}

/** Gives each channel its microphone's gain and phase, in place. */
export function applyResponses(channels: Block, microphones: readonly RealMicrophone[], sampleRate: number): void {
  channels.forEach((samples, channel) => {
    const { gain, phase } = microphones[channel];
    const original = phase === 0 ? undefined : samples.slice();
    scale([samples], gain * Math.cos(phase));
    if (!original) return;
    const taps = quarterTurn(filterLength(PHASE_FILTER_SECONDS, sampleRate), gain * Math.sin(phase));
    addFiltered([samples], [[taps]], [original], -taps.length / 2);
  });
}

/** A Hilbert transformer that advances every frequency by 90°. */
function quarterTurn(length: number, gain: number): Float32Array {
  return makeWindow('hann', length).map((taper, tap) =>
    tap % 2 === 0 ? 0 : (2 * gain * taper) / (Math.PI * (length / 2 - tap)),
  );
}
