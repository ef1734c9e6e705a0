import type { Figure } from './figure.ts';
import { dataUrl, Markup, markup } from './markup.ts';

/** What a report holds. All its strings are shown as text. */
export interface Report {
  title: string;
  sections: Section[];
}

export interface Section {
  heading?: string;
  text?: string;
  /** The first row is the header, and the first cell of each row names it. A row with only a name is a subheading. */
  table?: readonly (readonly string[])[];
  players?: Player[];
  figures?: Figure[];
}

export interface Player {
  label: string;
  wav: Uint8Array;
}

const STYLE = `
body { font: 15px/1.5 Helvetica, Arial, sans-serif; color: #111; background: white; max-width: 960px; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.6rem; margin-bottom: 0.4rem } h2 { font-size: 1.15rem; margin: 2rem 0 0.4rem }
h1, h2, p, tbody th { overflow-wrap: anywhere } td { white-space: nowrap }
.table { overflow-x: auto }
table { border-collapse: collapse; border-block: 1.5px solid; margin: 1rem 0; font-variant-numeric: tabular-nums }
thead { border-bottom: 1px solid } th, td { padding: 0.25rem 0.6rem; vertical-align: bottom; text-align: right }
th:first-child { text-align: left; min-width: 8em } tbody tr:has(td:not(:empty)) th { font-weight: normal }
.row { display: flex; flex-wrap: wrap; gap: 0.8rem 20px; margin: 1rem 0 }
figure { margin: 0; max-width: 100%; position: relative; break-inside: avoid }
figure > svg { display: block; max-width: 100%; height: auto } audio { display: block; width: 470px; max-width: 100% }
button { position: absolute; right: 0; top: 4px; font-size: 11px; color: #555; background: white; border: 1px solid #ccc; border-radius: 3px; cursor: pointer }
@media print { button, .players { display: none } }`;

/** Saves a figure, and lets one player take over where the other stands. */
const SCRIPT = `
for (const button of document.querySelectorAll('button')) button.onclick = () => {
  const svg = button.previousElementSibling;
  const file = new Blob([new XMLSerializer().serializeToString(svg)], { type: 'image/svg+xml' });
  const download = svg.getAttribute('aria-label') + '.svg';
  Object.assign(document.createElement('a'), { href: URL.createObjectURL(file), download }).click();
};
const players = [...document.querySelectorAll('audio')];
for (const player of players) player.onplay = () => {
  for (const other of players.filter((other) => other !== player && !other.paused)) {
    player.currentTime = other.currentTime;
    other.pause();
  }
};`;

/** The report as one HTML page that needs no other file or, for a path that ends in `.svg`, its first figure alone. */
export function renderReport({ title, sections }: Report, path = ''): string {
  const figure = sections.flatMap((section) => section.figures ?? [])[0];
  if (/\.svg$/i.test(path)) return `${figure.svg.source}\n`;
  return markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>${new Markup(STYLE)}</style>
<h1>${title}</h1>
${sections.map(renderSection)}
<script>${new Markup(SCRIPT)}</script>
</html>
`.source;
}

function renderSection({ heading, text, table, players, figures }: Section): Markup {
  return markup`<section>
${heading && markup`<h2>${heading}</h2>`}
${text && markup`<p>${text}</p>`}
${table && renderTable(table)}
${players && markup`<div class="row players">${players.map(renderPlayer)}</div>`}
${figures && markup`<div class="row">${figures.map(renderFigure)}</div>`}
</section>`;
}

function renderTable([header, ...rows]: NonNullable<Section['table']>): Markup {
  const renderRow = ([name, ...cells]: readonly string[]) =>
    markup`<tr><th scope="row">${name}</th>${cells.map((cell) => markup`<td>${cell}</td>`)}</tr>`;
  return markup`<div class="table"><table><thead><tr>${header.map((cell) => markup`<th>${cell}</th>`)}</tr></thead>
<tbody>${rows.map(renderRow)}</tbody></table></div>`;
}

function renderPlayer({ label, wav }: Player): Markup {
  return markup`<figure><figcaption>${label}</figcaption><audio controls src="${dataUrl('audio/wav', wav)}"></audio></figure>`;
}

function renderFigure({ svg }: Figure): Markup {
  return markup`<figure>${svg}<button title="Save this figure as SVG">SVG</button></figure>`;
}
