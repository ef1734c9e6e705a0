import { syntheticVoice } from '../../sim/index.ts';
import { CepstralSmoother } from '../../src/cepstrum/smoother.ts';
import { SubBandSmoother } from '../../src/cepstrum/sub-band-smoother.ts';
import { stftLayout } from '../../src/dsp/stft.ts';
import { SPEECH_SMOOTHING } from '../../src/enhance/parameters.ts';
import { PostFilter } from '../../src/enhance/post-filter.ts';
import { ENHANCER_PRESETS, enhancerPreset } from '../../src/enhance/presets.ts';
import { periodograms } from '../../src/metrics/index.ts';
import { mix, SAMPLE_RATE } from './corpus.ts';
import { printSection } from './report.ts';

const ROUNDS = 60;
/** The share of the full transform's operations, by eq. 3.21. */
const PREDICTED_SHARES = { 1: 1, 2: 0.625, 4: 0.375 };

export function reportTiming(): void {
  const { noisy } = mix(syntheticVoice({ sampleRate: SAMPLE_RATE, seconds: 10, seed: 1 }).samples, 'pink', 5, 1);
  const layout = stftLayout({ ...enhancerPreset('tcs-snr').stft, sampleRate: SAMPLE_RATE });
  const frames = periodograms(noisy, layout);

  const forms = Object.entries(PREDICTED_SHARES).map(([bands, predicted]) => {
    const smoother =
      bands === '1'
        ? new CepstralSmoother(layout, SPEECH_SMOOTHING)
        : new SubBandSmoother(layout, SPEECH_SMOOTHING, +bands);
    return { bands, predicted, time: microsecondsPerFrame(frames, (power) => smoother.smooth(power)) };
  });
  printSection('TCS alone', [
    ['sub-bands', 'µs a frame', 'share of the full form', 'share by eq. 3.21'],
    ...forms.map(({ bands, predicted, time }) => [
      bands,
      time.toFixed(2),
      (time / forms[0].time).toFixed(2),
      `${predicted}`,
    ]),
  ]);

  const presets = ENHANCER_PRESETS.map((name) => {
    const filter = new PostFilter(layout, enhancerPreset(name).settings);
    return [name, microsecondsPerFrame(frames, (power) => filter.gains(power)).toFixed(2)];
  });
  printSection('The whole post-filter', [['preset', 'µs a frame'], ...presets]);
}

/** The best of many rounds, which leaves out compilation and other programs. */
function microsecondsPerFrame(frames: Float32Array[], step: (power: Float32Array) => void): number {
  const times = Array.from({ length: ROUNDS }, () => {
    const start = performance.now();
    for (const power of frames) step(power);
    return performance.now() - start;
  });
  return (1000 * Math.min(...times)) / frames.length;
}
