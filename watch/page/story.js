// The answer to "Ask why": all that happened to the selected entity, latest first.
import { call } from "./api.js";
import { showCharts } from "./charts.js";
import { make, onClick, part, patch, whole } from "./dom.js";
import { noteStory } from "./history.js";
import { control, keepFresh, place, shared } from "./store.js";
import { fieldText } from "./values.js";

/** @import { Change, Event, Story } from "./types.js" */

const batch = 100;
let listed = batch;

/** @type {Story | undefined} */
let story;

/** @param {Change} change */
function changeLine({ type, path, before, after }) {
	return make("div", { class: "mono" },
		make("span", { class: "quiet" }, type + (path && !path.startsWith("[") ? "." : "") + path, " "),
		before && !after && "was ",
		before && fieldText(before),
		before && after && " → ",
		after && fieldText(after));
}

/** @param {Event} event */
function eventItem(event) {
	return make("li", { class: event.what },
		make("p", {},
			make("button", { class: "link", "data-seek": event.tick, title: "Go to just before this" }, `Tick ${whole(event.tick)}`),
			event.substep !== undefined && `, sub-step ${whole(event.substep)}`,
			" ", make("b", {}, event.what),
			event.system ? ` by “${event.system}”` : event.cause && ` by ${event.cause}`),
		...event.changes.map(changeLine),
		event.more && make("div", { class: "quiet" }, "and more"));
}

/** @param {Story | undefined} told */
export function showStory(told) {
	if (told !== story) listed = batch;
	story = told;
	noteStory(told);
	if (!told) {
		patch(part("story"));
		return;
	}
	const [first, ...later] = told.events;
	const start = shared.state?.first ?? 0;
	const absence = start > 0 ? `It has not been alive since tick ${whole(start)}, where this run starts.` : "It was never alive in this run.";
	const unlisted = Math.max(later.length - listed, 0);
	patch(part("story"),
		make("h2", {}, `Its story, to tick ${whole(told.until)}`),
		!first && make("p", { class: "quiet" }, absence),
		make("ol", { class: "events" },
			...later.slice(unlisted).reverse().map(eventItem),
			unlisted > 0 && make("li", {}, make("button", { class: "link", "data-earlier": "" }, `Show earlier events (${whole(unlisted)})`)),
			told.omitted > 0 && make("li", { class: "quiet" }, `${whole(told.omitted)} events are left out here; run -follow lists all.`),
			first && eventItem(first)));
}

onClick("seek", (tick) => control({ action: "seek", tick: Number(tick) }));
onClick("earlier", () => {
	listed += 5 * batch;
	showStory(story);
});

keepFresh(
	(state) => [state.stories, place.selected],
	0,
	async () => {
		/** @type {Story | null} */
		const told = place.selected ? await call("story") : null;
		if (told?.handle !== place.selected) return; // another tab has asked about another entity
		showStory(told);
		showCharts();
	},
);
