// The form that restarts the model with other parameters.
import { call, messageOf } from "./api.js";
import { byId, make, part } from "./dom.js";
import { accept, onChange } from "./store.js";

/** @import { Model, Param } from "./types.js" */

/** @type {Model | undefined} */
let model;
let filledFor = "";

/** @param {number} i */
const inputOf = (i) => byId(`param-${i}`, HTMLInputElement);

/**
 * @param {string} name
 * @param {Element} input
 * @param {string} help
 */
const field = (name, input, help) => make("label", {}, make("span", {}, name), input, help && make("small", {}, help));

/**
 * @param {Param} param
 * @param {number} i
 */
function paramField(param, i) {
	const type = { int: "number", float64: "number", bool: "checkbox" }[param.kind] ?? "text";
	const step = type === "number" && (param.kind === "int" ? 1 : "any");
	const input = make("input", { id: `param-${i}`, name: param.name, type, step, min: param.min, max: param.max, readonly: param.fixed === true && "" });
	const range = param.min && param.max ? `${param.min} to ${param.max}` : param.min ? `${param.min} or more` : param.max && `${param.max} or less`;
	const note = param.fixed ? "fixed at the start" : range;
	return field(param.name, input, param.help && note ? `${param.help} (${note})` : param.help || note || "");
}

/** @param {Record<string, string>} values */
function fill(values) {
	model?.params?.forEach((param, i) => {
		if (param.kind === "bool") inputOf(i).checked = values[param.name] === "true";
		else inputOf(i).value = values[param.name];
	});
}

/** @param {Model} described */
export function showSetup(described) {
	if (JSON.stringify(described) === JSON.stringify(model)) return; // keep what has been typed
	[model, filledFor] = [described, ""];
	const sizes = Object.keys(model.presets ?? {}).sort();
	const size = make("select", { id: "size" }, ...sizes.map((name) => make("option", { value: name }, name || "default")));
	size.addEventListener("change", () => fill(model?.presets?.[byId("size", HTMLSelectElement).value] ?? {}));
	const sizeField = field("size", size, "");
	sizeField.toggleAttribute("hidden", sizes.length < 2);
	part("fields").replaceChildren(field("seed", make("input", { id: "seed", inputmode: "numeric" }), ""), sizeField, ...(model.params ?? []).map(paramField));
}

onChange(({ run, setup }) => {
	part("setup").hidden = !setup;
	if (!setup || filledFor === run) return;
	filledFor = run;
	part("setup-error").textContent = "";
	byId("seed", HTMLInputElement).value = setup.seed;
	byId("size", HTMLSelectElement).value = setup.size;
	fill(setup.values);
});

// The server checks the values, so that the page and the command line say the same.
part("setup").onsubmit = async (event) => {
	event.preventDefault();
	const values = (model?.params ?? []).flatMap((param, i) =>
		param.fixed ? [] : [[param.name, param.kind === "bool" ? String(inputOf(i).checked) : inputOf(i).value]]);
	const setup = { seed: byId("seed", HTMLInputElement).value.trim(), size: byId("size", HTMLSelectElement).value, values: Object.fromEntries(values) };
	try {
		accept(await call("restart", {}, setup));
	} catch (error) {
		part("setup-error").textContent = messageOf(error);
		part("setup-error").scrollIntoView({ block: "center" });
	}
};
