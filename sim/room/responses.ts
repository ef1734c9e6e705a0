import { distanceBetween, dot, SPEED_OF_SOUND } from '../../arrays/index.ts';
import { type Complex, phasor, times, wavenumber } from '../complex.ts';
import { legendreSum, sphereFilterLength, sphereFilters, sphereSeries } from '../device/sphere.ts';
import { heading, patternGain, type Transducer } from '../device/transducer.ts';
import { addFiltered, filterDesigner, filterLength } from '../filters.ts';
import { addInto, padded } from '../signals.ts';
import { Arrivals } from './arrivals.ts';
import { BAND_FILTER_SECONDS, bandCount, betweenBands, inBand } from './bands.ts';
import { reflections, type Shoebox } from './images.ts';
import { airAbsorption } from './materials.ts';

/** Where sound travels, and the rate at which it is picked up. */
export interface Space {
  /** As each octave finds it, or as all do. Left out, nothing reflects. */
  room?: readonly Shoebox[];
  humidityPercent?: number;
  sampleRate: number;
}

/** The direct path and the room's reflections to each microphone, from `LEAD` samples before the sound is made. */
export function responsesOf(space: Space, source: Transducer, microphones: readonly Transducer[]): Float32Array[] {
  const reflected = reflectionsOf(space, source, microphones);
  const sums = microphones.map((microphone, index) => {
    const [sum, direct] = padded([reflected[index], directResponse(space, source, microphone)]);
    return addInto([sum], [direct])[0];
  });
  return padded(sums);
}

/** It is weakened as 1/r. */
export function directResponse(space: Space, source: Transducer, microphone: Transducer): Float32Array {
  const distance = distanceBetween(source.position, microphone.position);
  const time = (distance * space.sampleRate) / SPEED_OF_SOUND;
  const direct = new Arrivals(time);
  direct.add(time, 1 / distance);
  const colour = directColour(space, source, microphone);
  return colour ? mixCentred([colour], [direct.toSamples()], colour.length >> 1) : direct.toSamples();
}

/** What patterns, air and a housing do to the direct path, as a filter centred on its middle tap; if anything. */
export function directColour(
  { humidityPercent, sampleRate }: Space,
  source: Transducer,
  microphone: Transducer,
): Float32Array | undefined {
  const { sphere } = microphone;
  const [out, back] = [heading(source.position, microphone.position), heading(microphone.position, source.position)];
  const received = patternGain(microphone.omni[0], microphone.facing, back);
  const gains = source.omni.map((omni) => received * patternGain(omni, source.facing, out));
  if (gains.length === 1 && humidityPercent === undefined && !sphere)
    return gains[0] === 1 ? undefined : Float32Array.of(gains[0]);

  const distance = distanceBetween(source.position, microphone.position);
  const shade = (hz: number): Complex => {
    if (!sphere) return [1, 0];
    const toCentre = distanceBetween(source.position, sphere.centre);
    const cosine = dot(microphone.facing, heading(sphere.centre, source.position));
    const withoutPath = phasor(wavenumber(hz) * (distance - toCentre), distance / toCentre);
    return times(legendreSum(sphereSeries(sphere.radius, hz, toCentre), cosine), withoutPath);
  };
  const length = Math.max(
    filterLength(BAND_FILTER_SECONDS, sampleRate),
    sphereFilterLength(sphere?.radius ?? 0, sampleRate),
  );
  return filterDesigner(length)((bin) => {
    const hz = (bin * sampleRate) / length;
    const air = humidityPercent === undefined ? 0 : airAbsorption(hz, humidityPercent);
    return times(shade(hz), [betweenBands(gains, hz) * Math.exp((-air * distance) / 2), 0]);
  });
}

/** All but the direct path. Each octave is rendered by itself, and filters that sum to 1 join them. */
export function reflectionsOf(
  { room, sampleRate }: Space,
  source: Transducer,
  microphones: readonly Transducer[],
): Float32Array[] {
  if (!room) return microphones.map(() => new Float32Array(0));
  const count = Math.min(Math.max(room.length, source.omni.length), bandCount(sampleRate));
  const crossover = count > 1 ? crossoverFilters(count, sampleRate) : undefined;
  const { sphere } = microphones[0];
  const shades = sphere && sphereFilters(sphere.radius, sampleRate);
  return microphones.map((microphone) => {
    const bands = Array.from({ length: count }, (_, band) => {
      const inOctave = { ...source, omni: [inBand(source.omni, band)] };
      const byAngle = reflections(inBand(room, band), inOctave, microphone, sampleRate, shades?.length);
      return shades ? mixCentred(shades, byAngle) : byAngle[0];
    });
    return crossover ? mixCentred(crossover, padded(bands)) : bands[0];
  });
}

function crossoverFilters(count: number, sampleRate: number): Float32Array[] {
  const length = filterLength(BAND_FILTER_SECONDS, sampleRate);
  const design = filterDesigner(length);
  return Array.from({ length: count }, (_, band) => {
    const alone = Array.from({ length: count }, (_, other) => (other === band ? 1 : 0));
    return design((bin) => [betweenBands(alone, (bin * sampleRate) / length), 0]);
  });
}

/** The sum of each signal through its filter, which is centred on its middle tap. */
function mixCentred(filters: Float32Array[], signals: Float32Array[], extraLength = 0): Float32Array {
  const sum = new Float32Array(signals[0].length + extraLength);
  addFiltered([sum], [filters], signals, -(filters[0].length >> 1));
  return sum;
}
