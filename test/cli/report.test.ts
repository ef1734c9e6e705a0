import { readdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { decode } from 'fast-png';
import { parseHTML } from 'linkedom';
import { describe, expect, it } from 'vitest';
import { presetArray, ringArray } from '../../arrays/index.ts';
import { leastCertain } from '../../cli/report/doubts.ts';
import { plotLayout, plotOverFrequency, RecordingReport, renderReport } from '../../cli/report/index.ts';
import { Random } from '../../src/dsp/random.ts';
import { Enhancer } from '../../src/pipeline/enhance.ts';
import { scratchFolder } from '../support/files.ts';

const RATE = 8000;
const tone = (hz, seconds) =>
  new Float32Array(seconds * RATE).map((_, index) => Math.sin((2 * Math.PI * hz * index) / RATE));
const parse = (html) => parseHTML(html).document;
const texts = (document, selector) => [...document.querySelectorAll(selector)].map((node) => node.textContent);
const bytesOf = (url) => Buffer.from(url.split(',')[1], 'base64');

async function reportOf(name, samples, frames = samples.length / 80) {
  const path = scratchFolder()(name);
  const report = new RecordingReport({ path, title: 'take', sampleRate: RATE });
  report.addInput(samples);
  for (let frame = 0; frame < frames; frame++) report.addFrame({ time: frame / 100, f0: 200, confidence: 1 });
  await report.save();
  return { path, text: readFileSync(path, 'utf8') };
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
    expect(texts(document, 'h1, section h2, p, th, td')).toEqual(Array(6).fill(shown));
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

  it('draws a tone at its height on the frequency axis, under its track', async () => {
    const document = parse((await reportOf('figure.SVG', tone(200, 1))).text);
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

  it("draws the enhancer's track of a held note as one line", async () => {
    const path = scratchFolder()('figure.svg');
    const report = new RecordingReport({ path, title: 'take', sampleRate: RATE });
    const enhancer = new Enhancer({ sampleRate: RATE, channelCount: 1, live: false });
    report.addInput(tone(200, 1));
    enhancer.push([tone(200, 1)], () => {}, report.addFrame);
    enhancer.flush(() => {}, report.addFrame);
    await report.save();
    const line = parse(readFileSync(path, 'utf8')).querySelector('[aria-label=line] path').getAttribute('d');
    expect(line.match(/M/g)).toHaveLength(1);
    expect(line.match(/L/g).length).toBeGreaterThan(15);
  });

  it('holds all of a short recording, and leaves no other file', async () => {
    const { path, text } = await reportOf('take.html', new Random(1).noise(20 * RATE, 1e-4));
    const [{ url, tiles }] = JSON.parse(parse(text).querySelector('#data').textContent).sounds;
    const samples = new Int16Array(Uint8Array.from(bytesOf(url)).buffer, 44);
    expect(samples).toHaveLength(20 * RATE);
    expect(samples.reduce((peak, sample) => Math.max(peak, Math.abs(sample)), 0) / 2 ** 15).toBeCloseTo(0.8);
    expect(tiles.at(-1).end).toBeCloseTo(20, 1);
    expect(readdirSync(dirname(path))).toEqual(['take.html']);
  });

  it('ranks the stretches by how uncertain they are, voiced or not', () => {
    const time = Array.from({ length: 500 }, (_, frame) => frame / 100);
    const f0 = time.map((at) => (at < 3 ? 100 : 0));
    const confidence = time.map((at) => (at >= 1 && at < 1.25 ? 0.7 : at >= 4 && at < 4.25 ? 0.45 : Number(at < 3)));
    expect(leastCertain([{ time, f0, confidence }]).map(({ start }) => start)).toEqual([4, 1]);
  });

  it.each([
    ['no samples', 0, 0],
    ['silence', 1, 0],
    ['samples that are not numbers', 1, Number.NaN],
  ])('is drawn for %s', async (_, seconds, value) => {
    const { text } = await reportOf('take.html', new Float32Array(seconds * RATE).fill(value));
    const figure = parse(text).querySelector('figure > svg').outerHTML;
    expect(figure.replace(/base64,[^"]*/g, '')).not.toMatch(/NaN|Infinity/);
    expect(figure).toContain('Frequency (Hz)');
  });
});
