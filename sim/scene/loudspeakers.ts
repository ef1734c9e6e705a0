import { scale } from '../../src/dsp/audio.ts';
import type { Random } from '../../src/dsp/random.ts';
import { noiseSources } from '../noise/sources.ts';
import { glide } from '../room/arrivals.ts';
import { addInto, loudestChannel, peak } from '../signals.ts';
import { syntheticVoice } from '../voice/voice.ts';
import type { Acoustics } from './acoustics.ts';
import { givenParts, presenceAt, splice } from './parts.ts';
import type { Plan, PlannedLoudspeaker } from './plan.ts';
import type { Source } from './stems.ts';

/** Of a made-up playback, against full scale. */
const PLAYBACK_PEAK = 0.7;

/** What is sent to loudspeaker `index`, and its echo at an arbitrary level. */
export function playLoudspeaker(
  plan: Plan,
  index: number,
  { propagate }: Acoustics,
  random: Random,
): Source & { playback: Float32Array } {
  const { sampleRate, length } = plan;
  const loudspeaker = plan.loudspeakers[index];
  const playback = splice(soundOf(plan, index, random), givenParts(loudspeaker), sampleRate, length);
  const played = onOwnClock(saturate(playback, loudspeaker.distortion), loudspeaker, sampleRate);
  const { route, moved } = loudspeaker;
  if (!moved) {
    const { render, renderDirect } = propagate(route);
    return { playback, image: () => render(played), dry: () => renderDirect(played) };
  }
  const since = { start: moved.time, end: Infinity, offset: 0 };
  const after = played.map((value, at) => value * presenceAt(since, at / sampleRate));
  const before = played.map((value, at) => value - after[at]);
  const [first, second] = [route, moved.route].map(propagate);
  return {
    playback,
    image: () => addInto(first.render(before), second.render(after)),
    dry: () => addInto([first.renderDirect(before)], [second.renderDirect(after)])[0],
  };
}

function soundOf({ loudspeakers, sampleRate, length }: Plan, index: number, random: Random): Float32Array {
  const { playback, kind, voice } = loudspeakers[index];
  const seconds = length / sampleRate;
  if (playback) {
    const channel = playback.channels[index % playback.channels.length];
    return loudestChannel({ ...playback, channels: [channel] }, sampleRate, seconds);
  }
  const [samples] =
    kind === undefined || kind === 'talker'
      ? [syntheticVoice({ ...voice, sampleRate, seconds, seed: random.uniform(0, 2 ** 31) }).samples]
      : noiseSources(kind, 1, length, sampleRate, random);
  scale([samples], PLAYBACK_PEAK / peak([samples]));
  return samples;
}

/** A small amplifier's soft limit: the highest peak is driven to tanh(`drive`). */
function saturate(samples: Float32Array, drive: number): Float32Array {
  const factor = drive / peak([samples]);
  return factor > 0 && factor < Infinity ? samples.map((value) => Math.tanh(factor * value) / factor) : samples;
}

function onOwnClock(samples: Float32Array, { delaySeconds, driftPpm }: PlannedLoudspeaker, sampleRate: number) {
  const delay = Math.round(delaySeconds * sampleRate);
  const lateness = 1 / (1 + driftPpm / 1e6) - 1;
  const heard = new Float32Array(samples.length);
  if (driftPpm === 0) addInto([heard.subarray(delay)], [samples]);
  else glide(heard, samples, 0, (index) => ({ delay: delay + lateness * index, gain: 1 }));
  return heard;
}
