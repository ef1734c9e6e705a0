// The script of a report's page. It runs in the browser, on the elements of ../viewer-page.ts.
import WaveSurfer from 'wavesurfer.js';
import Hover from 'wavesurfer.js/plugins/hover';
import { Board } from './board.ts';
import type { Stretch, ViewerData } from './data.ts';
import { lanesOf } from './lanes.ts';
import { Players } from './players.ts';
import { describeTime } from './readout.ts';
import { intervalAt } from './search.ts';
import { Selection } from './selection.ts';

/** How near to a point the pointer must be. */
const REACH_PIXELS = 5;
/** What is shown to each side of a stretch that one jumps to. */
const CONTEXT_SECONDS = 1;

const all = <Found extends HTMLElement>(selector: string) => [...document.querySelectorAll<Found>(selector)];
const [[stage], [readout], [missing]] = ['#stage', '#readout', '#missing'].map(all);
const data: ViewerData = JSON.parse(all('#data')[0].textContent);
const { duration } = data;

const sounds = data.sounds.map(({ url }) =>
  Object.assign(document.createElement('audio'), {
    preload: 'metadata',
    src: url,
    onerror: () => (missing.hidden = false),
  }),
);
stage.after(...sounds);
const surfer = WaveSurfer.create({
  container: stage,
  media: sounds[0],
  peaks: [data.peaks.map((percent) => percent / 100)],
  duration,
  height: 44,
  waveColor: '#777',
  progressColor: '#777',
  cursorColor: '#e0218a',
  cursorWidth: 2,
  autoCenter: false,
  plugins: [Hover.create({ lineColor: '#999', formatTimeCallback: (time) => (data.startSeconds + time).toFixed(3) })],
});
const board = new Board(surfer, duration, lanesOf(data));
const selection = new Selection(surfer, data, all('#from, #to'));
const players = new Players(surfer, sounds, all('.play'));
const intervals = data.tiers.flatMap((tier) => tier.intervals).sort((a, b) => a.start - b.start);
/** The places in `intervals` and in `data.doubts` that were last jumped to. */
const places = { interval: -1, doubt: -1 };

function tell(time: number, ...more: string[]): void {
  readout.textContent = [...describeTime(data, time, REACH_PIXELS / board.pixelsPerSecond), ...more].join(' · ');
}

function secondsInSight(): number {
  return board.view.end - board.view.start;
}

function moveCursor(time: number, selects = false): void {
  const [from, to] = [surfer.getCurrentTime(), Math.max(0, Math.min(duration, time))];
  const { start = from, end = from } = selection.stretch ?? {};
  // The end that the cursor is not at stays.
  if (selects) selection.set(Math.abs(from - start) < Math.abs(from - end) ? end : start, to);
  surfer.setTime(to);
  tell(to);
}

function focusTime(): number {
  const { stretch } = selection;
  return stretch ? (stretch.start + stretch.end) / 2 : surfer.getCurrentTime();
}

/** About a time if it is in sight, or else about the middle. */
function zoom(factor: number, time = focusTime()): void {
  const { start, end } = board.view;
  const fixed = time >= start && time <= end ? time : (start + end) / 2;
  board.show((end - start) / factor, fixed, (fixed - start) / (end - start));
}

function select({ start, end }: Stretch, ...more: string[]): void {
  selection.set(start, end);
  surfer.setTime(Math.max(0, start));
  tell((start + end) / 2, ...more);
}

function jumpTo(stretch: Stretch, ...more: string[]): void {
  board.show(stretch.end - stretch.start + 2 * CONTEXT_SECONDS, (stretch.start + stretch.end) / 2);
  select(stretch, ...more);
}

/** From the interval that was last jumped to or, if the cursor has left it, from the cursor. */
function stepInterval(step: 1 | -1): void {
  const time = surfer.getCurrentTime();
  const last = intervals[places.interval];
  const isAtLast = last && time > last.start - 0.001 && time < last.end + 0.001;
  const fromCursor = () =>
    step > 0 ? intervals.findIndex(({ start }) => start >= time) : intervals.findLastIndex(({ start }) => start < time);
  const place = isAtLast ? places.interval + step : fromCursor();
  if (!intervals[place]) return;
  places.interval = place;
  jumpTo(intervals[place]);
}

