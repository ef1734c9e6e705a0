export { type BeamPatternPlot, type PolarPlot, plotBeamPattern, plotPolarPattern } from './beam-plot.js';
export type { Figure } from './figure.js';
export { plotLayout } from './layout-plot.js';
export { type Curve, type FrequencyPlot, plotOverFrequency } from './line-plot.js';
export { type Report, renderReport, type Section } from './page.js';
export { type RecordingOptions, RecordingReport } from './recording.js';
