import { type Direction, directionTo, type MicrophoneArray, type Position } from '../../arrays/index.ts';
import { type Audio, allocateChannels, type Block, scale } from '../../src/dsp/audio.ts';
import { Random } from '../../src/dsp/random.ts';
import { applyResponses } from '../microphone-errors.ts';
import { LEAD } from '../room/arrivals.ts';
import { WALLS } from '../room/images.ts';
import { placeAt } from '../room/path.ts';
import type { Propagation } from '../room/propagation.ts';
import { addInto, combine, peak } from '../signals.ts';
import type { Voice } from '../voice/voice.ts';
import { type Acoustics, buildAcoustics } from './acoustics.ts';
import { checkCost } from './cost.ts';
import { noiseGain, renderNoise } from './noises.ts';
import { type Plan, type PlannedTalker, planScene } from './plan.ts';
import type { Scene } from './scene.ts';
import { type PitchSource, pitchSourceOf, renderTalkers } from './talkers.ts';

/** A rendered scene, with the truth about it. Audio has a channel a microphone, except `dry`. */
export interface Simulation {
  /** `speech` plus `noise`. */
  mixture: Audio;
  /** The talkers alone, with the room's echo. */
  speech: Audio;
  noise: Audio;
  /** The talkers' direct sound at microphone 0: what a perfect enhancer would give. */
  dry: Audio;
  /** The first talker's impulse responses. */
  rir: Audio;
  /** A frame every 10 ms, in time with microphone 0; 0 where unvoiced. */
  pitch: Voice['pitch'];
  /** The geometry as designed, without a device's channel map, so that it fits the mixture. */
  array: MicrophoneArray;
  talkers: SimulatedTalker[];
  /** As given, or as found for the RT60. */
  room?: { size: Position; arrayPosition: Position; absorption: Record<string, number> };
  /** The factor on all audio but the impulse responses: 1, or less where a sample would pass full scale. */
  gain: number;
}

/** The truth about one talker. */
export interface SimulatedTalker {
  /** From where the talker starts. Sample 0 is the moment that the sound is made. */
  rir: Audio;
  pitchSource: PitchSource;
  /** Where the talker starts, seen from the microphones' centre. Unknown for measured responses. */
  direction?: Required<Direction>;
  /** For a talker who moves, the direction ten times a second. */
  directions?: (Required<Direction> & { time: number })[];
}

const DIRECTIONS_PER_SECOND = 10;
const HEADROOM = 0.99;

/** Renders a scene. The same scene gives the same samples, and the same speech with any array. */
export function simulate(scene: Scene): Simulation {
  const plan = planScene(scene);
  checkCost(plan);
  const { sampleRate, length, site } = plan;
  const random = new Random(plan.seed);
  const acoustics = buildAcoustics(plan, random.fork());
  const { venue, microphones, propagate } = acoustics;

  const propagations = plan.talkers.map(({ route }) => propagate(route));
  const { speech, dry, pitch } = renderTalkers(plan, propagations, random.fork());
  if (peak(speech) === 0) throw new RangeError('No speech reaches the array within the scene; raise seconds.');

  const noise = allocateChannels(speech.length, length);
  plan.noises.forEach((planned, index) => {
    const part = renderNoise(planned, venue, random.fork(), planned.route && propagate(planned.route));
    const factor = noiseGain(planned, speech, part, sampleRate);
    if (!Number.isFinite(factor)) throw new RangeError(`noises[${index}] is silent throughout; give it more sound.`);
    addInto(noise, part, factor);
  });
  for (const part of [speech, noise, [dry]]) applyResponses(part, microphones, sampleRate);

  const mixture = combine(speech, noise, 1);
  const parts = [...mixture, ...speech, ...noise, dry];
  const gain = Math.min(1, HEADROOM / peak(parts));
  scale(parts, gain);

  const talkers = plan.talkers.map((talker, index) => ({
    rir: responsesOf(propagations[index], acoustics),
    pitchSource: pitchSourceOf(talker),
    ...directionsOf(talker, plan),
  }));
  const { channels: _channels, streamChannelCount: _count, ...array } = plan.array;
  const { room } = venue;
  return {
    mixture: { sampleRate, channels: mixture },
    speech: { sampleRate, channels: speech },
    noise: { sampleRate, channels: noise },
    dry: { sampleRate, channels: [dry] },
    rir: talkers[0].rir,
    pitch,
    array,
    talkers,
    room: room && {
      size: room.size,
      arrayPosition: site.centre,
      absorption: Object.fromEntries(WALLS.map((wall, index) => [wall, room.absorption[index]])),
    },
    gain,
  };
}

/** The `rir` of `simulate`, without the cost of rendering any sound. */
export function impulseResponses(scene: Scene): Audio {
  const plan = planScene(scene);
  checkCost({ ...plan, length: 0, noises: [] });
  const acoustics = buildAcoustics(plan);
  return responsesOf(acoustics.propagate(plan.talkers[0].route), acoustics);
}

function responsesOf({ responses }: Propagation, { venue: { sampleRate }, microphones }: Acoustics): Audio {
  const copies: Block = responses.map((response) => response.slice());
  applyResponses(copies, microphones, sampleRate);
  return { sampleRate, channels: copies.map((response) => response.subarray(LEAD)) };
}

function directionsOf({ route }: PlannedTalker, { site, length, sampleRate }: Plan): Partial<SimulatedTalker> {
  if ('rir' in route) return {};
  const seconds = length / sampleRate;
  const at = (time: number) => directionTo(site.centre, placeAt(route.path, time / seconds));
  if (route.path.length === 1) return { direction: at(0) };
  const times = Array.from({ length: seconds * DIRECTIONS_PER_SECOND + 1 }, (_, step) => step / DIRECTIONS_PER_SECOND);
  return { direction: at(0), directions: times.map((time) => ({ time, ...at(time) })) };
}
