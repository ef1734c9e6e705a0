import { allocateChannels } from '../../src/dsp/audio.ts';
import type { Random } from '../../src/dsp/random.ts';
import { trackPitch } from '../../src/pipeline/pitch.ts';
import { contourReader } from '../../src/pitch/contour.ts';
import { PITCH_HOP_SECONDS, type PitchContour, pitchFrameTimes } from '../../src/pitch/track.ts';
import type { Propagation } from '../room/propagation.ts';
import { addInto, loop, loudestChannel } from '../signals.ts';
import { syntheticVoice, type Voice } from '../voice/voice.ts';
import type { Plan, PlannedTalker } from './plan.ts';

/** Where a talker's true pitch comes from. `tracked` is only an estimate, made from the clean speech. */
export type PitchSource = 'synthetic' | 'labels' | 'tracked';

/** One talker's clean speech. If the scene is longer, it repeats. */
interface Utterance {
  samples: Float32Array;
  pitch: PitchContour;
}

const FADE_SECONDS = 0.02;

export function pitchSourceOf({ speech, labels }: PlannedTalker): PitchSource {
  if (!speech) return 'synthetic';
  return labels ? 'labels' : 'tracked';
}

/** The talkers in turn: at the microphones, along the direct path to microphone 0, and as pitch in time with that. */
export function renderTalkers(plan: Plan, propagations: readonly Propagation[], random: Random) {
  const { talkers, sampleRate, length } = plan;
  const speech = allocateChannels(plan.site.microphones.length, length);
  const dry = new Float32Array(length);
  const time = pitchFrameTimes(length, sampleRate);
  const pitch = { time, f0: new Float32Array(time.length) };
  talkers.forEach((talker, index) => {
    const utterance = utter(talker, plan, random.uniform(0, 2 ** 31));
    const presence = (at: number) => presenceAt(at, index, plan);
    const signal = loop(utterance.samples, 0, length);
    if (talkers.length > 1) for (let at = 0; at < length; at++) signal[at] *= presence(at / sampleRate);
    addInto(speech, propagations[index].render(signal));
    addInto([dry], [propagations[index].renderDirect(signal)]);
    addHeardPitch(pitch, utterance.pitch, utterance.samples.length / sampleRate, presence, propagations[index]);
  });
  return { speech, dry, pitch };
}

function utter({ speech, labels, voice }: PlannedTalker, { sampleRate, length }: Plan, seed: number): Utterance {
  const seconds = length / sampleRate;
  if (!speech) return syntheticVoice({ ...voice, sampleRate, seconds, seed });
  const samples = loudestChannel(speech, sampleRate, seconds);
  return { samples, pitch: labels ?? trackPitch({ sampleRate, channels: [samples] }) };
}

/** 1 during the talker's turns, 0 during the others', and a short fade between. */
function presenceAt(time: number, talker: number, { talkers, turnSeconds }: Plan): number {
  if (talkers.length === 1) return 1;
  const intoTurn = (time % (talkers.length * turnSeconds)) - talker * turnSeconds;
  return Math.max(0, Math.min(1, intoTurn / FADE_SECONDS, (turnSeconds - intoTurn) / FADE_SECONDS));
}

/** Each frame gets the pitch that the talker had when its sound set out, with the Doppler shift if they move. */
function addHeardPitch(
  { time, f0 }: Voice['pitch'],
  spoken: PitchContour,
  repeatSeconds: number,
  presence: (time: number) => number,
  { delayAt }: Propagation,
): void {
  const sentAt = (heard: number) => heard - delayAt(heard - delayAt(heard));
  let pitchAt = contourReader(spoken.time, spoken.f0);
  let repeat = 0;
  time.forEach((heard, frame) => {
    const sent = sentAt(heard);
    if (sent < 0 || presence(sent) < 0.5) return;
    if (Math.floor(sent / repeatSeconds) > repeat) {
      repeat = Math.floor(sent / repeatSeconds);
      pitchAt = contourReader(spoken.time, spoken.f0);
    }
    const doppler = (sentAt(heard + PITCH_HOP_SECONDS) - sent) / PITCH_HOP_SECONDS;
    f0[frame] = doppler * pitchAt(sent % repeatSeconds);
  });
}
