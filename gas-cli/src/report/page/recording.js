// Questions about one recording.

const PALETTE = ["#e8590c", "#1c7ed6", "#2f9e44", "#ae3ec9", "#d6a100", "#0ca6a6", "#e64980", "#7a6bf0", "#94683c", "#7c8798"];
/** Of these kinds, several spans of one track can hold at once. */
const OVERLAPPING = new Set(["effect", "cooldown", "run", "flight"]);

/**
 * How many of `items` pass, given that those come first.
 * @template T
 * @param {T[]} items @param {(item: T) => boolean} passes
 */
function countLeading(items, passes) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(items[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * @template K, V
 * @param {Map<K, V>} map @param {K} key @param {() => NoInfer<V>} make
 */
function entryOf(map, key, make) {
  if (!map.has(key)) map.set(key, make());
  return /** @type {V} */ (map.get(key));
}

/**
 * What holds once everything at `time` has happened.
 * @template {TrackKind} K
 * @param {Track<K>} track @param {number} time
 */
function factsAt({ kind, spans }, time) {
  const begun = countLeading(spans, (span) => span[0] <= time);
  const candidates = spans.slice(OVERLAPPING.has(kind) ? 0 : Math.max(0, begun - 1), begun);
  return candidates.filter(([, until]) => until === null || time < until).map((span) => span[2]);
}

/** @param {Way} way @param {number} time @returns {Place} */
function placeAt(way, time) {
  const next = countLeading(way, (corner) => corner[0] <= time);
  if (next === 0 || next === way.length) return way[Math.max(0, next - 1)][1];
  const [[began, from], [ends, to]] = [way[next - 1], way[next]];
  return /** @type {Place} */ (from.map((part, axis) => part + ((to[axis] - part) * (time - began)) / (ends - began)));
}

class Recording {
  /** @param {RecordingData} data */
  constructor(data) {
    this.data = data;
    /** @type {Map<string, Track<TrackKind>[]>} */
    this.index = new Map();
    data.machines.forEach(({ tracks }, machine) => {
      for (const track of tracks) {
        entryOf(this.index, `${machine} ${track.kind} ${track.actor}`, () => []).push(track);
        entryOf(this.index, `${machine} ${track.kind} undefined`, () => []).push(track);
      }
    });
    /** The actors, in the order of their arrival. */
    this.cast = this.tracks(0, "body").map((track) => /** @type {number} */ (track.actor));
    /** Those that no other has spawned. */
    this.leads = this.cast.filter((actor) => data.actors[actor].owner === null);
    this.colours = new Map(this.leads.map((actor, nth) => [actor, PALETTE[nth % PALETTE.length]]));
    /** @type {Map<string, RecordingData["flows"]>} */
    this.flows = new Map();
    for (const flow of data.flows) entryOf(this.flows, this.row(flow[0]).subject, () => []).push(flow);
    this.health = this.findHealth();
    /** @type {Map<number | null, number[]>} */
    this.eventsByActor = new Map();
    data.rows.forEach((row, nth) => row[5] || entryOf(this.eventsByActor, row[1], () => []).push(nth));
  }

  /**
   * Without `actor`, everybody's.
   * @template {TrackKind} K
   * @param {number} machine @param {K} kind @param {number} [actor]
   */
  tracks(machine, kind, actor) {
    return /** @type {Track<K>[]} */ (this.index.get(`${machine} ${kind} ${actor}`) ?? []);
  }

  /** @param {number} number */
  row(number) {
    const [time, actor, words, parent, home, implied] = this.data.rows[number];
    const [kind, subject, change, cause] = words.map((word) => this.data.words[word]);
    return { number, time, actor, kind, subject, change, cause, parent, home, implied };
  }

  /** @param {number | null} actor */
  name(actor) {
    return actor === null ? "" : this.data.actors[actor].name;
  }

  /** The actor, or whoever is behind a summon. @param {number} actor */
  master(actor) {
    for (let owner; (owner = this.data.actors[actor].owner) !== null; ) actor = owner;
    return actor;
  }

  /** @param {number | null} actor */
  colour(actor) {
    return (actor !== null && this.colours.get(this.master(actor))) || PALETTE[PALETTE.length - 1];
  }

  /** `null` if it is not in the world. @param {number} machine @param {number} actor @param {number} time */
  body(machine, actor, time) {
    const [body] = this.tracks(machine, "body", actor).flatMap((track) => factsAt(track, time));
    const [course] = this.tracks(machine, "course", actor).flatMap((track) => factsAt(track, time));
    return body ? { team: body[0], radius: body[1], course, at: placeAt(course, time) } : null;
  }

  /** @param {number} actor @param {number} from @param {number} to */
  isPresentDuring(actor, from, to) {
    return this.tracks(0, "body", actor)[0].spans.some((span) => span[0] <= to && (span[1] ?? Infinity) >= from);
  }

  /** The rules know no health, so it is found by its name, or else as what actors most often take from one another. */
  findHealth() {
    const names = [...this.flows.keys()];
    /** @param {string} name */
    const blows = (name) =>
      (this.flows.get(name) ?? []).filter(([row, amount, source]) => amount < 0 && source !== this.data.rows[row][1]).length;
    const named = names.find((name) => /^(health|hp|hit_?points|life)$/i.test(name));
    return named ?? names.sort((a, b) => blows(b) - blows(a)).find(blows);
  }
}
