import { transducersOf } from '../../sim/device/transducer.ts';
import { FIXED_BEAMFORMERS, FixedBeams, passedPower } from '../../sim/layout/fixed-beams.ts';
import { powerToDb } from '../../src/dsp/decibels.ts';
import { seriesColour } from '../report/figure.ts';
import { Markup, markup } from '../report/markup.ts';
import type { Layout } from './study.ts';

const LOOK_STEP_DEG = 15;
const AZIMUTH_STEP_DEG = 2;
/** A gain is stored as a byte: its height above the centre of the plot. */
const RANGE_DB = 30;
const UNITS_PER_DB = 5;
const RIM = RANGE_DB * UNITS_PER_DB;

const round = (stepDeg: number) => Array.from({ length: 360 / stepDeg }, (_, step) => step * stepDeg);

const SCRIPT = `{
const form = document.getElementById('explorer');
const { layout, beam, frequency, look, hertz, degrees } = form.elements;
const frequencies = JSON.parse(form.dataset.frequencies);
const [looks, points] = [${360 / LOOK_STEP_DEG}, ${360 / AZIMUTH_STEP_DEG}];
form.oninput = () => {
  const { colour, gains } = layout.selectedOptions[0].dataset;
  const row = (frequency.valueAsNumber * beam.length + beam.selectedIndex) * looks + look.valueAsNumber / ${LOOK_STEP_DEG};
  const radii = Uint8Array.fromBase64(gains).subarray(row * points, (row + 1) * points);
  const at = (radius, step) => [Math.cos, Math.sin].map((part) => radius * part((2 * Math.PI * step) / points));
  const [outline, arrow] = ['polygon', '.look'].map((selector) => form.querySelector(selector));
  outline.setAttribute('points', Array.from(radii, at).join(' '));
  outline.setAttribute('color', colour);
  arrow.setAttribute('transform', 'rotate(' + look.value + ')');
  hertz.value = frequencies[frequency.value] + ' Hz';
  degrees.value = look.value + '°';
};
form.oninput();
}`;

/** A polar plot of any layout's beam, for a frequency and a look that the reader chooses. */
export function patternExplorer(layouts: Layout[]): Markup {
  const { frequencies, look } = layouts[0].measures;
  const options = layouts.map(
    (layout, index) =>
      markup`<option data-colour="${seriesColour(index)}" data-gains="${gainsOf(layout).toBase64()}">${layout.array.name}</option>`,
  );
  const firstLook = (LOOK_STEP_DEG * Math.round(look.azimuthDeg / LOOK_STEP_DEG)) % 360;
  return markup`<form id="explorer" class="row" data-frequencies="${JSON.stringify(frequencies.map(Math.round))}">
<div style="display: grid; gap: 0.8rem; align-content: center; max-width: 100%">
<label>Layout <select name="layout" style="max-width: 16rem">${options}</select></label>
<label>Beam <select name="beam">${FIXED_BEAMFORMERS.map((name) => markup`<option ${name === 'superdirective' && 'selected'}>${name}</option>`)}</select></label>
<label>Frequency <input name="frequency" type="range" max="${frequencies.length - 1}" value="${frequencies.length >> 1}"> <output name="hertz" style="display: inline-block; width: 5em"></output></label>
<label>Look <input name="look" type="range" max="${360 - LOOK_STEP_DEG}" step="${LOOK_STEP_DEG}" value="${firstLook}"> <output name="degrees"></output></label>
</div>${polarGrid()}</form>
<script>${new Markup(SCRIPT)}</script>`;
}

/** By frequency, beam, look and azimuth. */
function gainsOf({ array, measures: { frequencies, look } }: Layout): Uint8Array {
  const microphones = transducersOf(array);
  const gains = frequencies.flatMap((hz) => {
    const beams = new FixedBeams(microphones, hz);
    const towards = (azimuthDeg: number) => beams.steering({ ...look, azimuthDeg });
    const [looks, waves] = [round(LOOK_STEP_DEG).map(towards), round(AZIMUTH_STEP_DEG).map(towards)];
    return FIXED_BEAMFORMERS.flatMap((beamformer) =>
      looks.flatMap((steering) => {
        const weights = beams.weights(beamformer, steering);
        const wanted = passedPower(weights, steering);
        return waves.map((wave) => RIM + UNITS_PER_DB * powerToDb(passedPower(weights, wave) / wanted));
      }),
    );
  });
  return new Uint8Array(Uint8ClampedArray.from(gains).buffer);
}

function polarGrid(): Markup {
  const ringsDb = [0, 10, 20];
  const label = (angleDeg: number) => {
    const [x, y] = [Math.cos, Math.sin].map((part) => Math.round((RIM + 20) * part((angleDeg * Math.PI) / 180)));
    return markup`<text x="${x}" y="${4 - y}">${angleDeg}°</text>`;
  };
  return markup`<svg viewBox="-195 -195 390 390" width="390" style="max-width: 100%" role="img" aria-label="The chosen beam's gain round the array" font-size="12" text-anchor="middle">
<g transform="scale(1 -1)" fill="none" stroke="#bbb">${ringsDb.map((lossDb) => markup`<circle r="${RIM - UNITS_PER_DB * lossDb}"/>`)}
${round(30).map((angleDeg) => markup`<path d="M0 0H${RIM}" transform="rotate(${angleDeg})"/>`)}
<polygon stroke="currentColor" stroke-width="2" fill="currentColor" fill-opacity="0.15"/>
<path class="look" d="M0 0H${RIM}" stroke="#111" stroke-dasharray="4 3"/></g>
${round(30).map(label)}${ringsDb.map((lossDb) => markup`<text x="-24" y="${RIM - UNITS_PER_DB * lossDb - 6}" fill="#555" font-size="10">${lossDb ? `−${lossDb}` : 0} dB</text>`)}</svg>`;
}
