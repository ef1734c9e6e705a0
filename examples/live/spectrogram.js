const LOWEST_HZ = 50;
const HIGHEST_HZ = 8000;
const PIXELS_PER_SECOND = 160;
const AXIS_WIDTH = 64;
const RANGE_DB = 65;
const PALETTE = [
  [0, 0, 4],
  [81, 18, 124],
  [183, 55, 121],
  [252, 137, 97],
  [252, 253, 191],
];

/** Draws what reaches `input` from right to left, on a logarithmic frequency axis, until the context closes. */
export class ScrollingSpectrogram {
  #pen;
  #levels;
  /** The loudest so far sets the colours, so that a quiet microphone shows as well. */
  #peakDb = -60;
  /** Pixels scrolled since the context's time 0. */
  #scrolled = 0;
  #marks = [];

  constructor(context, canvas) {
    this.input = new AnalyserNode(context, { fftSize: 4096, smoothingTimeConstant: 0 });
    this.#levels = new Float32Array(this.input.frequencyBinCount);
    this.#pen = canvas.getContext('2d');
    this.#drawAxis();
    this.#draw();
  }

  /** Puts a dot at a frequency, at the time when that sound reached `input`. */
  mark(time, hz) {
    this.#marks.push({ x: time * PIXELS_PER_SECOND, y: this.#heightOf(hz) });
    // A hidden page is not drawn, so older marks would pile up.
    if (this.#marks.length > 100) this.#marks.shift();
  }

  #draw = () => {
    const { context, fftSize } = this.input;
    if (context.state === 'closed') return;
    requestAnimationFrame(this.#draw);
    const pen = this.#pen;
    const { width, height } = pen.canvas;
    const now = Math.floor((context.currentTime - fftSize / 2 / context.sampleRate) * PIXELS_PER_SECOND);
    const step = Math.min(now - this.#scrolled, width - AXIS_WIDTH - 1);
    if (step <= 0) return;
    this.#scrolled = now;
    const kept = width - AXIS_WIDTH - step;
    pen.drawImage(pen.canvas, AXIS_WIDTH + step, 0, kept, height, AXIS_WIDTH, 0, kept, height);

    this.input.getFloatFrequencyData(this.#levels);
    this.#peakDb = Math.max(this.#peakDb, ...this.#levels);
    for (let y = 0; y < height; y++) {
      const hz = HIGHEST_HZ * (LOWEST_HZ / HIGHEST_HZ) ** (y / height);
      const levelDb = this.#levels[Math.round((hz * fftSize) / context.sampleRate)] ?? -Infinity;
      pen.fillStyle = colour(Math.max(0, 1 + (levelDb - this.#peakDb) / RANGE_DB));
      pen.fillRect(width - step, y, step, 1);
    }

    pen.fillStyle = '#19e6ff';
    while (this.#marks[0]?.x < now - 2) {
      const { x, y } = this.#marks.shift();
      if (now - x < width - AXIS_WIDTH - 2) pen.fillRect(width - (now - x) - 1.5, y - 1.5, 3, 3);
    }
  };

  #drawAxis() {
    const pen = this.#pen;
    pen.reset();
    Object.assign(pen, { fillStyle: 'white', font: '12px system-ui', textAlign: 'right', textBaseline: 'middle' });
    for (const hz of [100, 200, 500, 1000, 2000, 5000]) pen.fillText(`${hz} Hz`, AXIS_WIDTH - 5, this.#heightOf(hz));
  }

  #heightOf(hz) {
    return (this.#pen.canvas.height * Math.log(HIGHEST_HZ / hz)) / Math.log(HIGHEST_HZ / LOWEST_HZ);
  }
}

/** `brightness` runs from 0 to 1. */
function colour(brightness) {
  const position = brightness * (PALETTE.length - 1);
  const [dark, bright = dark] = PALETTE.slice(Math.floor(position));
  return `rgb(${dark.map((value, part) => value + (position % 1) * (bright[part] - value))})`;
}
