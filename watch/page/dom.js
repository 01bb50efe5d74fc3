// Building the page. All that a model says goes in as text nodes and attribute values, never as markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * Returns one of the page's own elements.
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function byId(id, type) {
	const element = document.getElementById(id);
	if (!(element instanceof type)) throw new Error(`the page has no ${type.name} called ${id}`);
	return element;
}

/** @param {string} id */
export const part = (id) => byId(id, HTMLElement);

/**
 * Makes an element. An attribute that is false or undefined is left out.
 * @param {string} tag
 * @param {Record<string, string | number | false | undefined>} attributes
 * @param {Child[]} children
 * @returns {Element}
 */
export function make(tag, attributes = {}, ...children) {
	const element = tag === "svg" || tag === "path" ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
	for (const [name, value] of Object.entries(attributes)) {
		if (value !== false && value !== undefined) element.setAttribute(name, String(value));
	}
	element.append(...nodes(children));
	return element;
}

/** @param {Child[]} children */
const nodes = (children) => children.flatMap((child) => (!child ? [] : typeof child === "string" ? new Text(child) : child));

/**
 * Gives an element these children. It keeps the nodes that it can, so that the focus,
 * a selection and a click that is under way outlast the updates of a running model.
 * @param {Node} parent
 * @param {Child[]} children
 */
export function patch(parent, ...children) {
	const wanted = nodes(children);
	wanted.forEach((node, i) => {
		const old = parent.childNodes[i];
		if (!old) {
			parent.appendChild(node);
		} else if (old.nodeName !== node.nodeName) {
			old.replaceWith(node);
		} else if (old instanceof Element && node instanceof Element) {
			copyAttributes(old, node);
			patch(old, ...node.childNodes);
		} else if (old.nodeValue !== node.nodeValue) {
			old.nodeValue = node.nodeValue;
		}
	});
	while (parent.childNodes.length > wanted.length) parent.lastChild?.remove();
}

/**
 * @param {Element} to
 * @param {Element} from
 */
function copyAttributes(to, from) {
	for (const name of to.getAttributeNames()) {
		if (!from.hasAttribute(name)) to.removeAttribute(name);
	}
	for (const { name, value } of from.attributes) {
		if (to.getAttribute(name) !== value) to.setAttribute(name, value);
	}
}

/**
 * Handles the clicks on every element with a data attribute, present or to come.
 * @param {string} name
 * @param {(value: string, element: Element, event: MouseEvent) => void} handle
 */
export function onClick(name, handle) {
	document.addEventListener("click", (event) => {
		const element = event.target instanceof Element && event.target.closest(`[data-${name}]`);
		if (element) handle(element.getAttribute(`data-${name}`) ?? "", element, event);
	});
}

/** @param {number} n */
export const whole = (n) => n.toLocaleString("en");

/**
 * Rounds a number for a label.
 * @param {number | null | undefined} n
 * @param {number} digits
 */
export function short(n, digits) {
	if (typeof n !== "number") return "–";
	if (n !== 0 && (Math.abs(n) < 1e-4 || Math.abs(n) >= 1e12)) return n.toExponential(digits - 1);
	return Math.abs(n) >= 10 ** digits ? whole(Math.round(n)) : n.toLocaleString("en", { maximumSignificantDigits: digits });
}
