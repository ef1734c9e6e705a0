import { type BeamFigures, beamPattern, type FixedBeamformer } from '../../sim/index.ts';
import { FIXED_BEAMFORMERS } from '../../sim/layout/beam.ts';
import {
  type Figure,
  plotBeamPattern,
  plotLayout,
  plotOverFrequency,
  plotPolarPattern,
  renderReport,
  type Section,
} from '../report/index.ts';
import { beamTable, comparisonTable, describeErrors, FIGURE_LABELS, type Layout, type Study } from './tables.ts';

const POLAR_HZ = [500, 1000, 2000, 4000];

/** The comparison, each layout with its beams, and the layouts' figures side by side. */
export function layoutReport(study: Study, path: string): string {
  const { layouts, microphoneErrors = {} } = study;
  const { table, notes } = comparisonTable(study);
  const curves: Section = {
    heading: 'Fixed beams over frequency',
    text: `Bands span the 5th to the 95th percentile. ${describeErrors(microphoneErrors)}`,
    figures: Object.keys(FIGURE_LABELS).flatMap((name) =>
      FIXED_BEAMFORMERS.map((beamformer) => plotFigure(layouts, beamformer, name as keyof BeamFigures)),
    ),
  };
  const title = layouts.map(({ array }) => array.name).join(', ');
  return renderReport(
    { title, sections: [{ text: notes.join(' '), table }, ...layouts.map(layoutSection), curves] },
    path,
  );
}

function layoutSection({ array, measures }: Layout): Section {
  const { look } = measures;
  const { table, notes } = beamTable(measures);
  const { azimuthsDeg, gainsDb } = beamPattern(array, { ...look, beamformer: 'superdirective', frequencies: POLAR_HZ });
  const curves = gainsDb.map((values, row) => ({ name: `${POLAR_HZ[row]} Hz`, values }));
  const patterns = FIXED_BEAMFORMERS.map((beamformer) =>
    plotBeamPattern({ title: `The ${beamformer} beam`, ...beamPattern(array, { ...look, beamformer }) }),
  );
  return {
    heading: array.name,
    text: notes.join(' '),
    table,
    figures: [
      plotLayout(array, look),
      plotPolarPattern({ title: 'The superdirective beam', azimuthsDeg, curves }),
      ...patterns,
    ],
  };
}

function plotFigure(layouts: Layout[], beamformer: FixedBeamformer, name: keyof BeamFigures): Figure {
  return plotOverFrequency({
    title: `The ${beamformer} beam`,
    label: FIGURE_LABELS[name],
    frequencies: layouts[0].measures.frequencies,
    curves: layouts.map(({ array, measures }) => {
      const { percentiles, [name]: values } = measures.beams[beamformer];
      return { name: array.name ?? '', values, low: percentiles?.[5][name], high: percentiles?.[95][name] };
    }),
  });
}
