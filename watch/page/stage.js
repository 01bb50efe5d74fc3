// The model's picture. The server paints each frame for this screen, so it is sharp and its size is bounded.
import { call, request } from "./api.js";
import { byId, part, patch, whole } from "./dom.js";
import { select } from "./entity.js";
import { changed, complain, keepFresh, move, onChange, place } from "./store.js";

/** @import { Caption } from "./types.js" */
/** @typedef {{width: number, height: number, density: number, x: number, y: number, zoom: number}} Camera */

const maxSide = 4096;
const maxZoom = 1e5;
const canvas = byId("picture", HTMLCanvasElement);
const size = { width: 0, height: 0, density: 1 };

/** @type {{caption: Caption, camera: Camera} | undefined} */
let shown;
let hint = "";

new ResizeObserver(() => {
	const { width, height } = part("stage").getBoundingClientRect();
	const density = Math.min(devicePixelRatio, 8, maxSide / Math.max(width, height, 1));
	Object.assign(size, { width: Math.round(part("stage").clientWidth * density), height: Math.round(part("stage").clientHeight * density), density });
	changed();
}).observe(part("stage"));

/** @returns {Camera} */
const camera = () => ({ ...size, x: place.x, y: place.y, zoom: place.zoom });

/**
 * Returns the size of the whole picture on the page, under a camera.
 * @param {Camera} c
 */
function extent(c) {
	const { width, height } = shown?.caption.bounds ?? { width: 1, height: 1 };
	const scale = (c.zoom * Math.min(c.width / width, c.height / height)) / c.density;
	return { across: width * scale, down: height * scale };
}

/** @param {number} share */
const clamp = (share) => Math.min(Math.max(share, 0), 1);

/**
 * Zooms about a point, which is measured from the middle.
 * @param {number} factor
 */
export function zoomBy(factor, right = 0, down = 0) {
	const zoom = Math.min(Math.max(place.zoom * factor, 1), maxZoom);
	const before = extent(camera());
	const kept = place.following ? 0 : 1 - place.zoom / zoom;
	if (zoom === 1 && !place.following) fit();
	else move({ zoom, x: clamp(place.x + (kept * right) / before.across), y: clamp(place.y + (kept * down) / before.down) });
}

export const fit = () => move({ zoom: 1, x: 0.5, y: 0.5, following: false });

/**
 * @param {number} right
 * @param {number} down
 */
function pan(right, down) {
	const all = extent(camera());
	move({ x: clamp(place.x + right / all.across), y: clamp(place.y + down / all.down), following: false });
}

/**
 * Selects what is at a point of the frame on screen.
 * @param {number} left
 * @param {number} top
 */
async function pick(left, top) {
	if (!shown) return;
	const { camera: c, caption } = shown;
	/** @type {string | null} */
	const handle = await call("pick", { ...c, left: clamp(left / canvas.clientWidth) * c.width, top: clamp(top / canvas.clientHeight) * c.height });
	hint = caption.owned ? "" : "The model's Draw does not say whose its shapes are; Canvas.Owner does. The table lists every entity.";
	if (handle) select(handle);
	else changed();
}

/** Stretches the frame on screen to where the camera now is, until the next one comes. */
function preview() {
	if (!shown) return;
	const [was, now] = [shown.camera, camera()];
	const all = extent(now);
	const scale = now.zoom / was.zoom;
	canvas.style.transform = `translate(${(was.x - now.x) * all.across}px, ${(was.y - now.y) * all.down}px) scale(${scale})`;
	const { mark } = shown.caption;
	part("mark").hidden = !mark;
	if (!mark) return;
	part("mark").style.left = `calc(50% + ${(mark[0] - now.x) * all.across}px)`;
	part("mark").style.top = `calc(50% + ${(mark[1] - now.y) * all.down}px)`;
}

keepFresh(
	(state) => (state.draws && size.width && size.height ? [state.frames, size, place.zoom, place.selected, place.following || [place.x, place.y]] : null),
	0,
	async () => {
		const asked = camera();
		const response = await request("frame", { ...asked, mark: place.selected, follow: place.following });
		const pixels = new Uint8ClampedArray(await response.arrayBuffer());
		const header = response.headers.get("Shoal-Frame");
		[canvas.width, canvas.height] = [asked.width, asked.height];
		shown = undefined;
		part("mark").hidden = true;
		if (!header) return;
		/** @type {Caption} */
		const caption = JSON.parse(header);
		canvas.getContext("2d")?.putImageData(new ImageData(pixels, asked.width, asked.height), 0, 0);
		canvas.dataset.tick = String(caption.tick);
		shown = { caption, camera: { ...asked, x: caption.x, y: caption.y } };
		move(place.following ? { x: caption.x, y: caption.y } : {});
	},
);

onChange((state) => {
	part("stage").hidden = !state.draws;
	document.querySelector("main")?.classList.toggle("undrawn", !state.draws);
	const behind = shown && state.playing && state.speed === 0 && `Picture of tick ${whole(shown.caption.tick)}`;
	patch(part("caption"), hint || behind);
	preview();
});

/** @type {{x: number, y: number, moved: boolean} | undefined} */
let drag;
const stage = part("stage");

/** @param {MouseEvent} event */
function pointOf(event) {
	const { left, top } = stage.getBoundingClientRect();
	return { left: event.clientX - left - stage.clientLeft, top: event.clientY - top - stage.clientTop };
}

canvas.onpointerdown = (event) => {
	if (event.button !== 0) return;
	canvas.setPointerCapture(event.pointerId);
	drag = { x: event.clientX, y: event.clientY, moved: false };
};
canvas.onpointermove = (event) => {
	const slip = 4;
	if (!drag || (!drag.moved && Math.hypot(event.clientX - drag.x, event.clientY - drag.y) < slip)) return;
	pan(drag.x - event.clientX, drag.y - event.clientY);
	drag = { x: event.clientX, y: event.clientY, moved: true };
};
canvas.onpointerup = (event) => {
	const { left, top } = pointOf(event);
	if (drag && !drag.moved) pick(left, top).catch(complain);
	drag = undefined;
};
canvas.onpointercancel = () => (drag = undefined);
stage.addEventListener("wheel", (event) => {
	event.preventDefault();
	const { left, top } = pointOf(event);
	const notches = event.deltaY / (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 100 : 3);
	zoomBy(1.3 ** -notches, left - stage.clientWidth / 2, top - stage.clientHeight / 2);
}, { passive: false });
canvas.onkeydown = (event) => {
	const stride = event.shiftKey ? 8 : 48;
	const way = new Map([["ArrowLeft", [-1, 0]], ["ArrowRight", [1, 0]], ["ArrowUp", [0, -1]], ["ArrowDown", [0, 1]]]).get(event.key);
	if (way) pan(way[0] * stride, way[1] * stride);
	else if (event.key === "Enter") pick(stage.clientWidth / 2, stage.clientHeight / 2).catch(complain);
	else return;
	event.preventDefault();
};
part("zoom-in").onclick = () => zoomBy(2);
part("zoom-out").onclick = () => zoomBy(0.5);
part("fit").onclick = fit;
