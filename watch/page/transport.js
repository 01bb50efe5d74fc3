// Playing, stepping, the speed and the timeline.
import { byId, make, part, patch, whole } from "./dom.js";
import { control, onChange, shared } from "./store.js";

/** @import { State } from "./types.js" */

const speeds = [1, 2, 5, 10, 20, 50, 100, 1000, 0];
const speed = byId("speed", HTMLSelectElement);
const timeline = byId("timeline", HTMLInputElement);
patch(speed, ...speeds.map((n) => make("option", { value: n }, n ? `${whole(n)}/s` : "Full")));

/** The orders that have not been answered. Until they are, the controls keep what the user set. */
let pending = 0;
let dragging = false;

/** @param {import("./types.js").Control} order */
async function send(order) {
	pending++;
	await control(order);
	pending--;
	if (shared.state) show(shared.state);
}

export const playOrPause = () => control({ action: shared.state?.playing || shared.state?.busy === "asking" ? "pause" : "play" });

/** @param {number} steps how many places faster */
export function changeSpeed(steps) {
	speed.selectedIndex = Math.min(Math.max(speed.selectedIndex + steps, 0), speeds.length - 1);
	send({ action: "speed", speed: Number(speed.value) });
}

part("play").onclick = playOrPause;
part("step").onclick = () => control({ action: "step" });
part("back").onclick = () => control({ action: "back" });
speed.onchange = () => changeSpeed(0);
timeline.oninput = () => send({ action: "seek", tick: timeline.valueAsNumber });
timeline.onpointerdown = () => (dragging = true);
for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => (dragging = false));

/** @param {State} state */
function statusOf(state) {
	if (state.busy === "starting") return "Starting…";
	if (state.busy === "asking") return `Replaying tick ${whole(state.replaying)}…`;
	if (state.busy) return `Going to tick ${whole(state.goal)}…`;
	if (state.tick === state.frontier && state.failure) return "Failed";
	if (state.tick === state.frontier && state.stopped) return "Ended by the model";
	return state.playing ? "Playing" : "Paused";
}

/** @param {State} state */
function show(state) {
	const ended = state.goal >= state.frontier && (state.stopped || state.failure !== "");
	patch(part("play"), state.playing ? "Pause" : state.busy === "asking" ? "Stop" : "Play");
	patch(part("status"), statusOf(state));
	patch(part("tick"), whole(state.tick));
	patch(part("entities"), whole(state.entities));
	patch(part("frontier"), whole(state.frontier));
	// These keep the focus, which a disabled button would lose.
	part("play").ariaDisabled = String(ended && state.busy !== "asking");
	part("step").ariaDisabled = String(ended);
	part("back").ariaDisabled = String(state.goal === state.first || state.clones === 0);
	timeline.disabled = state.clones === 0;
	if (pending > 0 || dragging) return;
	if (speed.value !== String(state.speed)) speed.value = String(state.speed);
	timeline.min = String(state.first);
	timeline.max = String(state.frontier);
	timeline.value = String(state.goal);
}

onChange(show);
