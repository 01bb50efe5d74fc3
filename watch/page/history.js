// The past values of the selected entity's fields: those that this tab has seen, and those in its story.

/** @import { Entity, Story } from "./types.js" */
/** @import { Point } from "./charts.js" */

const mostSightings = 2000;

/** @type {Map<number, Map<string, number | undefined>>} the fields at each tick */
let sightings = new Map();

/** @type {Story | undefined} */
let story;

/**
 * Names a field.
 * @param {string} type
 * @param {string} path
 */
export const keyOf = (type, path) => JSON.stringify([type, path]);

/** Starts on another entity. */
export function forget() {
	sightings = new Map();
	story = undefined;
}

/** @param {Entity} entity */
export function noteSighting(entity) {
	if (sightings.size >= mostSightings) sightings = new Map([...sightings].filter((_, i) => i % 2 === 0));
	sightings.set(entity.tick, new Map(entity.components.flatMap((c) => c.fields.map((f) => [keyOf(c.type, f.path), f.number]))));
}

/** @param {Story | undefined} told */
export function noteStory(told) {
	story = told;
}

/**
 * @param {string} key
 * @returns {Point[]}
 */
export function fieldPoints(key) {
	/** @type {Map<number, Point[1]>} */
	const points = new Map();
	/** @type {Point[1]} */
	let value;
	for (const event of story?.events.slice(story.omitted ? 1 : 0) ?? []) {
		const change = event.changes.find((c) => keyOf(c.type, c.path) === key);
		if (!change) continue;
		// An event in a tick shows at the next, and the value had stood until then.
		const tick = event.what === "present" ? event.tick : event.tick + 1;
		if (value !== undefined && !points.has(tick - 1)) points.set(tick - 1, value);
		value = change.after?.number;
		points.set(tick, value);
	}
	if (story && value !== undefined) points.set(story.until, value);
	for (const [tick, fields] of sightings) points.set(tick, fields.get(key));
	return [...points].sort(([a], [b]) => a - b);
}
