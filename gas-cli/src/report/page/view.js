// What the reader has chosen. Each panel is drawn from this, again whenever a part that it names changes.

const view = {
  /** @type {"timeline" | "meters" | "library"} */
  tab: "library",
  /** Its place among the page's recordings. */
  nth: -1,
  /** Only the library's panels are drawn while there is none. */
  recording: /** @type {Recording} */ (/** @type {unknown} */ (null)),
  time: 0,
  /** The stretch that the charts show. */
  from: 0,
  to: 1,
  actor: /** @type {number | null} */ (null),
  /** The player's machine that is shown beside the first, or 0. */
  machine: 0,
  row: /** @type {number | null} */ (null),
  plotted: /** @type {string[]} */ ([]),
  metered: "",
  definition: /** @type {number | null} */ (null),
  /** Counts changes of the window's size and colours. */
  looks: 0,
};

/** @typedef {typeof view} Choices */

/** @type {{tab: Choices["tab"] | null, parts: (keyof Choices)[], draw: () => void}[]} */
const panels = [];

/** One with no `tab` is on all. @param {Choices["tab"] | null} tab @param {(keyof Choices)[]} parts @param {() => void} draw */
function panel(tab, parts, draw) {
  panels.push({ tab, parts: [...parts, "tab", "recording"], draw });
}

/** @param {Partial<Choices>} choices */
function choose(choices) {
  const changed = /** @type {(keyof Choices)[]} */ (Object.keys(choices)).filter((part) => choices[part] !== view[part]);
  Object.assign(view, choices);
  for (const { tab, parts, draw } of panels) {
    if ((tab ?? view.tab) === view.tab && parts.some((part) => changed.includes(part))) draw();
  }
}

/** With room after the end, so that the last changes can be seen. @param {Recording} recording */
function wholeStretch({ data: { start, end } }) {
  return { from: start, to: end > start ? end + (end - start) * 0.02 : start + 1 };
}

/** The nearest that fits the recording. @param {number} from @param {number} length */
function stretchFrom(from, length) {
  const whole = wholeStretch(view.recording);
  length = Math.min(Math.max(length, 0.01), whole.to - whole.from);
  from = clamp(from, whole.from, whole.to - length);
  return { from, to: from + length };
}

/** Moves the cursor, and the charts if it would leave them. @param {number} time @param {Partial<Choices>} more */
function seek(time, more = {}) {
  const { start, end } = view.recording.data;
  time = clamp(Number(time.toFixed(6)), start, end);
  const length = view.to - view.from;
  choose({ time, ...(time < view.from || time > view.to ? stretchFrom(time - length / 2, length) : {}), ...more });
}

/** @param {number} row */
function chooseRow(row) {
  const { time, actor } = view.recording.row(row);
  seek(time, { tab: "timeline", row, actor: actor !== null && view.recording.cast.includes(actor) ? actor : view.actor });
}

/** @param {number} factor @param {number} about */
function zoom(factor, about) {
  choose(stretchFrom(about - (about - view.from) / factor, (view.to - view.from) / factor));
}
