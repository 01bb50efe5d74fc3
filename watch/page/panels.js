// The tabs, and the panels for the table, the resources and the profile.
import { call } from "./api.js";
import { byId, make, part, patch, whole } from "./dom.js";
import { keepFresh, move, onChange, place } from "./store.js";
import { entityLink, valueTable } from "./values.js";

/** @import { Profile, State, Table, Value } from "./types.js" */

const tabs = ["entity", "table", "resources", "profile"];
const gap = 300;

tabs.forEach((tab, i) => {
	part(`tab-${tab}`).onclick = () => move({ tab });
	part(`tab-${tab}`).onkeydown = (event) => {
		const way = ["ArrowLeft", "", "ArrowRight"].indexOf(event.key) - 1;
		if (way < -1) return;
		move({ tab: tabs[(i + way + tabs.length) % tabs.length] });
		part(`tab-${place.tab}`).focus();
	};
});

onChange(() => {
	for (const tab of tabs) {
		part(tab).hidden = tab !== place.tab;
		part(`tab-${tab}`).ariaSelected = String(tab === place.tab);
		part(`tab-${tab}`).tabIndex = tab === place.tab ? 0 : -1;
	}
});

/**
 * Returns the key of a panel, which needs the server only while it is open.
 * @param {string} tab
 * @returns {(state: State) => unknown[] | null}
 */
const whileOpen = (tab) => (state) => (place.tab === tab && !state.busy ? [state.tick, place.component, place.page] : null);

const component = byId("component", HTMLSelectElement);
const page = byId("page", HTMLInputElement);
let pages = 1;

/** @param {number} to counted from 0 */
const turnTo = (to) => move({ page: Math.max(Math.min(Math.floor(to) || 0, pages - 1), 0) });

component.onchange = () => move({ component: component.value, page: 0 });
page.onchange = () => turnTo(page.valueAsNumber - 1);
part("previous").onclick = () => turnTo(Math.min(place.page, pages - 1) - 1);
part("next").onclick = () => turnTo(place.page + 1);

keepFresh(whileOpen("table"), gap, async () => {
	/** @type {Table} */
	const table = await call("table", { component: place.component, page: place.page });
	const types = [...new Set([...Object.keys(table.components), place.component])].filter(Boolean).sort();
	patch(component, make("option", { value: "" }, "All entities"), ...types.map((type) => make("option", { value: type }, type)));
	if (component.value !== place.component) component.value = place.component;
	pages = table.pages;
	if (document.activeElement !== page) page.valueAsNumber = table.page + 1;
	patch(part("pages"), `of ${whole(pages)}`);
	const named = table.rows.some((row) => row.name);
	patch(part("rows"), make("table", {},
		make("caption", { class: "quiet small", id: "total" }, `${whole(table.total)} ${table.total === 1 ? "entity" : "entities"}`),
		make("thead", {}, make("tr", {},
			make("th", {}, "handle"), named && make("th", {}, "name"),
			...table.columns.map((column) => make("th", {}, make("span", {}, column.type), column.path)))),
		make("tbody", {}, ...table.rows.map((row) => make("tr", {},
			make("td", {}, entityLink(row.handle)), named && make("td", {}, row.name),
			...row.cells.map((cell) => make("td", { class: "mono", title: cell }, cell)))))));
});

keepFresh(whileOpen("resources"), gap, async () => {
	/** @type {Value[]} */
	const resources = await call("resources");
	patch(part("resources"),
		resources.length === 0 && make("p", { class: "quiet" }, "This world has no resources."),
		...resources.map((value) => valueTable(value)));
});

keepFresh(whileOpen("profile"), gap, async () => {
	/** @type {Profile} */
	const profile = await call("profile");
	const timings = profile.Timings ?? [];
	const total = timings.reduce((sum, timing) => sum + timing.Time, 0) || 1;
	patch(part("profile"),
		make("h2", {}, "Share of the time"),
		make("table", {}, make("tbody", {}, ...timings.map((timing) => make("tr", {},
			make("td", { class: timing.Barrier && "quiet" }, timing.Barrier ? "barrier" : timing.Name),
			make("td", {}, make("meter", { value: timing.Time / total, "aria-hidden": "true" })),
			make("td", { class: "share" }, `${((100 * timing.Time) / total).toFixed(1)}%`))))),
		make("h2", {}, "Plan"),
		make("pre", {}, profile.Plan));
});
