import type WaveSurfer from 'wavesurfer.js';
import type { Stretch } from './data.ts';
import type { Lane } from './lanes.ts';

const TITLE_HEIGHT = 18;
/** Firefox lays out nothing wider than about 17 million pixels. */
const MAX_WIDTH = 16e6;
const MAX_PIXELS_PER_SECOND = 8000;

/**
 * The lanes, on a canvas inside wavesurfer's scrolling area, so that its cursor and its selection span them. The canvas
 * stays in sight, and shows what has been scrolled to.
 */
export class Board {
  private readonly surfer: WaveSurfer;
  private readonly duration: number;
  private readonly rows: { lane: Lane; top: number }[] = [];
  private readonly height: number = 0;
  private readonly canvas = document.createElement('canvas');
  private readonly images = new Map<string, HTMLImageElement>();
  private isDue = false;

  constructor(surfer: WaveSurfer, duration: number, lanes: Lane[]) {
    this.surfer = surfer;
    this.duration = duration;
    for (const lane of lanes) {
      const top = this.height + (lane.title === undefined ? 0 : TITLE_HEIGHT);
      this.rows.push({ lane, top });
      this.height = top + lane.height;
    }
    Object.assign(this.canvas.style, {
      position: 'sticky',
      left: '0',
      height: `${this.height}px`,
      imageRendering: 'auto',
    });
    surfer.getWrapper().append(this.canvas);
    surfer.on('scroll', this.redraw);
    surfer.on('redraw', this.redraw);
  }

  get pixelsPerSecond(): number {
    return this.surfer.getWrapper().clientWidth / this.duration;
  }

  /** What is in sight. */
  get view(): Stretch {
    const start = this.surfer.getScroll() / this.pixelsPerSecond;
    return { start, end: start + this.surfer.getWidth() / this.pixelsPerSecond };
  }

  /** Zooms so that this many seconds are in sight, with `time` at a share of the width. */
  show(seconds: number, time: number, share = 0.5): void {
    const wanted = seconds < this.duration ? this.surfer.getWidth() / seconds : 0;
    this.surfer.zoom(Math.min(wanted, MAX_PIXELS_PER_SECOND, MAX_WIDTH / this.duration));
    this.surfer.setScroll(time * this.pixelsPerSecond - share * this.surfer.getWidth());
  }

  /** What lies under the pointer. `y` counts from the lane's top. */
  locate({ clientX, clientY }: MouseEvent): { time: number; lane?: Lane; y: number } {
    const box = this.canvas.getBoundingClientRect();
    const y = clientY - box.top;
    const row = this.rows.find(({ lane, top }) => y >= top && y < top + lane.height);
    const time = this.view.start + (clientX - box.left) / this.pixelsPerSecond;
    return { time: Math.max(0, Math.min(this.duration, time)), lane: row?.lane, y: y - (row?.top ?? 0) };
  }

  private readonly redraw = (): void => {
    if (!this.isDue) requestAnimationFrame(() => this.draw());
    this.isDue = true;
  };

  private draw(): void {
    this.isDue = false;
    const { canvas, view, pixelsPerSecond, imageOf } = this;
    const width = this.surfer.getWidth();
    canvas.style.width = `${width}px`;
    [canvas.width, canvas.height] = [width * devicePixelRatio, this.height * devicePixelRatio];
    const context = canvas.getContext('2d') as CanvasRenderingContext2D;
    context.scale(devicePixelRatio, devicePixelRatio);
    const font = '12px Helvetica, Arial, sans-serif';
    Object.assign(context, { font, fillStyle: '#111', textBaseline: 'middle', lineCap: 'round', lineJoin: 'round' });
    context.imageSmoothingQuality = 'high';
    const xOf = (time: number) => (time - view.start) * pixelsPerSecond;
    for (const { lane, top } of this.rows) {
      context.font = `bold ${font}`;
      context.fillText(lane.title ?? '', 3, top - TITLE_HEIGHT / 2 + 1);
      context.font = font;
      context.save();
      context.translate(0, top);
      context.beginPath();
      context.rect(0, 0, width, lane.height);
      context.clip();
      lane.draw({ ...view, context, width, xOf, imageOf });
      context.restore();
    }
  }

  private readonly imageOf = (src: string): HTMLImageElement | undefined => {
    const image = this.images.get(src) ?? Object.assign(new Image(), { onload: this.redraw, src });
    this.images.set(src, image);
    return image.complete && image.naturalWidth > 0 ? image : undefined;
  };
}
