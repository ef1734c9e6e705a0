import { dbToAmplitude } from '../../src/dsp/decibels.ts';
import type { Random } from '../../src/dsp/random.ts';
import { chance, logUniform, RATE, SAMPLE_COUNT } from './draws.ts';
import { CONTROL_RATE, type Gestures } from './gestures.ts';

/** A dry voice with its pitch at each control step, 0 where it is unvoiced. */
export interface Voice {
  samples: Float32Array;
  f0: Float32Array;
}

const STEP = RATE / CONTROL_RATE;
/** Folds that swing less than this share of their usual width count as still. */
const VOICED_AMPLITUDE = 0.12;

const UPPER_FORMANTS_HZ = [4700, 5900, 7000];

class Resonator {
  private last = 0;
  private beforeLast = 0;
  private feedback = 0;
  private damping = 0;

  tune(hz: number, bandwidthHz: number): this {
    const radius = Math.exp((-Math.PI * bandwidthHz) / RATE);
    this.feedback = 2 * radius * Math.cos((2 * Math.PI * hz) / RATE);
    this.damping = radius * radius;
    return this;
  }

  /** Unit gain at 0 Hz. */
  filter(x: number): number {
    const y = (1 - this.feedback + this.damping) * x + this.feedback * this.last - this.damping * this.beforeLast;
    this.beforeLast = this.last;
    this.last = y;
    return y;
  }
}

/** The flow through the glottis (Klatt and Klatt 1990), one period after another, each a little unlike the last. */
class Glottis {
  private readonly random: Random;
  /** This period's rate, as a multiple of the one aimed at. */
  rate = 1;
  private phase = 0;
  private height = 1;
  private alternation = 1;

  constructor(random: Random) {
    this.random = random;
  }

  flow(f0: number, openShare: number, roughness: number): number {
    this.phase += (f0 * this.rate) / RATE;
    if (this.phase >= 1) {
      this.phase -= 1;
      this.alternation *= -1;
      this.rate = Math.exp(roughness * this.random.normal());
      this.height = Math.exp(roughness * (3 * this.random.normal() + 2 * this.alternation));
    }
    const open = this.phase / openShare;
    return open < 1 ? 6.75 * this.height * open * open * (1 - open) : 0;
  }
}

/** Sounds the gestures through a glottis and seven formants. */
export function speak(gestures: Gestures, random: Random): Voice {
  const samples = new Float32Array(SAMPLE_COUNT);
  const f0 = new Float32Array(gestures.f0.length);
  const glottis = new Glottis(random);
  const formants = [new Resonator(), new Resonator(), new Resonator(), new Resonator()];
  const upperFormants = UPPER_FORMANTS_HZ.map((hz) =>
    new Resonator().tune(hz * random.uniform(0.92, 1.08), logUniform(random, 400, 2000)),
  );
  const hiss = new Resonator();
  const usualOpenShare = random.uniform(0.4, 0.85);
  const usualTiltHz = logUniform(random, 500, 6000);
  const murmur = logUniform(random, 1.2, 4);
  const leak = random.uniform(0, 0.7);
  const breathiness = dbToAmplitude(random.uniform(-42, -16));
  const sibilance = logUniform(random, 1, 6);
  const damping = logUniform(random, 0.9, 2.4);
  let [lastFlow, tilted, muffled] = [0, 0, 0];
  for (let step = 0; step < f0.length; step++) {
    const voicing = gestures.voicing[step];
    const slack = Math.max(0, 1 - voicing);
    const creak = gestures.creak[step];
    const openShare = (usualOpenShare + (1 - usualOpenShare) * slack) * (1 - 0.65 * creak);
    const tilt = 1 - Math.exp((-2 * Math.PI * usualTiltHz * 0.2 ** (slack * (1 - creak))) / RATE);
    formants.forEach((formant, index) => {
      formant.tune(gestures.formants[index][step], damping * (70 + 35 * index) * (1 + 1.5 * slack));
    });
    hiss.tune(gestures.hissHz[step], 0.5 * gestures.hissHz[step]);
    const [pitch, roughness, gain] = [gestures.f0[step], gestures.roughness[step], gestures.gain[step]];
    const [opening, aspiration, friction] = [
      gestures.opening[step],
      gestures.aspiration[step],
      sibilance * gestures.friction[step],
    ];
    const slope = ((0.1 * RATE) / pitch) * (1 - 0.65 * creak);
    for (let index = step * STEP; index < (step + 1) * STEP; index++) {
      const flow = glottis.flow(pitch, openShare, roughness);
      const noise = random.uniform(-1, 1);
      tilted += tilt * (voicing * slope * (flow - lastFlow) - tilted);
      lastFlow = flow;
      let sound = tilted + noise * (aspiration + breathiness * voicing * (0.5 + flow));
      for (let formant = 0; formant < 4; formant++) sound = formants[formant].filter(sound);
      for (const formant of upperFormants) sound = formant.filter(sound);
      muffled += 0.09 * (tilted - muffled);
      samples[index] =
        gain *
        (opening * sound + murmur * (1 - opening + leak * opening) * muffled + friction * (hiss.filter(noise) - noise));
    }
    f0[step] = voicing > VOICED_AMPLITUDE ? pitch * glottis.rate : 0;
  }
  return { samples, f0 };
}

/** Sounds the gestures as a sine or a run of harmonics, like a test signal or an instrument. */
export function play(gestures: Gestures, random: Random): Voice {
  const first = chance(random, 0.45) ? Math.floor(random.uniform(2, 5)) : 1;
  const last = first === 1 && chance(random, 0.5) ? Math.floor(logUniform(random, 1, 5)) : 40;
  const fall = random.uniform(0, 2);
  const heights = Float64Array.from({ length: last + 1 }, (_, harmonic) => (harmonic < first ? 0 : harmonic ** -fall));
  const samples = new Float32Array(SAMPLE_COUNT);
  let phase = 0;
  for (let index = 0; index < SAMPLE_COUNT; index++) {
    const step = Math.floor((index * CONTROL_RATE) / RATE);
    phase += (2 * Math.PI * gestures.f0[step]) / RATE;
    const twiceCosine = 2 * Math.cos(phase);
    let [below, sine, sum] = [0, Math.sin(phase), 0];
    for (let harmonic = 1; harmonic <= last && harmonic * gestures.f0[step] < 0.45 * RATE; harmonic++) {
      sum += heights[harmonic] * sine;
      const above = twiceCosine * sine - below;
      below = sine;
      sine = above;
    }
    samples[index] = sum * gestures.voicing[step];
  }
  const isHeard = (step: number) => gestures.voicing[step] > VOICED_AMPLITUDE;
  return { samples, f0: gestures.f0.map((hz, step) => (isHeard(step) ? hz : 0)) };
}