function stepDoubt(step: 1 | -1): void {
  const { doubts } = data;
  if (doubts.length === 0) return;
  places.doubt = (Math.max(places.doubt + step, -1) + doubts.length) % doubts.length;
  jumpTo(doubts[places.doubt], `uncertain stretch ${places.doubt + 1} of ${doubts.length}`);
}

const actions = {
  zoomIn: () => zoom(2),
  zoomOut: () => zoom(0.5),
  zoomToAll: () => board.show(duration, 0),
  zoomToSelection() {
    const { start, end } = selection.stretch ?? board.view;
    board.show((end - start) * (selection.stretch ? 1.1 : 1), (start + end) / 2);
  },
  deselect: () => selection.set(),
  nextInterval: () => stepInterval(1),
  previousInterval: () => stepInterval(-1),
  nextDoubt: () => stepDoubt(1),
  previousDoubt: () => stepDoubt(-1),
};

/** These work anywhere on the page. */
const PAGE_KEYS: Record<string, (isShifted: boolean) => void> = {
  '+': actions.zoomIn,
  '=': actions.zoomIn,
  '-': actions.zoomOut,
  a: actions.zoomToAll,
  s: actions.zoomToSelection,
  i: (isShifted) => stepInterval(isShifted ? -1 : 1),
  u: (isShifted) => stepDoubt(isShifted ? -1 : 1),
  escape: actions.deselect,
  arrowleft: (isShifted) => moveCursor(surfer.getCurrentTime() - secondsInSight() / 100, isShifted),
  arrowright: (isShifted) => moveCursor(surfer.getCurrentTime() + secondsInSight() / 100, isShifted),
  ...Object.fromEntries(sounds.map((_, place) => [place + 1, () => players.toggle(selection.stretch, place)])),
};
/** These belong to the page and its buttons, unless the stage has the focus. */
const STAGE_KEYS: typeof PAGE_KEYS = {
  ' ': () => players.toggle(selection.stretch),
  pageup: (isShifted) => moveCursor(surfer.getCurrentTime() - secondsInSight(), isShifted),
  pagedown: (isShifted) => moveCursor(surfer.getCurrentTime() + secondsInSight(), isShifted),
  home: (isShifted) => moveCursor(0, isShifted),
  end: (isShifted) => moveCursor(duration, isShifted),
};

document.addEventListener('keydown', (event) => {
  const key = event.key.toLowerCase();
  const action = PAGE_KEYS[key] ?? (event.target === stage ? STAGE_KEYS[key] : undefined);
  if (!action || event.ctrlKey || event.metaKey || event.altKey || event.target instanceof HTMLInputElement) return;
  event.preventDefault();
  action(event.shiftKey);
});
for (const button of all('[data-action]')) button.onclick = actions[button.dataset.action as keyof typeof actions];
for (const [place, button] of all('.play').entries()) button.onclick = () => players.toggle(selection.stretch, place);

stage.addEventListener('pointerdown', () => stage.focus({ preventScroll: true }));
stage.addEventListener('pointermove', (event) => {
  const { time, lane, y } = board.locate(event);
  tell(time, ...(lane?.hertzAt ? [`pointer at ${Math.round(lane.hertzAt(y))} Hz`] : []));
});
surfer.getWrapper().addEventListener('click', (event) => {
  const { time, lane } = board.locate(event);
  const interval = lane?.tier && intervalAt(lane.tier, time, REACH_PIXELS / board.pixelsPerSecond);
  if (interval) return select(interval);
  selection.set();
  tell(time);
});
// A trackpad's pinch comes as this too. The wheel alone scrolls the page.
const zoomByWheel = (event: WheelEvent) => {
  if (!event.ctrlKey && !event.metaKey) return;
  event.preventDefault();
  zoom(2 ** (-Math.max(-25, Math.min(25, event.deltaY)) / 50), board.locate(event).time);
};
stage.addEventListener('wheel', zoomByWheel, { passive: false });
surfer.on('ready', () => {
  tell(0);
  stage.focus({ preventScroll: true });
});
