// The heading, the tabs, and opening a recording.

/** @type {Heading[]} */
const headings = readData("headings-data");
const TABS = /** @type {const} */ (["timeline", "meters", "library"]);
const VERDICTS = { scenario: ["passed", "failed"], replay: ["replay, as recorded", "replay diverged"], match: ["converged", "did not converge"] };

/** It opens at the heaviest blow, where there is most to see. @param {number} nth @returns {Partial<Choices>} */
function opening(nth) {
  const recording = new Recording(readData(`recording-data-${nth}`));
  const { start, rows, machines } = recording.data;
  const losses = (recording.flows.get(recording.health ?? "") ?? []).filter(([, amount]) => amount < 0);
  const row = losses.length ? losses.reduce((worst, flow) => (flow[1] < worst[1] ? flow : worst))[0] : null;
  return {
    nth,
    recording,
    row,
    ...wholeStretch(recording),
    time: row === null ? start : rows[row][0],
    machine: Math.min(1, machines.length - 1),
    actor: machines[1]?.actor ?? [row === null ? null : rows[row][1], ...recording.cast].find((it) => it !== null && recording.cast.includes(it)) ?? null,
    plotted: plottable(recording).slice(0, 2),
    metered: recording.health ?? [...recording.flows.keys()][0] ?? "",
  };
}

function drawHeading() {
  for (const tab of TABS) {
    byId(tab).hidden = tab !== view.tab;
    byId(`show-${tab}`).hidden = !headings.length && tab !== "library";
    byId(`show-${tab}`).setAttribute("aria-pressed", String(tab === view.tab));
  }
  byId("title").hidden = headings.length > 1;
  byId("recordings").hidden = headings.length < 2;
  if (!headings.length) return;
  const { name, kind, failures, warnings, figures } = headings[view.nth];
  fillSelect("recordings", headings.map((it, nth) => [nth, it.name + (it.failures.length ? " (failed)" : "")]), view.nth);
  byId("title").textContent = name;
  document.title = `${name} – gas report`;
  fill(byId("verdict"), [element("span", failures.length ? "loss" : "gain", VERDICTS[kind][Math.sign(failures.length)])]);
  const figureLine = element("p", "figures");
  fill(figureLine, figures.map(([label, text]) => element("span", "", faint(`${label} `), text)));
  byId("notices").hidden = view.tab === "library";
  fill(byId("notices"), [
    figures.length > 0 && figureLine,
    ...failures.map((text) => element("pre", "alarm", text)),
    ...warnings.map((text) => element("p", "refusal", text)),
  ]);
}

let addressTimer = 0;

/** So that a reload, after the assets are edited, comes back to the same place. */
function keepInAddress() {
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => {
    const place = new URLSearchParams({ tab: view.tab });
    if (view.recording) {
      place.set("scenario", headings[view.nth].name);
      place.set("at", String(view.time));
      place.set("actor", view.recording.name(view.actor));
    }
    history.replaceState(null, "", `#${place}`);
  }, 300);
}

function start() {
  const place = new URLSearchParams(location.hash.slice(1));
  const definition = definitions.length ? Math.max(0, definitions.findIndex((it) => it.kind === "ability")) : null;
  /** @type {Partial<Choices>} */
  const choices = { definition, looks: 1 };
  if (headings.length) {
    Object.assign(choices, opening(Math.max(0, headings.findIndex((it) => it.name === place.get("scenario")))));
    const [recording, at] = [/** @type {Recording} */ (choices.recording), Number(place.get("at") ?? NaN)];
    choices.tab = TABS.find((tab) => tab === place.get("tab")) ?? "timeline";
    choices.actor = recording.cast.find((actor) => recording.name(actor) === place.get("actor")) ?? choices.actor;
    if (Number.isFinite(at) && at !== choices.time) Object.assign(choices, { time: clamp(at, recording.data.start, recording.data.end), row: null });
  }
  Object.assign(view, choices);
  for (const { tab, draw } of panels) if ((tab ?? view.tab) === view.tab) draw();
}

// First, since the other panels measure the room that it leaves them.
panels.unshift({ tab: null, parts: ["tab", "recording"], draw: drawHeading });
panel(null, ["time", "actor"], keepInAddress);
for (const tab of TABS) byId(`show-${tab}`).onclick = () => choose({ tab });
byId("recordings").onchange = () => choose(opening(Number(inputById("recordings").value)));
addEventListener("resize", () => choose({ looks: view.looks + 1 }));
matchMedia("(prefers-color-scheme: dark)").onchange = () => choose({ looks: view.looks + 1 });
start();
