import {
  doubtAt,
  isJoined,
  MAX_TILES_IN_VIEW,
  type Picture,
  type Stretch,
  type Tier,
  type Track,
  type ViewerData,
  type ViewerSound,
} from './data.ts';
import { firstWhere } from './search.ts';

/** What is in sight, and the canvas that shows it, with its origin at a lane's top left. */
export interface View extends Stretch {
  context: CanvasRenderingContext2D;
  width: number;
  xOf(time: number): number;
  /** Nothing until it has loaded. */
  imageOf(url: string): HTMLImageElement | undefined;
}

/** One row of the viewer. */
export interface Lane {
  title?: string;
  height: number;
  tier?: Tier;
  /** For a lane with a frequency axis. */
  hertzAt?(y: number): number;
  draw(view: View): void;
}

const HEIGHTS = { ruler: 20, tier: 26, pitch: 140, doubt: 18 };
/** More frames than this in a pixel are thinned. */
const FRAMES_PER_PIXEL = 8;

export function lanesOf(data: ViewerData): Lane[] {
  const tracked = data.sounds.filter(({ track }) => track.time.length > 0);
  const height = Math.max(110, Math.min(230, 300 / data.sounds.length));
  return [
    rulerLane(data.startSeconds),
    ...data.tiers.map((tier) => tierLane(tier, data.sounds.find(({ name }) => name === tier.name)?.colour)),
    ...data.sounds.map((sound) => spectrogramLane(sound, logAxis(data.lowestHz, data.highestHz, height))),
    ...(tracked.length > 0 ? [pitchLane(tracked, data.reference)] : []),
  ];
}

/** wavesurfer's timeline makes an element for every tick of the recording, which is too slow for an hour. */
function rulerLane(startSeconds: number): Lane {
  return {
    height: HEIGHTS.ruler,
    draw({ context, start, end, width, xOf }) {
      const step = roundStep(((end - start) * 70) / width);
      for (let tick = Math.ceil((startSeconds + start) / step); tick * step <= startSeconds + end; tick++) {
        const x = Math.round(xOf(tick * step - startSeconds));
        context.fillRect(x, 0, 1, HEIGHTS.ruler);
        context.fillText(`${Number((tick * step).toFixed(3))} s`, x + 4, HEIGHTS.ruler / 2);
      }
    },
  };
}

function tierLane(tier: Tier, colour = '#777777'): Lane {
  const height = HEIGHTS.tier;
  return {
    title: tier.name,
    height,
    tier,
    draw({ context, start, end, width, xOf }) {
      const shown = tier.intervals.filter((interval) => interval.end >= start && interval.start <= end);
      context.fillStyle = `${colour}55`;
      for (const interval of shown) {
        const length = xOf(interval.end) - xOf(interval.start);
        context.fillRect(xOf(interval.start), 0, length > 3 ? length - 1 : length || 2, height);
      }
      context.fillStyle = '#111';
      shown.forEach(({ start, end, label }, place) => {
        const left = Math.max(0, xOf(start));
        const room = Math.min(width, xOf(end > start ? end : (shown[place + 1]?.start ?? Infinity))) - left;
        const needed = room > 8 ? context.measureText(label).width : Infinity;
        // A label is narrowed a little to fit. The read-out has the others.
        if (room - 2 < 0.7 * needed) return;
        context.fillText(label, left + (end > start ? Math.max(1, (room - needed) / 2) : 4), height / 2, room - 2);
      });
    },
  };
}

function spectrogramLane({ name, overview, tiles, track }: ViewerSound, axis: Axis): Lane {
  return {
    title: name,
    height: axis.height,
    hertzAt: axis.hertzAt,
    draw(view) {
      const { context, start, end, width } = view;
      context.fillStyle = 'black';
      context.fillRect(0, 0, width, axis.height);
      const shown = tiles.filter((tile) => tile.end > start && tile.start < end);
      const isWide = overview && shown.length > MAX_TILES_IN_VIEW;
      for (const picture of isWide ? [overview] : shown) drawPicture(view, picture, axis.height);
      // In so wide a view the track would only hide the picture.
      if (shown.length <= 4)
        strokeTrack(view, track, axis, [
          ['#002b36c0', 3.2],
          ['#19e6ff', 1.6],
        ]);
      const ticks = [100, 200, 500, 1000, 2000, 5000, 10_000, 20_000, 50_000];
      labelAxis(view, axis, ticks, 'white', 'black');
    },
  };
}

