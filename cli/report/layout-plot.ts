import * as Plot from '@observablehq/plot';
import { type Direction, type MicrophoneArray, toDegrees, unitVector } from '../../arrays/index.ts';
import { drawFigure, type Figure, HALF_WIDTH, MARGIN, SERIES_COLOURS } from './figure.ts';

const AXIS_NAMES = ['x', 'y', 'z'];
const WIDTH = HALF_WIDTH - MARGIN.left - MARGIN.right;
const HEIGHT = 260;

/** The microphones to scale, each with its channel number, and an arrow towards the talker if one is given. */
export function plotLayout(array: MicrophoneArray, talker?: Direction, colour = SERIES_COLOURS[0]): Figure {
  const extents = AXIS_NAMES.map((_, axis) => {
    const millimetres = array.microphones.map((position) => 1000 * position[axis]);
    const [low, high] = [Math.min(...millimetres), Math.max(...millimetres)];
    return { axis, millimetres, centre: (low + high) / 2, span: high - low };
  });
  // An upright array is seen from the side: the axis along which it is thinnest is left out.
  const hidden = extents.reduce((thinnest, extent) => (extent.span <= thinnest.span ? extent : thinnest));
  const [across, up] = extents.filter((extent) => extent !== hidden);
  const millimetresPerPixel = 1.3 * Math.max(across.span / WIDTH, up.span / HEIGHT) || 0.1;
  const scale = ({ axis, centre }: typeof across, pixels: number) => ({
    label: `${AXIS_NAMES[axis]} (mm)`,
    domain: [-0.5, 0.5].map((side) => centre + side * pixels * millimetresPerPixel),
    ticks: pixels / 60,
    grid: true,
  });

  const spots = Object.values(channelsBySpot(array, across.millimetres, up.millimetres));
  const isCrowded = spots.length > 32;
  const marks: Plot.Markish[] = [
    Plot.dot(spots, { x: 'x', y: 'y', r: isCrowded ? 2.5 : 4.5, fill: colour }),
    Plot.text(spots, { x: 'x', y: 'y', text: 'label', dy: isCrowded ? -8 : -13, fontSize: isCrowded ? 8 : 12 }),
  ];
  const towards = talker && [across, up].map(({ axis }) => unitVector(talker)[axis]);
  if (towards && Math.hypot(...towards) > 0.5) {
    // In a corner, like a map's compass, the arrow hides no microphone.
    const corner = { frameAnchor: 'top-right', dx: -40 } as const;
    const rotate = toDegrees(Math.atan2(towards[0], towards[1]));
    marks.push(
      Plot.vector([0], { ...corner, dy: 28, length: 36, rotate, stroke: 'currentColor' }),
      Plot.text(['to talker'], { ...corner, dy: 52, textAnchor: 'middle' }),
    );
  }
  return drawFigure({
    title: array.name ?? 'Microphones',
    caption: 'The microphones to scale, each with its channel number.',
    width: HALF_WIDTH,
    height: HEIGHT,
    x: scale(across, WIDTH),
    y: scale(up, HEIGHT),
    marks,
  });
}

/** Microphones that lie behind one another share a label. */
function channelsBySpot(array: MicrophoneArray, xs: number[], ys: number[]) {
  const spots: Record<string, { x: number; y: number; label: string }> = {};
  xs.forEach((x, microphone) => {
    const key = [x, ys[microphone]].map((millimetres) => Math.round(10 * millimetres)).join();
    const channel = array.channels?.[microphone] ?? microphone;
    spots[key] = { x, y: ys[microphone], label: spots[key] ? `${spots[key].label}, ${channel}` : `${channel}` };
  });
  return spots;
}
