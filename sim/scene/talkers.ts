import { dbToAmplitude } from '../../src/dsp/decibels.ts';
import type { Random } from '../../src/dsp/random.ts';
import { meanOf } from '../../src/dsp/sums.ts';
import { trackPitch } from '../../src/pipeline/pitch.ts';
import { contourReader } from '../../src/pitch/contour.ts';
import { PITCH_HOP_SECONDS, type PitchContour, pitchFrameTimes } from '../../src/pitch/track.ts';
import type { Propagation } from '../room/propagation.ts';
import { loudestChannel } from '../signals.ts';
import { syntheticVoice, VOICED_RMS, type Voice } from '../voice/voice.ts';
import { framePowers, speechThreshold } from './activity.ts';
import { arrangeTalkers } from './conversation.ts';
import { type Part, presenceAt, splice } from './parts.ts';
import type { Plan, PlannedTalker } from './plan.ts';
import type { Source } from './stems.ts';

/** Where a talker's true pitch comes from. `tracked` is only an estimate, made from the clean speech. */
export type PitchSource = 'synthetic' | 'labels' | 'tracked';

/** One talker's clean speech. If the scene is longer, it repeats. */
interface Utterance {
  samples: Float32Array;
  pitch: PitchContour;
}

/** The pitch of a frame whose label is uncertain, and which is therefore not scored. */
const UNCERTAIN = -1;

export function pitchSourceOf({ speech, labels }: PlannedTalker): PitchSource {
  if (!speech) return 'synthetic';
  return labels ? 'labels' : 'tracked';
}

/** Each talker's sound, and their pitch in time with microphone 0. */
export function voiceTalkers(
  plan: Plan,
  propagations: readonly Propagation[],
  random: Random,
): (Required<Source> & { pitch: Voice['pitch'] })[] {
  const { talkers, sampleRate, length, overlap } = plan;
  const utterances = talkers.map((talker) => utter(talker, plan, random.uniform(0, 2 ** 31)));
  const powers = utterances.map(({ samples }) => framePowers(samples, sampleRate));
  const setsLevels = overlap !== undefined || talkers.some(({ levelDb }) => levelDb !== undefined);
  return arrangeTalkers(plan, powers, random.uniform(0, 2 ** 31)).map((parts, index) => {
    const [utterance, propagation, { levelDb = 0 }] = [utterances[index], propagations[index], talkers[index]];
    const signal = () => splice(utterance.samples, parts, sampleRate, length);
    return {
      image: () => propagation.render(signal()),
      dry: () => propagation.renderDirect(signal()),
      gain: setsLevels ? (dbToAmplitude(levelDb) * VOICED_RMS) / spokenRms(powers[index]) : 1,
      pitch: heardPitch(utterance, parts, propagation, plan),
    };
  });
}

/** The pitch of whoever is loudest among those who are voiced, or may be. */
export function leadingPitch(talkers: readonly { pitch: Voice['pitch']; powers: Float32Array }[]): Voice['pitch'] {
  const { time, f0 } = talkers[0].pitch;
  const leadAt = (_: number, frame: number) => {
    const voiced = talkers.filter(({ pitch }) => pitch.f0[frame] !== 0);
    return voiced.sort((a, b) => b.powers[frame] - a.powers[frame])[0]?.pitch.f0[frame] ?? 0;
  };
  return { time, f0: f0.map(leadAt) };
}

function utter({ speech, labels, voice }: PlannedTalker, { sampleRate, length }: Plan, seed: number): Utterance {
  const seconds = length / sampleRate;
  if (!speech) return syntheticVoice({ ...voice, sampleRate, seconds, seed });
  const samples = loudestChannel(speech, sampleRate, seconds);
  return { samples, pitch: labels ?? trackPitch({ sampleRate, channels: [samples] }) };
}

/** Without the pauses. Silence counts as the usual level. */
function spokenRms(powers: Float32Array): number {
  const threshold = speechThreshold(powers);
  return Math.sqrt(meanOf(powers.filter((power) => power > threshold))) || VOICED_RMS;
}

/** Each frame gets the pitch that the talker had when its sound set out, with the Doppler shift if they move. */
function heardPitch(
  { samples, pitch }: Utterance,
  parts: readonly Part[],
  { delayAt }: Propagation,
  { length, sampleRate }: Plan,
): Voice['pitch'] {
  const sentAt = (heard: number) => heard - delayAt(heard - delayAt(heard));
  const pitchAt = contourReader(pitch.time, pitch.f0);
  const doubtAt = contourReader(
    pitch.time,
    Array.from(pitch.f0, (hz) => Number(hz < 0)),
  );
  const time = pitchFrameTimes(length, sampleRate);
  let current = 0;
  const f0 = Float32Array.from(time, (heard) => {
    const sent = sentAt(heard);
    while (parts[current]?.end <= sent) current++;
    const part = parts[current];
    if (sent < 0 || !part || presenceAt(part, sent) < 0.5) return 0;
    const doppler = (sentAt(heard + PITCH_HOP_SECONDS) - sent) / PITCH_HOP_SECONDS;
    const spoken = (sent + part.offset) % (samples.length / sampleRate);
    return doubtAt(spoken) ? UNCERTAIN : doppler * pitchAt(spoken);
  });
  return { time, f0 };
}
