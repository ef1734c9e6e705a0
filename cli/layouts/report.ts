import { type BeamFigures, beamPattern, type FixedBeamformer } from '../../sim/index.ts';
import { FIXED_BEAMFORMERS } from '../../sim/layout/fixed-beams.ts';
import { plotBeamPattern } from '../report/beam-plot.ts';
import { type Figure, seriesColour } from '../report/figure.ts';
import { plotLayout } from '../report/layout-plot.ts';
import { plotOverAzimuth, plotOverFrequency } from '../report/line-plot.ts';
import { renderReport, type Section } from '../report/page.ts';
import { deviceNotes } from './device.ts';
import { patternExplorer } from './explorer.ts';
import { type Layout, SCORES, type Study } from './study.ts';
import { beamTable, comparisonTable, describeErrors, FIGURE_NAMES } from './tables.ts';
import { verdict } from './verdict.ts';

const CAPTIONS = {
  directivityDb: 'Higher is better: so much less diffuse noise and reverberation comes through.',
  rejectionDb: 'Higher is better. At 0 dB, a talker in some other direction is heard as loudly as the wanted one.',
  whiteNoiseGainDb: "Higher is better. Below 0 dB the beam amplifies the microphones' own noise.",
  beamWidthDeg: 'A narrower beam tells nearer talkers apart, and must be aimed more exactly.',
  sideLobeDb: 'Lower is better. A gap means that there is no side lobe.',
};

/** The verdict, the comparison, a pattern to explore, each layout with its beams, and the beams' figures side by side. */
export function layoutReport(study: Study, path: string): string {
  const { layouts, microphoneErrors } = study;
  const { table, notes } = comparisonTable(study);
  const { azimuthDeg } = layouts[0].measures.look;
  // Side by side, the two halves of the table are wider than the page.
  const firstScore = table[0].length - (layouts[0].scores ? SCORES.length : 0);
  const sections: Section[] = [
    { text: verdict(study).join(' '), table: table.map((row) => row.slice(0, firstScore)) },
    { table: layouts[0].scores && table.map((row) => [row[0], ...row.slice(firstScore)]) },
    { text: notes.join(' ') },
    {
      heading: 'The layouts',
      figures: layouts.map(({ array }, index) => plotLayout(array, undefined, seriesColour(index))),
    },
    { heading: 'Towards each direction', figures: plotLooks(layouts) },
    { heading: 'Over all looks', figures: plotBands(layouts) },
    { heading: 'Explore a beam', content: patternExplorer(layouts) },
    ...layouts.map(layoutSection),
    {
      heading: `Fixed beams towards ${azimuthDeg}°, over frequency`,
      text: `These hold for that one look, and change when a layout is turned. Bands span the 5th to the 95th percentile. ${describeErrors(microphoneErrors)}`,
      figures: Object.keys(FIGURE_NAMES).flatMap((name) =>
        FIXED_BEAMFORMERS.map((beamformer) => plotFigure(layouts, beamformer, name as keyof BeamFigures)),
      ),
    },
  ];
  return renderReport({ title: layouts.map(({ array }) => array.name).join(', '), sections }, path);
}

function plotLooks(layouts: Layout[]): Figure[] {
  const titles = { directivityDb: 'Directivity', rejectionDb: 'Rejection of a second talker' };
  return Object.entries(titles).map(([name, title]) =>
    plotOverAzimuth({
      title: `${title}, by look`,
      caption: CAPTIONS[name as keyof typeof titles],
      label: `${title} (dB)`,
      azimuthsDeg: layouts[0].measures.overLooks.azimuthsDeg,
      curves: layouts.map(({ array, measures }) => ({
        name: array.name ?? '',
        values: measures.overLooks[name as keyof typeof titles].values,
      })),
    }),
  );
}

function plotBands(layouts: Layout[]): Figure[] {
  const titles = { mean: 'Mean directivity', worst: 'Directivity at the worst look' };
  return Object.entries(titles).map(([name, title]) =>
    plotOverFrequency({
      title: `${title}, by frequency`,
      caption: CAPTIONS.directivityDb,
      label: 'Directivity (dB)',
      frequencies: layouts[0].measures.overLooks.bands.map(({ hz }) => hz),
      curves: layouts.map(({ array, measures }) => ({
        name: array.name ?? '',
        values: measures.overLooks.bands.map((band) => band[name as keyof typeof titles]),
      })),
    }),
  );
}

function layoutSection({ array, measures }: Layout): Section {
  const { table, notes } = beamTable(measures);
  const figures = FIXED_BEAMFORMERS.map((beamformer) =>
    plotBeamPattern({
      title: `${array.name}: ${beamformer} beam`,
      ...beamPattern(array, { ...measures.look, beamformer }),
    }),
  );
  return { heading: array.name, text: [...deviceNotes(array), ...notes].join(' '), table, figures };
}

function plotFigure(layouts: Layout[], beamformer: FixedBeamformer, name: keyof BeamFigures): Figure {
  const [title, unit] = FIGURE_NAMES[name];
  return plotOverFrequency({
    title: `${title} of the ${beamformer} beam`,
    caption: CAPTIONS[name],
    label: `${title} (${unit})`,
    frequencies: layouts[0].measures.frequencies,
    curves: layouts.map(({ array, measures }) => {
      const { percentiles, [name]: values } = measures.beams[beamformer];
      return { name: array.name ?? '', values, low: percentiles?.[5][name], high: percentiles?.[95][name] };
    }),
  });
}
