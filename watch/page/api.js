// Talking to the server.
import { byId, part } from "./dom.js";

/** @typedef {Record<string, string | number | boolean>} Query */

/** The server's answer to a request that it would not carry out. Any other error is a lost connection. */
export class Refusal extends Error {}

/** @type {Promise<void> | undefined} */
let asking;

/** Asks the user for the token, once for all the requests that need it. */
function askForToken() {
	const dialog = byId("login", HTMLDialogElement);
	const field = byId("token", HTMLInputElement);
	asking ??= new Promise((resolve) => {
		part("login-error").textContent = sessionStorage.getItem("token") ? "That token was wrong." : "";
		dialog.showModal();
		dialog.onclose = () => {
			sessionStorage.setItem("token", field.value);
			field.value = "";
			asking = undefined;
			resolve();
		};
	});
	return asking;
}

/**
 * @param {string} route
 * @param {Query} query
 * @param {object} [body]
 * @returns {Promise<Response>}
 */
export async function request(route, query, body) {
	const search = new URLSearchParams(Object.entries(query).map(([name, value]) => [name, String(value)]));
	for (;;) {
		const token = sessionStorage.getItem("token");
		const response = await fetch(`api/${route}?${search}`, {
			method: body ? "POST" : "GET",
			headers: token ? { Authorization: `Bearer ${encodeURIComponent(token)}` } : {},
			body: body ? JSON.stringify(body) : null,
			cache: "no-store",
		});
		if (response.ok) return response;
		if (response.status !== 401) throw new Refusal((await response.text()).trim());
		if (token === sessionStorage.getItem("token")) await askForToken();
	}
}

/**
 * @template T
 * @param {string} route
 * @param {Query} [query]
 * @param {object} [body]
 * @returns {Promise<T>}
 */
export async function call(route, query = {}, body) {
	return (await request(route, query, body)).json();
}

/** @param {number} milliseconds */
export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Refusal ? error.message : "The server does not answer. Is it still running?");
