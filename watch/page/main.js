// Starts the page, and follows the server's state.
import { call, sleep } from "./api.js";
import { make, onClick, part, patch, whole } from "./dom.js";
import { accept, changed, onChange, shared } from "./store.js";
import { showSetup } from "./setup.js";
import { nameDownloads } from "./keep.js";
import "./charts.js";
import "./entity.js";
import "./keys.js";
import "./panels.js";
import "./stage.js";
import "./transport.js";

/** @import { Model, State } from "./types.js" */

const pollGap = 20;
const retryGap = 500;

/** @param {string} theme */
function setTheme(theme) {
	document.documentElement.dataset.theme = theme;
	localStorage.setItem("theme", theme);
	part("theme").textContent = `Theme: ${theme}`;
}

setTheme(localStorage.getItem("theme") ?? "auto");
part("theme").onclick = () => {
	const themes = ["auto", "light", "dark"];
	setTheme(themes[(themes.indexOf(document.documentElement.dataset.theme ?? "") + 1) % themes.length]);
};

function showAlerts() {
	const { state, lost, refusal } = shared;
	patch(
		part("alerts"),
		lost && make("p", { id: "lost" }, "The server does not answer. This page goes on when it is back."),
		refusal && make("p", { class: "failure" }, refusal, " ", make("button", { class: "link", "data-dismiss": "" }, "Dismiss")),
		state?.failure &&
			make("div", { class: "failure", id: "failure" },
				make("b", {}, `The run cannot go on from tick ${whole(state.frontier)}. `),
				state.clones > 0 ? "Its past can still be inspected." : "The world shown holds part of the failed tick.",
				make("pre", { tabindex: 0 }, state.failure)),
		...(state?.notices ?? []).map((notice) => make("p", {}, notice)),
	);
}

onChange(showAlerts);
onClick("dismiss", () => {
	shared.refusal = "";
	changed();
});

/** @param {Model} model */
function showModel(model) {
	document.title = `${model.name} – Shoal`;
	part("name").textContent = model.name;
	part("about").textContent = model.about;
	showSetup(model);
	nameDownloads(model);
}

for (;;) {
	try {
		/** @type {State} */
		const state = await call("state", { seen: shared.lost ? 0 : (shared.state?.version ?? 0) });
		if (state.session !== shared.session) showModel(await call("model")); // another server may have taken the address
		shared.session = state.session;
		accept(state);
		await sleep(pollGap);
		await new Promise(requestAnimationFrame); // a hidden tab stops here, and costs the run nothing
	} catch {
		shared.lost = true;
		showAlerts();
		await sleep(retryGap);
	}
}
