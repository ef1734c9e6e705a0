import { type Direction, directionTo, type MicrophoneArray, type Position, translate } from '../../arrays/index.ts';
import { type Audio, type Block, scale } from '../../src/dsp/audio.ts';
import { Random } from '../../src/dsp/random.ts';
import type { Turn } from '../../src/metrics/diarization.ts';
import { rotate } from '../device/transducer.ts';
import { applyResponses } from '../microphone-errors.ts';
import { LEAD } from '../room/arrivals.ts';
import { betweenBands } from '../room/bands.ts';
import { WALLS } from '../room/images.ts';
import { placeAt } from '../room/path.ts';
import type { Propagation } from '../room/propagation.ts';
import { addInto, combine, peak } from '../signals.ts';
import type { Voice } from '../voice/voice.ts';
import { type Acoustics, buildAcoustics } from './acoustics.ts';
import { framePowers, spokenTurns } from './activity.ts';
import { checkCost } from './cost.ts';
import { playLoudspeaker } from './loudspeakers.ts';
import { noiseGain, soundNoise } from './noises.ts';
import { type Plan, type PlannedTalker, planScene } from './plan.ts';
import type { Scene } from './scene.ts';
import { Mixer, type Stem } from './stems.ts';
import { leadingPitch, type PitchSource, pitchSourceOf, voiceTalkers } from './talkers.ts';

/** A rendered scene, with the truth about it. Audio has a channel a microphone, except `dry`. */
export interface Simulation {
  /** `speech` plus `noise` plus `echo`. */
  mixture: Audio;
  /** The talkers alone, with their reverberation. */
  speech: Audio;
  noise: Audio;
  /** The loudspeakers alone, if there are any. */
  echo?: Audio;
  /** What was sent to them, with a channel a loudspeaker. `gain` leaves it alone. */
  playback?: Audio;
  /** The talkers' direct sound at microphone 0: what a perfect enhancer would give. */
  dry: Audio;
  /** The first talker's impulse responses. */
  rir: Audio;
  /** A frame every 10 ms, in time with microphone 0; 0 where unvoiced. Of two voices, the louder's. */
  pitch: Voice['pitch'];
  /** Who speaks when, in order of time. A pause of 0.3 s ends a turn. */
  turns: Turn[];
  /** The geometry as designed, without a device's channel map, so that it fits the mixture. */
  array: MicrophoneArray;
  talkers: SimulatedTalker[];
  noises: Stem[];
  loudspeakers: Stem[];
  /** As given, or as found for the RT60. With `materials`, which are by octave, `absorption` is that at 1 kHz. */
  room?: {
    size: Position;
    arrayPosition: Position;
    absorption: Record<string, number>;
    materials?: Record<string, readonly number[]>;
  };
  /** The factor on all audio but the impulse responses: 1, or less where a sample would pass full scale. */
  gain: number;
}

/** The truth about one talker. */
export interface SimulatedTalker extends Required<Stem> {
  /** `talker-0` and so on. */
  name: string;
  pitch: Voice['pitch'];
  turns: Turn[];
  /** From where the talker starts. Sample 0 is the moment that the sound is made. */
  rir: Audio;
  pitchSource: PitchSource;
  /** Where the talker starts, seen from the microphones' centre along the array's own axes. Unknown for measured responses. */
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
  const { sampleRate } = plan;
  const random = new Random(plan.seed);
  const acoustics = buildAcoustics(plan, random.fork());
  const mixer = new Mixer(plan, acoustics.microphones);
  const [speech, noise, echo] = [mixer.silence(), mixer.silence(), plan.loudspeakers.length ? mixer.silence() : []];

  // Loudspeakers draw from the talkers' numbers, so that neither depends on the noises.
  const voices = random.fork();
  const propagations = plan.talkers.map(({ route }) => acoustics.propagate(route));
  const dry = mixer.silence(1);
  const talkers = voiceTalkers(plan, propagations, voices).map((source) => {
    const [own] = addInto(mixer.silence(1), [source.dry()], source.gain);
    addInto(dry, [own]);
    return { stem: mixer.add(speech, source), pitch: source.pitch, powers: framePowers(own, sampleRate) };
  });
  if (peak(speech) === 0) throw new RangeError('No speech reaches the array within the scene; raise seconds.');

