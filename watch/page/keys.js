// The keys that work anywhere on the page.
import { byId, part } from "./dom.js";
import { fit, zoomBy } from "./stage.js";
import { control, move } from "./store.js";
import { changeSpeed, playOrPause } from "./transport.js";

const showKeys = () => byId("keys", HTMLDialogElement).showModal();
part("show-keys").onclick = showKeys;

function find() {
	move({ tab: "entity" });
	byId("wanted", HTMLInputElement).select();
}

/** @type {Map<string, () => unknown>} */
const actions = new Map(Object.entries({
	" ": playOrPause,
	p: playOrPause,
	".": () => control({ action: "step" }),
	",": () => control({ action: "back" }),
	"]": () => changeSpeed(1),
	"[": () => changeSpeed(-1),
	"+": () => zoomBy(2),
	"=": () => zoomBy(2),
	"-": () => zoomBy(0.5),
	0: fit,
	"/": find,
	"?": showKeys,
}));

addEventListener("keydown", (event) => {
	const { target, key } = event;
	const action = actions.get(key.toLowerCase());
	// Many keyboards need AltGr for brackets, which some browsers report as Ctrl and Alt.
	const shortcut = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
	const taken = `dialog, input:not([type="range"])${key === " " ? ", button, select" : ""}`;
	if (!action || shortcut || (target instanceof Element && target.closest(taken))) return;
	event.preventDefault();
	action();
});
