import { decode } from 'fast-png';
import { parseHTML } from 'linkedom';
import { describe, expect, it } from 'vitest';
import { presetArray, ringArray } from '../../arrays/index.ts';
import { plotLayout, plotOverFrequency, RecordingReport, renderReport } from '../../cli/report/index.ts';
import { Random } from '../../src/dsp/random.ts';
import { Enhancer } from '../../src/pipeline/enhance.ts';

const RATE = 8000;
const tone = (hz, seconds) =>
  new Float32Array(seconds * RATE).map((_, index) => Math.sin((2 * Math.PI * hz * index) / RATE));
const parse = (html) => parseHTML(html).document;
const texts = (document, selector) => [...document.querySelectorAll(selector)].map((node) => node.textContent);
const bytesOf = (url) => Buffer.from(url.split(',')[1], 'base64');

function reportOf(seconds, second) {
  const report = new RecordingReport({ title: 'take', sampleRate: RATE });
  for (let count = 0; count < seconds; count++) report.addInput(second(count));
  for (let frame = 0; frame < 100 * seconds; frame++) report.addFrame({ time: frame / 100, f0: 200 });
  return report.build();
}

describe('a report', () => {
  it('shows names as text wherever they appear', () => {
    const name = '</title><b x="1">&amp;\u0007';
    const shown = '</title><b x="1">&amp; ';
    const figures = [
      plotLayout({ ...ringArray({ count: 4, radius: 0.05 }), name }),
      plotOverFrequency({ title: name, label: 'dB', frequencies: [100, 200], curves: [{ name, values: [0, 1] }] }),
    ];
    const sections = [{ heading: name, text: name, table: [[name], [name, name]], figures }];
    const document = parse(renderReport({ title: name, sections }));
    expect(document.querySelector('b')).toBeNull();
    expect(texts(document, 'h1, h2, p, th, td')).toEqual(Array(6).fill(shown));
    expect(texts(document, 'svg text').filter((text) => text === shown)).toHaveLength(3);
  });

  it("labels a device's microphones with their channels", () => {
    const labels = texts(parse(plotLayout(presetArray('respeaker-usb')).svg.source), '[aria-label=text] text');
    expect(labels).toEqual(['1', '2', '3', '4']);
  });

  it('draws a lone microphone, and a curve without values', () => {
    const curves = [{ name: 'side lobes', values: [-Infinity, Number.NaN] }];
    const empty = plotOverFrequency({ title: 'none', label: 'dB', frequencies: [100, 200], curves });
    for (const { svg } of [plotLayout({ microphones: [[0, 0, 0]] }), empty])
      expect(svg.source).not.toMatch(/NaN|Infinity/);
  });

  it('draws a tone at its height on the frequency axis, under its track', () => {
    const document = parse(
      renderReport(
        reportOf(1, () => tone(200, 1)),
        'figure.SVG',
      ),
    );
    const image = document.querySelector('image');
    const { width, height, data } = decode(bytesOf(image.getAttribute('xlink:href')));
    const column = Array.from({ length: height }, (_, row) => data[row * width + (width >> 1)]);
    const brightest = Math.max(...column);
    const row = (column.indexOf(brightest) + column.lastIndexOf(brightest) + 1) / 2;
    const toneY = Number(image.getAttribute('y')) + (row / height) * Number(image.getAttribute('height'));
    const trackY = Number(
      document
        .querySelector('[aria-label=line] path')
        .getAttribute('d')
        .match(/,([\d.]+)/)[1],
    );
    expect(Math.abs(toneY - trackY)).toBeLessThan(1.5);
  });

  it("draws the enhancer's track of a held note as one line", () => {
    const report = new RecordingReport({ title: 'take', sampleRate: RATE });
    const enhancer = new Enhancer({ sampleRate: RATE, channelCount: 1, live: false });
    report.addInput(tone(200, 1));
    enhancer.push([tone(200, 1)], () => {}, report.addFrame);
    enhancer.flush(() => {}, report.addFrame);
    const path = parse(renderReport(report.build())).querySelector('[aria-label=line] path').getAttribute('d');
    expect(path.match(/M/g)).toHaveLength(1);
    expect(path.match(/L/g).length).toBeGreaterThan(15);
  });

  it('needs no other file, and stops growing with the recording', () => {
    const random = new Random(1);
    const [short, long] = [62, 250].map((seconds) => renderReport(reportOf(seconds, () => random.noise(RATE))));
    expect(long.length).toBeLessThan(1.2 * short.length);
    expect(long).not.toMatch(/(src|href)="(?!data:)/);
    expect(bytesOf(parse(long).querySelector('audio').getAttribute('src'))).toHaveLength(44 + 2 * 15 * RATE);
  });

  it.each([
    ['no samples', 0, 0],
    ['silence', 1, 0],
    ['samples that are not numbers', 1, Number.NaN],
  ])('is drawn for %s', (_, seconds, value) => {
    const svg = renderReport(
      reportOf(seconds, () => new Float32Array(RATE).fill(value)),
      'figure.svg',
    );
    expect(svg.replace(/base64,[^"]*/g, '')).not.toMatch(/NaN|Infinity/);
    expect(svg).toContain('Frequency (Hz)');
  });
});