  const against = (level: Parameters<typeof noiseGain>[0], field: string) => (image: Block) => {
    const factor = noiseGain(level, speech, image, sampleRate);
    if (Number.isFinite(factor)) return factor;
    throw new RangeError(`${field} is silent throughout; give it more sound.`);
  };
  const noises = plan.noises.map((planned, index) =>
    mixer.add(noise, soundNoise(planned, acoustics, random), against(planned, `noises[${index}]`)),
  );
  const loudspeakers = plan.loudspeakers.map(({ levelDb }, index) => {
    const source = playLoudspeaker(plan, index, acoustics, voices.fork());
    const gainFor = against({ snrDb: -levelDb, snrMeasure: 'plain' }, `loudspeakers[${index}]`);
    return { stem: mixer.add(echo, source, gainFor), playback: source.playback };
  });

  for (const sum of [speech, noise, echo, dry]) applyResponses(sum, acoustics.microphones, sampleRate);
  const mixture = combine(speech, noise, 1);
  if (echo.length > 0) addInto(mixture, echo);
  const sums = [...mixture, ...speech, ...noise, ...echo, ...dry];
  mixer.gain = Math.min(1, HEADROOM / peak(sums));
  scale(sums, mixer.gain);

  const audio = (channels: Float32Array[]) => ({ sampleRate, channels });
  const truths = talkers.map(({ stem, pitch, powers }, index) =>
    Object.assign(stem as Required<Stem>, {
      name: `talker-${index}`,
      pitch,
      turns: spokenTurns(`talker-${index}`, powers),
      rir: responsesOf(propagations[index], acoustics),
      pitchSource: pitchSourceOf(plan.talkers[index]),
      ...directionsOf(plan.talkers[index], plan),
    }),
  );
  return {
    mixture: audio(mixture),
    speech: audio(speech),
    noise: audio(noise),
    ...(echo.length > 0 && { echo: audio(echo), playback: audio(loudspeakers.map(({ playback }) => playback)) }),
    dry: audio(dry),
    rir: truths[0].rir,
    pitch: leadingPitch(talkers),
    turns: truths.flatMap(({ turns }) => turns).sort((a, b) => a.start - b.start),
    array: geometryOf(plan.array),
    talkers: truths,
    noises,
    loudspeakers: loudspeakers.map(({ stem }) => stem),
    room: roomOf(acoustics, plan),
    gain: mixer.gain,
  };
}

/** The `rir` of `simulate`, without the cost of rendering any sound. */
export function impulseResponses(scene: Scene): Audio {
  const plan = planScene(scene);
  checkCost({ ...plan, length: 0, noises: [], loudspeakers: [] });
  const acoustics = buildAcoustics(plan);
  return responsesOf(acoustics.propagate(plan.talkers[0].route), acoustics);
}

function responsesOf({ responses }: Propagation, { venue: { sampleRate }, microphones }: Acoustics): Audio {
  const copies: Block = responses.map((response) => response.slice());
  applyResponses(copies, microphones, sampleRate);
  return { sampleRate, channels: copies.map((response) => response.subarray(LEAD)) };
}

function directionsOf(
  { route }: PlannedTalker,
  { site, length, sampleRate, arrayOrientation = {} }: Plan,
): Pick<SimulatedTalker, 'direction' | 'directions'> {
  if ('rir' in route) return {};
  const seconds = length / sampleRate;
  const at = (time: number) =>
    directionTo(
      [0, 0, 0],
      rotate(translate(placeAt(route.path, time / seconds), site.centre, -1), arrayOrientation, -1),
    );
  if (route.path.length === 1) return { direction: at(0) };
  const times = Array.from({ length: seconds * DIRECTIONS_PER_SECOND + 1 }, (_, step) => step / DIRECTIONS_PER_SECOND);
  return { direction: at(0), directions: times.map((time) => ({ time, ...at(time) })) };
}

function geometryOf({
  channels: _channels,
  playbackChannels: _playback,
  streamChannelCount: _count,
  ...geometry
}: MicrophoneArray): MicrophoneArray {
  return geometry;
}

function roomOf({ enclosure }: Acoustics, { site }: Plan): Simulation['room'] {
  if (!enclosure) return undefined;
  const byWall = <Value>(of: (bands: readonly number[]) => Value) =>
    Object.fromEntries(WALLS.map((wall, index) => [wall, of(enclosure.absorption[index])]));
  return {
    size: enclosure.size,
    arrayPosition: site.centre,
    absorption: byWall((bands) => betweenBands(bands, 1000)),
    ...(enclosure.absorption.some((bands) => bands.length > 1) && { materials: byWall((bands) => bands) }),
  };
}
