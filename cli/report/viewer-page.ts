import { Markup, markup } from './markup.ts';
import type { ViewerData } from './viewer/data.ts';
import { viewerSource } from './viewer.generated.ts';

const STYLE = `
.tools { display: flex; flex-wrap: wrap; gap: 6px 16px; margin: 8px 0; align-items: center }
.tools > * { display: flex; flex-wrap: wrap; gap: 4px; align-items: center; max-width: 100% }
.tools button, .tools input { font: inherit; font-size: 14px; min-height: 36px; box-sizing: border-box; border: 1px solid #999; border-radius: 4px }
.tools button { min-width: 40px; padding: 0 10px; color: inherit; background: #f4f4f4; cursor: pointer; touch-action: manipulation }
.tools button[aria-pressed=true] { background: #0072b2; color: white }
.tools input { width: 6.5em; padding: 0 6px; font-size: 16px }
#readout { display: block; height: 1.5em; overflow: hidden; font-variant-numeric: tabular-nums }
#stage { border: 1px solid #999 } #stage:focus-visible { outline: 2px solid #0072b2 }
#stage ::part(region) { pointer-events: none !important } #stage ::part(region-handle) { pointer-events: auto; width: 10px !important }
summary { cursor: pointer; margin-top: 0.4rem }
@media (max-width: 700px) { #readout { height: 3em } }
@media print { #viewer { display: none } }`;

const KEYS = [
  ['Space', 'play or stop: the selection, or from the cursor'],
  ['1 to 9', 'play that sound'],
  ['← →', 'move the cursor; with Shift, select'],
  ['Page Up, Page Down, Home, End', 'scroll'],
  ['+ −', 'zoom in and out; also Ctrl with the wheel'],
  ['S, A', 'zoom to the selection, or to all'],
  ['I, Shift+I', 'select the next or the previous interval'],
  ['U, Shift+U', 'select the next or the previous uncertain stretch'],
  ['Escape', 'drop the selection'],
];

/** The viewer's elements, data and script. `folder` holds the sounds and pictures, if the page does not. */
export function renderViewer(data: ViewerData, rangeDb: number, folder?: string): Markup {
  const button = (action: string, text: string, title = text) =>
    markup`<button data-action="${action}" title="${title}" aria-label="${title}">${text}</button>`;
  const stepper = (action: string, noun: string) =>
    markup`<span>${button(`previous${action}`, '‹', `Previous ${noun}`)}${button(`next${action}`, `Next ${noun} ›`, `Next ${noun}`)}</span>`;
  const hasIntervals = data.tiers.some(({ intervals }) => intervals.length > 0);
  const hasPitch = data.sounds.some(({ track }) => track.time.length > 0);
  // Inside a script, only "<" could end the data.
  const json = JSON.stringify(data).replaceAll('<', '\\u003c');
  return markup`<style>${new Markup(STYLE)}</style>
<div id="viewer">
<div class="tools">
<span>${data.sounds.map(({ name }) => markup`<button class="play" aria-pressed="false">▶ ${name}</button>`)}</span>
<span>${button('zoomIn', '+', 'Zoom in')}${button('zoomOut', '−', 'Zoom out')}${button('zoomToSelection', 'Selection', 'Zoom to the selection')}${button('zoomToAll', 'All', 'Zoom to all')}</span>
${hasIntervals && stepper('Interval', 'interval')}${data.doubts.length > 0 && stepper('Doubt', 'uncertain stretch')}
</div>
<output id="readout"></output>
<p id="missing" class="warnings" role="alert" hidden>The sound could not be loaded${folder && `; keep the folder ${folder} beside this page`}.</p>
<figure>
<div id="stage" tabindex="0" role="application" aria-label="The recording. Its keys are listed below."></div>
<div class="tools"><span><label for="from">Selection from</label><input id="from" type="number" step="any">
<label for="to">to</label><input id="to" type="number" step="any">s</span>${button('deselect', 'Clear', 'Clear the selection')}</div>
<figcaption>Drag across a stretch (with a finger, rest first) or click an interval, then play it. The top row is the first sound's level.
In each spectrogram brighter is louder, over ${rangeDb} dB${hasPitch && ', and a right pitch runs along the lowest of the stacked harmonics'}.
${hasPitch && 'Under the pitch, a taller orange bar marks a less certain frame.'}${data.reference && ' The grey line is the true pitch.'}</figcaption>
</figure>
<details><summary>Keys</summary><dl>${KEYS.map(([keys, effect]) => markup`<dt>${keys}</dt><dd>${effect}</dd>`)}</dl></details>
</div>
<script type="application/json" id="data">${new Markup(json)}</script>
<script>${new Markup(viewerSource)}</script>`;
}
