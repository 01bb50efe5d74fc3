// Showing the values of components and resources.
import { make } from "./dom.js";

/** @import { Field, Value } from "./types.js" */

/** @param {string} handle */
export const entityLink = (handle) => make("button", { class: "link mono", "data-select": handle }, handle);

/** @param {Field} field */
export const fieldText = (field) => (field.handle ? entityLink(field.text) : field.text);

/**
 * @param {Value} value
 * @param {(field: Field) => import("./dom.js").Child} [action] makes a button for the end of a row
 */
export function valueTable(value, action) {
	const rows = value.fields.map((field) =>
		make("tr", {},
			make("th", { scope: "row" }, field.path || "value"),
			make("td", { class: "mono" }, fieldText(field)),
			action && make("td", {}, action(field))));
	return make("section", {},
		make("h3", {}, value.type),
		make("table", { class: "fields" }, make("tbody", {}, ...rows)),
		value.more && make("p", { class: "quiet small" }, "Further fields are left out."));
}
