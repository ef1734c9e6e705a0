export { type BeamPatternPlot, plotBeamPattern } from './beam-plot.ts';
export type { Figure } from './figure.ts';
export { plotLayout } from './layout-plot.ts';
export { type Curve, type FrequencyPlot, plotOverFrequency } from './line-plot.ts';
export { type Report, renderReport, type Section } from './page.ts';
export { type RecordingOptions, RecordingReport } from './recording.ts';
