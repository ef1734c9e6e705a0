import manifest from '../../package.json' with { type: 'json' };
import { warnings } from '../messages.ts';
import type { Figure } from './figure.ts';
import { Markup, markup } from './markup.ts';

/** What a report holds, besides the version and the warnings so far. All its strings are shown as text. */
export interface Report {
  title: string;
  sections: Section[];
  /** Those that are undefined are left out. */
  settings?: object;
}

export interface Section {
  heading?: string;
  text?: string;
  /** The first row is the header, and the first cell of each row names it. A row with only a name is a subheading. */
  table?: readonly (readonly string[])[];
  figures?: CaptionedFigure[];
  content?: Markup;
}

export interface CaptionedFigure extends Figure {
  /** One sentence on how to read it. */
  caption?: string;
}

const STYLE = `
body { font: 15px/1.5 Helvetica, Arial, sans-serif; color: #111; background: white; max-width: 960px; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.6rem; margin-bottom: 0.4rem } h2 { font-size: 1.15rem; margin: 2rem 0 0.4rem }
h1, h2, p, li, dd, tbody th { overflow-wrap: anywhere } td { white-space: nowrap }
.table { overflow-x: auto }
table { border-collapse: collapse; border-block: 1.5px solid; margin: 1rem 0; font-variant-numeric: tabular-nums }
thead { border-bottom: 1px solid } th, td { padding: 0.25rem 0.6rem; vertical-align: bottom; text-align: right }
th:first-child { text-align: left; min-width: 8em } tbody tr:has(td:not(:empty)) th { font-weight: normal }
dl { display: grid; grid-template-columns: fit-content(45%) 1fr; gap: 0.1rem 1rem } dt { color: #555 } dd { margin: 0 }
.warnings { background: #fff6e0; border-left: 4px solid #e69f00; padding: 0.5rem 0.8rem 0.5rem 1.8rem }
.row { display: flex; flex-wrap: wrap; gap: 0.8rem 20px; margin: 1rem 0 }
figure { margin: 0; max-width: 100%; position: relative; break-inside: avoid }
figure > svg { display: block; max-width: 100%; height: auto }
figcaption { font-size: 13px; color: #555; contain: inline-size }
.save { position: absolute; right: 0; top: 0; font-size: 11px; color: #555; background: white; border: 1px solid #ccc; border-radius: 3px; cursor: pointer }
@media print { .save { display: none } }`;

const SAVE_SCRIPT = `
for (const button of document.querySelectorAll('.save')) button.onclick = () => {
  const svg = button.previousElementSibling;
  const file = new Blob([new XMLSerializer().serializeToString(svg)], { type: 'image/svg+xml' });
  const download = svg.getAttribute('aria-label') + '.svg';
  Object.assign(document.createElement('a'), { href: URL.createObjectURL(file), download }).click();
};`;

/** The report as one HTML page or, for a path that ends in `.svg`, its first figure alone. */
export function renderReport({ title, sections, settings = {} }: Report, path = ''): string {
  const figure = sections.flatMap((section) => section.figures ?? [])[0];
  if (/\.svg$/i.test(path)) return `${figure.svg.source}\n`;
  return markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>${new Markup(STYLE)}</style>
<h1>${title}</h1>
${warnings.size > 0 && markup`<ul class="warnings" aria-label="Warnings">${[...warnings].map((text) => markup`<li>${text}</li>`)}</ul>`}
${sections.map(renderSection)}
<footer>
<h2>Settings</h2>
<dl>${Object.entries({ version: `Rahmonic ${manifest.version}`, ...settings, warnings: warnings.size || 'none' }).map(renderSetting)}</dl>
</footer>
<script>${new Markup(SAVE_SCRIPT)}</script>
</html>
`.source;
}

function renderSection({ heading, text, table, figures, content }: Section): Markup {
  return markup`<section>
${heading && markup`<h2>${heading}</h2>`}
${text && markup`<p>${text}</p>`}
${table && renderTable(table)}
${figures && markup`<div class="row">${figures.map(renderFigure)}</div>`}
${content}
</section>`;
}

function renderTable([header, ...rows]: NonNullable<Section['table']>): Markup {
  const renderRow = ([name, ...cells]: readonly string[]) =>
    markup`<tr><th scope="row">${name}</th>${cells.map((cell) => markup`<td>${cell}</td>`)}</tr>`;
  return markup`<div class="table"><table><thead><tr>${header.map((cell) => markup`<th>${cell}</th>`)}</tr></thead>
<tbody>${rows.map(renderRow)}</tbody></table></div>`;
}

function renderFigure({ svg, caption }: CaptionedFigure): Markup {
  return markup`<figure>${svg}<button class="save" title="Save this figure as SVG">SVG</button>
${caption && markup`<figcaption>${caption}</figcaption>`}</figure>`;
}

/** A track or an array that was given is not written out. */
function renderSetting([name, value]: [string, unknown]): Markup | false {
  const isWhole = typeof value === 'object' && value !== null && !Array.isArray(value);
  const text = isWhole ? ('name' in value && value.name) || 'given' : [value].flat().join(', ');
  return value !== undefined && markup`<dt>${name}</dt><dd>${String(text)}</dd>`;
}
