// Taking the tick on screen away: as a command that repeats it, or as a file.
import { request } from "./api.js";
import { make, part, patch, whole } from "./dom.js";
import { complain, control, onChange, shared } from "./store.js";

let [name, suffix] = ["", ""];

/** @param {import("./types.js").Model} model */
export function nameDownloads(model) {
	({ name, suffix } = model);
}

/** @param {number} bytes */
const mebibytes = (bytes) => `${whole(Math.ceil(bytes / 2 ** 20))} MiB`;

onChange((state) => {
	part("command").hidden = !state.command;
	part("copy").hidden = !state.command || !navigator.clipboard; // a page beyond loopback has no clipboard
	// A browser would break a line after the hyphen of a flag.
	patch(part("command"), ...`${state.command} -ticks ${state.tick}`.split(/ (?=-)/).flatMap((words, i) => [i > 0 && " ", make("span", {}, words)]));
	patch(part("download"), state.command ? "Download checkpoint" : "Download snapshot");
	patch(part("memory"), `Rewinding keeps ${whole(state.clones)} ${state.clones === 1 ? "copy" : "copies"} of the world, in ${mebibytes(state.bytes)} of ${mebibytes(state.budget)}.`);
});

part("copy").onclick = async () => {
	await navigator.clipboard.writeText(part("command").textContent ?? "");
	part("copy").textContent = "Copied";
	setTimeout(() => (part("copy").textContent = "Copy command"), 1500);
};

part("download").onclick = async () => {
	const { state } = shared;
	if (!state) return;
	try {
		// The run may have gone on since this tick was shown. The server answers once it is back there.
		await control(state.clones > 0 ? { action: "seek", tick: state.tick } : { action: "pause" });
		const url = URL.createObjectURL(await (await request("checkpoint", { tick: state.tick })).blob());
		make("a", { href: url, download: `${name}-${state.tick}${suffix}` }).dispatchEvent(new MouseEvent("click"));
		setTimeout(() => URL.revokeObjectURL(url), 60_000);
	} catch (error) {
		complain(error);
	}
};
