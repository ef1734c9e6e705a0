import { namedArray } from '../../arrays/index.ts';
import { DIRECTION_METHODS } from '../../src/direction/cross-spectra.ts';
import type { Audio, Block, StreamFormat } from '../../src/dsp/audio.ts';
import { ENHANCER_PRESETS } from '../../src/enhance/presets.ts';
import { type EnhanceOptions, Enhancer, enhance } from '../../src/pipeline/enhance.ts';
import { BEAMFORMERS, DEREVERBERATION_MODES } from '../../src/pipeline/front-end.ts';
import { Inspector, inspect } from '../../src/pipeline/inspect.ts';
import { type LocateOptions, Locator, locate } from '../../src/pipeline/locate.ts';
import { type PitchOptions, PitchTracker, trackPitch } from '../../src/pipeline/pitch.ts';
import { PITCH_METHODS } from '../../src/pipeline/pitch-chain.ts';
import { type Recording, ringOf } from '../speed/recordings.ts';
import { type Door, quanta, recordingOf } from './door.ts';

interface Stream {
  push(block: Block, onResult: () => void): void;
  flush(onResult: () => void): void;
}

const ignore = () => {};

/** The two doors of a job: its function, and its class fed 128 samples at a time. */
function job<Options extends object>(
  call: (audio: Audio, options: Options) => unknown,
  Class: new (options: StreamFormat & Options) => Stream,
) {
  return (recording: Recording, options: Omit<Options, 'array'>): Door[] => {
    const { sampleRate, channelCount } = recording;
    const array = channelCount > 1 ? namedArray(ringOf(channelCount)) : undefined;
    const settings = { ...options, array } as Options;
    const label = Object.entries(options).map(([key, value]) => ` ${key}=${value}`);
    const streamed: Door['open'] = (audio) => {
      const blocks = quanta(audio);
      return () => {
        const stream = new Class({ ...settings, sampleRate, channelCount });
        for (const block of blocks) stream.push(block, ignore);
        stream.flush(ignore);
      };
    };
    return [
      { name: `${call.name}()${label.join('')}`, recording, open: (audio) => () => call(audio, settings) },
      { name: `${Class.name}${label.join('')}`, recording, open: streamed },
    ];
  };
}

const pitch = job<PitchOptions>(trackPitch, PitchTracker);
const enhancer = job<EnhanceOptions>(enhance, Enhancer);
const direction = job<LocateOptions>(locate, Locator);
const inspection = job(inspect, Inspector);

/** The defaults at every size, and each choice at one. */
export function analysisDoors(): Door[] {
  const [mono, eight, room] = [recordingOf(1), recordingOf(8), recordingOf(8, 16_000, 0.6)];
  const sizes = [
    ...[1, 2, 8, 16, 64].map((channelCount) => recordingOf(channelCount)),
    ...[1, 2, 8].flatMap((channelCount) => [44_100, 48_000].map((rate) => recordingOf(channelCount, rate))),
    ...[16, 64].map((channelCount) => recordingOf(channelCount, 48_000)),
  ];
  return [
    sizes.map((size) => [pitch(size, {}), enhancer(size, {}), inspection(size, {})]),
    sizes.filter(({ channelCount }) => channelCount > 1).map((size) => direction(size, {})),
    PITCH_METHODS.slice(1).map((method) => [pitch(mono, { method }), pitch(eight, { method })]),
    ENHANCER_PRESETS.map((preset) => enhancer(mono, { preset })),
    BEAMFORMERS.map((beamformer) => enhancer(eight, { beamformer, beamOnly: true })),
    DEREVERBERATION_MODES.map((mode) => [pitch, enhancer].map((doors) => doors(room, { dereverberation: mode }))),
    DIRECTION_METHODS.slice(1).map((method) => direction(eight, { method })),
  ].flat(3);
}
