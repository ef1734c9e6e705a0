const LOWEST_HZ = 50;
const HIGHEST_HZ = 8000;
const PIXELS_PER_SECOND = 160;
const WINDOW_SECONDS = 0.08;
const RANGE_DB = 65;
const PALETTE = [
  [0, 0, 4],
  [81, 18, 124],
  [183, 55, 121],
  [252, 137, 97],
  [252, 253, 191],
];

/** How far down the picture a frequency lies, from 0 to 1. */
const depthOf = (hz) => Math.log(HIGHEST_HZ / hz) / Math.log(HIGHEST_HZ / LOWEST_HZ);

export function labelAxis(element) {
  for (const hz of [100, 200, 500, 1000, 2000, 5000]) {
    const label = element.appendChild(document.createElement('span'));
    label.textContent = `${hz} Hz`;
    label.style.top = `${100 * depthOf(hz)}%`;
  }
}

/** Draws what reaches `input` from right to left, on a logarithmic frequency axis, until the signal aborts. */
export class ScrollingSpectrogram {
  #pen;
  #signal;
  #levels;
  /** The loudest so far sets the colours, so that a quiet microphone shows as well. */
  #peakDb = -60;
  /** Pixels scrolled since the context's time 0. */
  #scrolled;
  #marks = [];

  constructor(context, canvas, signal) {
    const fftSize = 2 ** Math.round(Math.log2(WINDOW_SECONDS * context.sampleRate));
    this.input = new AnalyserNode(context, { fftSize, smoothingTimeConstant: 0 });
    this.#levels = new Float32Array(this.input.frequencyBinCount);
    this.#pen = canvas.getContext('2d');
    this.#signal = signal;
    this.#scrolled = Math.floor(context.currentTime * PIXELS_PER_SECOND);
    this.#draw();
  }

  /** Puts a dot at a frequency, at the time when that sound reached `input`. */
  mark(time, hz) {
    this.#marks.push({ x: time * PIXELS_PER_SECOND, hz });
    // A hidden page is not drawn, so older marks would pile up.
    if (this.#marks.length > 100) this.#marks.shift();
  }

  #draw = () => {
    if (this.#signal.aborted) return;
    requestAnimationFrame(this.#draw);
    const { context, fftSize } = this.input;
    const pen = this.#pen;
    const { canvas } = pen;
    const { clientWidth: width, clientHeight: height } = canvas;
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const now = Math.floor((context.currentTime - fftSize / 2 / context.sampleRate) * PIXELS_PER_SECOND);
    const step = Math.min(now - this.#scrolled, width);
    if (step <= 0) return;
    this.#scrolled = now;
    pen.drawImage(canvas, -step, 0);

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
      const { x, hz } = this.#marks.shift();
      pen.fillRect(width - (now - x) - 1.5, height * depthOf(hz) - 1.5, 3, 3);
    }
  };
}

/** `brightness` runs from 0 to 1. */
function colour(brightness) {
  const position = brightness * (PALETTE.length - 1);
  const [dark, bright = dark] = PALETTE.slice(Math.floor(position));
  return `rgb(${dark.map((value, part) => value + (position % 1) * (bright[part] - value))})`;
}
