// The list of events. Only those in sight are elements, since there may be a million.

const EVENT_HEIGHT = 21;
/** Browsers cap an element's height, so past this many events the scroll bar moves faster than the rows. */
const TALLEST_LIST = 10_000_000;

/** The rows that pass the filters. @type {number[]} */
let listedRows = [];

/** @param {ReturnType<Recording["row"]>} row */
function toneOf({ kind, change }) {
  if (kind === "fault") return "alarm";
  if (kind.endsWith("_refused")) return "refusal";
  const [old, now] = change.split(" → ").map(Number);
  return kind === "attribute_changed" ? (now < old ? "loss" : "gain") : "";
}

function filterEvents() {
  const { rows, words, actors } = view.recording.data;
  const terms = inputById("search-events").value.toLowerCase().split(/\s+/).filter(Boolean);
  const [onlyActor, withImplied] = ["only-actor", "implied"].map((id) => inputById(id).checked);
  const tests = terms.map((term) => ({
    inWord: words.map((word) => word.toLowerCase().includes(term)),
    inName: actors.map(({ name }) => name.toLowerCase().includes(term)),
  }));
  listedRows = [];
  rows.forEach(([, actor, texts, , , implied], number) => {
    if ((onlyActor && actor !== view.actor) || (implied && !withImplied) || words[texts[0]] === "step") return;
    const passes = tests.every(({ inWord, inName }) => (actor !== null && inName[actor]) || texts.some((word) => inWord[word]));
    if (passes) listedRows.push(number);
  });
  byId("only-actor-label").textContent = `only ${view.recording.name(view.actor).slice(0, 16)}`;
  byId("event-count").textContent = listedRows.length.toLocaleString("en");
  byId("events").style.height = `${Math.min(TALLEST_LIST, listedRows.length * EVENT_HEIGHT)}px`;
  followCursor();
}

/** How many pixels of rows pass for each that is scrolled. */
function gearing() {
  const sight = byId("event-window").clientHeight;
  return Math.max(1, (listedRows.length * EVENT_HEIGHT - sight) / (TALLEST_LIST - sight));
}

function drawEvents() {
  const { scrollTop, clientHeight } = byId("event-window");
  const hidden = scrollTop * gearing();
  const first = Math.floor(hidden / EVENT_HEIGHT);
  const lines = listedRows.slice(first, first + Math.ceil(clientHeight / EVENT_HEIGHT) + 1).map((number, nth) => {
    const row = view.recording.row(number);
    const line = element(
      "div",
      `event${number === view.row ? " chosen" : ""}${row.time > view.time ? " later" : ""}`,
      element("span", "faint number", row.time.toFixed(3)),
      element("b", "", view.recording.name(row.actor)),
      element("span", "", row.subject),
      element("span", toneOf(row), row.change, " ", faint(row.cause)),
    );
    line.title = `${row.subject} ${row.change}\n${row.cause}`;
    line.style.top = `${(first + nth) * EVENT_HEIGHT - hidden + scrollTop}px`;
    line.onclick = () => chooseRow(number);
    return line;
  });
  fill(byId("events"), lines);
}

/** The place in the list of the chosen event if the cursor is on it, or else of the last before the cursor. */
function placeInList() {
  const { rows } = view.recording.data;
  const chosen = view.row !== null && rows[view.row][0] === view.time ? view.row : Infinity;
  return countLeading(listedRows, (row) => row <= chosen && rows[row][0] <= view.time) - 1;
}

function followCursor() {
  const [list, top] = [byId("event-window"), placeInList() * EVENT_HEIGHT];
  const below = top - list.scrollTop * gearing();
  if (below < 0 || below > list.clientHeight - EVENT_HEIGHT) list.scrollTop = (top - list.clientHeight / 2) / gearing();
  drawEvents();
}

/** @param {number} direction */
function stepThroughEvents(direction) {
  const place = placeInList();
  const isOnIt = listedRows[place] === view.row && view.recording.data.rows[listedRows[place]][0] === view.time;
  const row = listedRows[direction > 0 ? place + 1 : place - Number(isOnIt)];
  if (row !== undefined) chooseRow(row);
}

for (const id of ["search-events", "only-actor", "implied"]) byId(id).oninput = filterEvents;
byId("event-window").onscroll = drawEvents;
panel("timeline", ["actor"], filterEvents);
panel("timeline", ["time", "row", "looks"], followCursor);
