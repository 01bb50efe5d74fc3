// The selected entity: finding it, its values and links, and following it.
import { call, messageOf } from "./api.js";
import { showCharts } from "./charts.js";
import { byId, make, onClick, part, patch } from "./dom.js";
import { forget, keyOf, noteSighting } from "./history.js";
import { control, keepFresh, move, onChange, place } from "./store.js";
import { entityLink, valueTable } from "./values.js";
import { showStory } from "./story.js";

/** @import { Entity, Field, Link, State } from "./types.js" */

/** @type {Entity | undefined} */
let entity;

/** @param {string} handle */
export function select(handle) {
	part("find-error").textContent = "";
	move({ selected: handle, tab: "entity" });
}

/**
 * Keeps the keyboard in the panel when the button that was pressed has gone.
 * @param {Element} button
 */
function keepFocus(button) {
	if (!button.checkVisibility()) part("tab-entity").focus();
}

onClick("select", (handle, button) => {
	select(handle);
	keepFocus(button);
});
onClick("follow", () => move({ following: !place.following, zoom: place.following ? place.zoom : Math.max(place.zoom, 4) }));
onClick("why", () => control({ action: "why", handle: place.selected }));
onClick("deselect", (_, button) => {
	move({ selected: "", following: false, charted: [] });
	keepFocus(button);
});
onClick("chart", (key) => move({ charted: place.charted.includes(key) ? place.charted.filter((k) => k !== key) : [...place.charted, key] }));

part("find").onsubmit = async (event) => {
	event.preventDefault();
	try {
		/** @type {Entity} */
		const found = await call("entity", { find: byId("wanted", HTMLInputElement).value });
		select(found.handle);
	} catch (error) {
		part("find-error").textContent = messageOf(error);
	}
};

/**
 * @param {string} type
 * @param {Field} field
 */
function chartButton(type, field) {
	const key = keyOf(type, field.path);
	const charted = place.charted.includes(key);
	const attributes = { class: "link small", "data-chart": key, "aria-pressed": String(charted), "aria-label": `Chart ${type} ${field.path}` };
	return (charted || field.number !== undefined) && make("button", attributes, "Chart");
}

/** @param {Link} link */
function linkTable(link) {
	/**
	 * @param {string} title
	 * @param {import("./dom.js").Child[]} cell
	 */
	const row = (title, ...cell) => make("tr", {}, make("th", { scope: "row" }, title), make("td", {}, ...cell));
	return make("section", {},
		make("h3", {}, link.relation),
		make("table", { class: "fields" }, make("tbody", {},
			link.target && row("target", entityLink(link.target)),
			link.sources && row("sources", ...link.sources.flatMap((source) => [entityLink(source), " "]), link.more && "and more"))));
}

let shownKey = "";
let subject = "";

/** @param {State} state */
function show(state) {
	if (subject !== state.run + place.selected) {
		subject = state.run + place.selected;
		entity = undefined;
		forget();
		showStory(undefined);
	}
	const key = JSON.stringify([entity, place.selected, place.following, place.charted, state.draws, state.clones > 0]);
	if (key === shownKey) return;
	shownKey = key;
	if (!entity) {
		const advice = `${state.draws ? "Click an agent in the picture, find" : "Find"} one by its handle or name, or pick one from the table.`;
		patch(part("details"), make("p", { class: "quiet" }, place.selected ? "Looking…" : advice));
		return;
	}
	const life = { alive: "alive", dead: "dead", unborn: "not yet spawned" }[entity.life];
	patch(part("details"),
		make("div", { class: "bar" },
			make("h2", { class: "mono", id: "handle" }, entity.handle),
			make("span", { class: `life ${entity.life}`, id: "life" }, life),
			entity.name && make("b", { id: "entity-name" }, entity.name)),
		make("div", { class: "bar" },
			make("button", { class: "primary", "data-why": "", disabled: state.clones === 0 && "" }, "Ask why"),
			state.draws && make("button", { "data-follow": "", "aria-pressed": String(place.following) }, "Follow"),
			make("button", { "data-deselect": "" }, "Deselect")),
		...entity.components.map((value) => valueTable(value, (field) => chartButton(value.type, field))),
		...entity.links.map(linkTable));
}

onChange(show);

keepFresh(
	(state) => (place.selected && !state.busy ? [state.tick, place.selected] : null),
	100,
	async (state) => {
		const asked = state.run + place.selected;
		/** @type {Entity} */
		const found = await call("entity", { find: place.selected });
		if (asked !== subject) return;
		entity = found;
		noteSighting(found);
		move({});
		if (place.charted.length > 0) showCharts();
	},
);
