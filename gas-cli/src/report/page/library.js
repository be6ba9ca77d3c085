// The library: the tag tree, each definition, and what uses it.

/** @type {Definition[]} */
const definitions = readData("library-data");
/** Past this, a list asks for a search. */
const MOST_LISTED = 2000;
const KIND_ORDER = ["ability", "effect", "attribute", "attribute set", "archetype", "tag"];
const openKinds = new Set(["ability"]);

/** @param {string} kind @param {string} name */
function showDefinition(kind, name) {
  const definition = definitions.findIndex((it) => it.kind === kind && it.name === name);
  if (definition >= 0) openDefinition(definition);
}

/** @param {number} definition */
function openDefinition(definition) {
  openKinds.add(definitions[definition].kind);
  choose({ tab: "library", definition });
}

/** @param {string} kind */
const kindTitle = (kind) => kind[0].toUpperCase() + (kind === "tag" ? "ag tree" : `${kind.slice(1).replace(/y$/, "ie")}s`);

/** @param {number} number @param {boolean} inTree */
function definitionButton(number, inTree) {
  const { name, uses } = definitions[number];
  const parts = inTree ? name.split(".") : [name];
  const made = toggle(number === view.definition, () => openDefinition(number), element("span", "", parts[parts.length - 1]), faint(String(uses.length || "")));
  made.style.setProperty("--depth", String(parts.length - 1));
  made.title = `${name}: ${uses.length} ${uses.length === 1 ? "use" : "uses"}`;
  return made;
}

function drawDefinitions() {
  const term = inputById("search-library").value.trim().toLowerCase();
  /** @type {Map<string, number[]>} */
  const byKind = new Map(KIND_ORDER.map((kind) => [kind, []]));
  definitions.forEach(({ kind, name }, number) => name.toLowerCase().includes(term) && entryOf(byKind, kind, () => []).push(number));
  const groups = [...byKind].filter(([, numbers]) => numbers.length).map(([kind, numbers]) => {
    const summary = element("summary", "", kindTitle(kind), faint(` ${numbers.length}`));
    const group = element("details", "", summary, ...numbers.slice(0, MOST_LISTED).map((it) => definitionButton(it, kind === "tag" && !term)));
    if (numbers.length > MOST_LISTED) group.append(element("p", "empty", `Search to find the other ${numbers.length - MOST_LISTED}.`));
    group.open = term !== "" || openKinds.has(kind);
    summary.onclick = () => (group.open ? openKinds.delete(kind) : openKinds.add(kind));
    return group;
  });
  fill(byId("definitions"), groups.length ? groups : [element("p", "empty", "Nothing has that name.")]);
  byId("definitions").querySelector("[aria-pressed=true]")?.scrollIntoView({ block: "nearest" });
}

/** @param {string} title @param {Definition["uses"]} uses */
function usesTable(title, uses) {
  const rows = uses.slice(0, MOST_LISTED).map(([other, how, place]) => {
    const cells = [faint(definitions[other].kind), button("link", () => openDefinition(other), definitions[other].name), element("code", "", how), faint(place)];
    return element("tr", "", ...cells.map((cell) => element("td", "", cell)));
  });
  const rest = uses.length > MOST_LISTED && element("p", "faint", `and ${uses.length - MOST_LISTED} more`);
  return rows.length > 0 && element("div", "", element("h3", "", title), element("table", "", ...rows), rest);
}

function drawDefinition() {
  const number = view.definition;
  if (number === null) return fill(byId("definition"), [element("p", "empty", "The library is empty.")]);
  const { kind, name, description, place, text, implied, uses } = definitions[number];
  /** @type {(pick: (other: Definition) => Definition["uses"]) => Definition["uses"]} */
  const linksTo = (pick) => definitions.flatMap((other, nth) => pick(other).map(([, how, place]) => /** @type {typeof uses[0]} */ ([nth, how, place])));
  /** @param {(other: string) => boolean} isRelated */
  const usesOfTags = (isRelated) => definitions.filter((it) => kind === "tag" && it.kind === kind && isRelated(it.name)).flatMap((it) => it.uses);
  fill(byId("definition"), [
    element("h2", "", name),
    element("p", "faint", `${kind}${implied ? " that a cooldown implies" : ""}, ${place}`),
    description !== null && element("p", "description", description),
    text !== null && element("h3", "", "As written"),
    text !== null && element("pre", "", text),
    usesTable("Used by", uses) || (kind !== "scenario" && element("h3", "", "Nothing names it")),
    usesTable("Tags above it are used by", usesOfTags((other) => name.startsWith(`${other}.`))),
    usesTable("Tags below it are used by", usesOfTags((other) => other.startsWith(`${name}.`))),
    usesTable("It uses", linksTo((other) => other.uses.filter(([owner]) => owner === number))),
  ]);
  byId("definition").scrollTop = 0;
}

byId("search-library").oninput = drawDefinitions;
panel("library", ["definition"], drawDefinitions);
panel("library", ["definition"], drawDefinition);
