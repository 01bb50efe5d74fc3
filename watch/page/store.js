// What the parts of the page share: the server's state, and this tab's own place.
import { call, messageOf, Refusal, sleep } from "./api.js";

/** @import { Control, State } from "./types.js" */

const defaults = { run: "", tab: "entity", selected: "", following: false, x: 0.5, y: 0.5, zoom: 1, component: "", page: 0, charted: /** @type {string[]} */ ([]) };

/**
 * This tab's choices, which outlast a reload.
 * @type {typeof defaults}
 */
export const place = { ...defaults, ...JSON.parse(sessionStorage.getItem("place") ?? "{}") };
addEventListener("pagehide", () => sessionStorage.setItem("place", JSON.stringify(place)));

/** `session` is the one whose model is shown. `links` counts the connections made, so that all is fetched again after a lost one. */
export const shared = { state: /** @type {State | undefined} */ (undefined), session: "", lost: false, links: 0, refusal: "" };

/** @type {((state: State) => void)[]} */
const listeners = [];

/**
 * Has a part redraw itself after each change.
 * @param {(state: State) => void} listener
 */
export function onChange(listener) {
	listeners.push(listener);
}

/** Tells every part of a change. */
export function changed() {
	const { state } = shared;
	if (state) listeners.forEach((listener) => listener(state));
}

/**
 * Changes this tab's place.
 * @param {Partial<typeof defaults>} change
 */
export function move(change) {
	Object.assign(place, change);
	changed();
}

/**
 * Takes a state from the server, unless a later one has overtaken it.
 * @param {State} state
 */
export function accept(state) {
	if (state.session !== shared.session || (state.session === shared.state?.session && state.version < shared.state.version)) return;
	if (shared.lost) shared.links++;
	Object.assign(shared, { state, lost: false });
	move(state.run === place.run ? {} : { run: state.run, selected: "", following: false, page: 0, charted: [] });
}

/**
 * Shows why something that the user asked for failed.
 * @param {unknown} error
 */
export function complain(error) {
	shared.refusal = messageOf(error);
	changed();
}

let orders = Promise.resolve();

/**
 * Sends an order, after those before it.
 * @param {Control} order
 */
export function control(order) {
	shared.refusal = "";
	orders = orders.then(() => call("control", {}, order).then(accept, complain));
	return orders;
}

/**
 * Keeps a part up to date with the server. It calls load whenever the key has changed, one call at a
 * time, so a slow tab skips states and builds no queue. A null key means that the part needs nothing now.
 * @param {(state: State) => unknown[] | null} keyOf
 * @param {number} gap the least milliseconds between two calls while the run plays
 * @param {(state: State) => Promise<void>} load
 */
export function keepFresh(keyOf, gap, load) {
	let loaded = "";
	let loading = false;
	onChange(async () => {
		while (!loading && shared.state && !shared.lost) {
			const parts = keyOf(shared.state);
			const key = JSON.stringify([shared.state.run, shared.links, parts]);
			if (!parts) loaded = ""; // the part may drop what it has
			if (!parts || key === loaded) return;
			[loaded, loading] = [key, true];
			try {
				await load(shared.state);
			} catch (error) {
				if (error instanceof Refusal) complain(error);
				else loaded = await sleep(500).then(() => "");
			}
			if (shared.state.playing) await sleep(gap);
			loading = false;
		}
	});
}
