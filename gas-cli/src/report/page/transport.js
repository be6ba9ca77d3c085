// The controls of time: the cursor, playing and zooming.

let isPlaying = false;

/** @param {boolean} wanted */
function setPlaying(wanted) {
  isPlaying = wanted;
  byId("play").textContent = wanted ? "Pause" : "Play";
  if (wanted && view.time >= view.recording.data.end) seek(view.recording.data.start);
}

let lastFrame = 0;
let frameRequest = 0;

/** @param {number} now */
function playFrame(now) {
  if (!isPlaying) return;
  seek(view.time + clamp(now - lastFrame, 0, 100) / 1000);
  lastFrame = now;
  if (view.time >= view.recording.data.end) setPlaying(false);
  frameRequest = requestAnimationFrame(playFrame);
}

byId("play").onclick = () => {
  setPlaying(!isPlaying);
  cancelAnimationFrame(frameRequest);
  playFrame((lastFrame = performance.now()));
};
byId("previous").onclick = () => stepThroughEvents(-1);
byId("next").onclick = () => stepThroughEvents(1);
byId("zoom-in").onclick = () => zoom(2, clamp(view.time, view.from, view.to));
byId("zoom-out").onclick = () => zoom(0.5, clamp(view.time, view.from, view.to));
byId("zoom-all").onclick = () => choose(wholeStretch(view.recording));
byId("scrubber").oninput = () => seek(Number(inputById("scrubber").valueAsNumber.toFixed(3)));
byId("time").onchange = () => {
  if (inputById("time").value) seek(inputById("time").valueAsNumber);
  inputById("time").value = rounded(view.time);
};
byId("machines").onchange = () => {
  const machine = Number(inputById("machines").value);
  choose({ machine, actor: view.recording.data.machines[machine].actor ?? view.actor });
};

const KEYS = new Map([[" ", "play"], ["ArrowLeft", "previous"], ["ArrowRight", "next"], ["+", "zoom-in"], ["=", "zoom-in"], ["-", "zoom-out"]]);

addEventListener("keydown", (event) => {
  const [id, target] = [KEYS.get(event.key), /** @type {Element} */ (event.target)];
  const isTaken = target.matches(event.key === " " ? "input:not([type=range]), select, button, summary" : "input:not([type=range]), select");
  if (!id || isTaken || view.tab !== "timeline" || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  byId(id).click();
});

panel(null, [], () => setPlaying(false));

panel("timeline", ["machine"], () => {
  const { start, end, machines } = view.recording.data;
  Object.assign(inputById("scrubber"), { min: start, max: end });
  byId("comparing").hidden = machines.length < 2;
  fillSelect("machines", machines.map(({ name }, nth) => [nth, nth ? `${name} (dashed)` : "nobody"]), view.machine);
});

panel("timeline", ["time"], () => {
  inputById("time").value = rounded(view.time, isPlaying ? 2 : 6);
  inputById("scrubber").value = String(view.time);
});
