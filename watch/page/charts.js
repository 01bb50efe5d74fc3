// Charts of the metrics, and of the selected entity's fields.
import { call } from "./api.js";
import { make, onClick, part, patch, short, whole } from "./dom.js";
import { fieldPoints } from "./history.js";
import { control, keepFresh, place, shared } from "./store.js";

/** @import { Sample, State } from "./types.js" */
/** @typedef {[tick: number, value: number | null | undefined]} Point */

/** @type {Sample[]} */
let samples = [];

/**
 * @param {State} state
 * @param {string} title
 * @param {Point[]} points in order; one without a value breaks the line
 * @param {number | null | undefined} now
 * @param {"metric" | "field"} kind a field's chart spans only the ticks that it has values for, since a life may be short
 */
function chart(state, title, points, now, kind) {
	const known = kind === "field" ? points.filter(([, value]) => typeof value === "number") : [];
	const [first, last] = [known[0]?.[0] ?? state.first, known.at(-1)?.[0] ?? state.frontier];
	const values = points.flatMap(([, value]) => value ?? []);
	const [low, high] = values.length ? [Math.min(...values), Math.max(...values)] : [];
	/** @param {number} tick */
	const x = (tick) => ((1000 * (tick - first)) / Math.max(last - first, 1)).toFixed(1);
	/** @param {number} value */
	const y = (value) => (low === undefined || high === undefined || low === high ? 50 : (100 * (high / 2 - value / 2)) / (high / 2 - low / 2)).toFixed(2);
	// A line starts with a step of no length, so that a lone point shows.
	const line = points.map(([tick, value], i) =>
		typeof value !== "number" ? "" : typeof points[i - 1]?.[1] === "number" ? `L${x(tick)} ${y(value)}` : `M${x(tick)} ${y(value)}h0`);
	let digits = 3;
	while (digits < 15 && low !== high && short(low, digits) === short(high, digits)) digits++;
	return make("figure", { class: `card chart ${kind}` },
		make("figcaption", {}, make("span", { title }, title), make("b", {}, short(now, 6))),
		make("div", { class: "axis up" }, make("span", {}, short(high, digits)), make("span", {}, short(low, digits))),
		make("svg", { viewBox: "0 0 1000 100", preserveAspectRatio: "none", role: "img", "aria-label": `${title} by tick`, "data-timeline": `${first} ${last}` },
			make("path", { d: line.join("") }),
			state.tick >= first && state.tick < last && make("path", { class: "now", d: `M${x(state.tick)} 0v100` })),
		make("div", { class: "axis across" }, make("span", {}, whole(first)), make("span", {}, whole(last))));
}

/** Redraws all charts from what is known. */
export function showCharts() {
	const { state } = shared;
	if (!state) return;
	const { sample } = state;
	const all = sample && sample.tick > (samples.at(-1)?.tick ?? -1) ? [...samples, sample] : samples;
	const names = [...new Set(all.flatMap((s) => Object.keys(s.values)))].sort().slice(0, 64);
	const charts = [
		...place.charted.map((key) => {
			const points = fieldPoints(key);
			const title = /** @type {string[]} */ (JSON.parse(key)).filter(Boolean).join(".");
			return chart(state, title, points, points.findLast(([tick]) => tick <= state.tick)?.[1], "field");
		}),
		...names.map((name) => chart(state, name, all.map((s) => [s.tick, s.values[name]]), sample?.values[name], "metric")),
	];
	patch(part("charts"), ...charts);
}

keepFresh(
	(state) => [state.tick, state.frontier, state.sample?.tick, place.charted],
	150,
	async () => {
		samples = (await call("series")) ?? [];
		showCharts();
	},
);

onClick("timeline", (span, plot, event) => {
	const [first, last] = span.split(" ").map(Number);
	const { left, width } = plot.getBoundingClientRect();
	const share = Math.min(Math.max((event.clientX - left) / width, 0), 1);
	control({ action: "seek", tick: first + Math.round(share * (last - first)) });
});
