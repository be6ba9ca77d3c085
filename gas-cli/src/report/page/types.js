// The data that `gas` writes into the page. Only the type checker reads this file.

/** @typedef {[x: number, y: number, z: number]} Place */
/** @typedef {[time: number, at: Place][]} Way Straight, and steady, from each corner to the next. */

/**
 * What each kind of track holds. Actors and words are given by number.
 * @typedef {object} Facts
 * @property {[team: number, radius: number]} body
 * @property {Way} course
 * @property {Way} flight
 * @property {[value: number, base: number]} attribute
 * @property {number} tag Its count.
 * @property {[stacks: number, source: number | null, level: number, active: boolean, ends: number | null]} effect
 * @property {Facts["effect"]} cooldown
 * @property {[level: number, left: number, max: number, obstacle: number | null, clears: number | null]} ability
 * @property {[began: number, target: number | null, waitEnds: number | null]} run
 */

/** @typedef {keyof Facts} TrackKind */

/**
 * @template T
 * @typedef {[from: number, until: number | null, fact: T]} Span
 */

/**
 * Its spans are in the order of their starts.
 * @template {TrackKind} K
 * @typedef {{actor: number | null, kind: K, name: string, spans: Span<Facts[K]>[]}} Track
 */

/**
 * An event, a step or a command. `home` is the start of a step's run, or the application of its effect.
 * @typedef {[
 *   time: number, actor: number | null, words: [kind: number, subject: number, change: number, cause: number],
 *   parent: number | null, home: number | null, implied: number,
 * ]} Row
 */

/**
 * @typedef {object} RecordingData
 * @property {number} start
 * @property {number} end
 * @property {{name: string, archetype: string, owner: number | null}[]} actors
 * @property {{name: string, actor: number | null, tracks: Track<TrackKind>[]}[]} machines The first has the last word.
 * @property {string[]} words
 * @property {Row[]} rows
 * @property {[row: number, amount: number, source: number | null, means: number][]} flows
 * @property {[row: number, path: Place[]][]} guides
 * @property {[Place, Place][]} links
 * @property {[Place, Place][]} walls
 */

/**
 * @typedef {object} Heading
 * @property {string} name
 * @property {"scenario" | "replay" | "match"} kind
 * @property {string[]} failures
 * @property {string[]} warnings
 * @property {[label: string, text: string][]} figures
 */

/**
 * @typedef {object} Definition
 * @property {string} kind
 * @property {string} name
 * @property {string | null} description
 * @property {string} place
 * @property {string | null} text
 * @property {boolean} implied
 * @property {[owner: number, how: string, place: string][]} uses
 */