function pitchLane(sounds: ViewerSound[], reference?: Track): Lane {
  const tracks = [...sounds.map(({ track }) => track), ...(reference ? [reference] : [])];
  const pitches = tracks.flatMap(({ f0 }) => f0.filter(Boolean));
  const lowest = pitches.reduce((a, b) => Math.min(a, b), pitches[0] ?? 60);
  const highest = pitches.reduce((a, b) => Math.max(a, b), pitches[0] ?? 600);
  const axis = logAxis(lowest / 1.1, highest * 1.1, HEIGHTS.pitch);
  const step = roundStep((highest * 1.1 - lowest / 1.1) / 12);
  const ticks = Array.from({ length: 14 }, (_, tick) => step * (Math.floor(lowest / step) + tick));
  const height = HEIGHTS.pitch + HEIGHTS.doubt;
  return {
    title: pitches.length > 0 ? 'Pitch' : 'Pitch: no frame is voiced',
    height,
    draw(view) {
      const { context, width, xOf } = view;
      context.fillStyle = '#e8e8e8';
      for (const hertz of spaced(axis, ticks)) context.fillRect(0, Math.round(axis.yOf(hertz)), width, 1);
      if (reference) strokeTrack(view, reference, axis, [['#c4c4c4', 5]]);
      context.fillStyle = '#e69f00';
      for (const { track, colour } of sounds) {
        for (const frame of framesIn(view, track)) {
          const [x, bar] = [xOf(track.time[frame]), doubtAt(track, frame) * HEIGHTS.doubt];
          const breadth = Math.max(1, x - xOf(track.time[frame - 1] ?? track.time[frame]));
          context.fillRect(x - breadth / 2, height - bar, breadth, bar);
        }
        strokeTrack(view, track, axis, [[colour, 1.8]]);
      }
      labelAxis(view, axis, ticks, '#111', 'white');
    },
  };
}

interface Axis {
  height: number;
  yOf(hertz: number): number;
  hertzAt(y: number): number;
}

function logAxis(lowest: number, highest: number, height: number): Axis {
  return {
    height,
    yOf: (hertz) => (height * Math.log(highest / hertz)) / Math.log(highest / lowest),
    hertzAt: (y) => highest * (lowest / highest) ** (y / height),
  };
}

/** Those of some rising ticks that have room for a label. */
function spaced({ height, yOf }: Axis, ticks: number[]): number[] {
  let below = height + 10;
  return ticks.filter((hertz) => {
    if (yOf(hertz) < 6 || yOf(hertz) > below - 16) return false;
    below = yOf(hertz);
    return true;
  });
}

function labelAxis({ context }: View, axis: Axis, ticks: number[], colour: string, outline: string): void {
  Object.assign(context, {
    fillStyle: colour,
    strokeStyle: outline,
    lineWidth: 3,
    font: '11px Helvetica, Arial, sans-serif',
  });
  for (const hertz of spaced(axis, ticks)) {
    const text = hertz < 1000 ? `${hertz} Hz` : `${hertz / 1000} kHz`;
    context.strokeText(text, 3, axis.yOf(hertz));
    context.fillText(text, 3, axis.yOf(hertz));
  }
}

function drawPicture({ context, xOf, imageOf }: View, { start, end, url }: Picture, height: number): void {
  const image = imageOf(url);
  const left = Math.floor(xOf(start));
  if (image) context.drawImage(image, left, 0, Math.ceil(xOf(end)) - left, height);
}

function strokeTrack(view: View, track: Track, { yOf }: Axis, pens: [colour: string, width: number][]): void {
  const path = new Path2D();
  let last = -2;
  for (const frame of framesIn(view, track)) {
    if (!(track.f0[frame] > 0)) continue;
    const [x, y] = [view.xOf(track.time[frame]), yOf(track.f0[frame])];
    if (frame !== last + 1 || !isJoined(track, frame)) path.moveTo(x - 0.1, y);
    path.lineTo(x, y);
    last = frame;
  }
  for (const [strokeStyle, lineWidth] of pens) Object.assign(view.context, { strokeStyle, lineWidth }).stroke(path);
}

function* framesIn({ start, end, width }: View, { time }: Track): Generator<number> {
  const first = Math.max(0, firstWhere(time, (at) => at >= start) - 1);
  const last = Math.min(
    time.length - 1,
    firstWhere(time, (at) => at > end),
  );
  const stride = Math.ceil((last - first + 1) / (FRAMES_PER_PIXEL * width));
  for (let frame = first - (first % stride); frame <= last; frame += stride) yield frame;
}

/** The next of 1, 2 and 5 times a power of ten. */
function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}
