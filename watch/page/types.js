// What the server sends. The Go types of the same names say more.

/**
 * @typedef {object} Model
 * @property {string} name
 * @property {string} about
 * @property {Param[] | null} params
 * @property {Record<string, Record<string, string>> | null} presets
 * @property {string} suffix
 */

/** @typedef {{name: string, help: string, kind: string, valid: string, min?: string, max?: string, fixed?: boolean}} Param */
/** @typedef {{seed: string, size: string, values: Record<string, string>}} Setup */
/** @typedef {{tick: number, values: Record<string, number | null>}} Sample */

/**
 * @typedef {object} State
 * @property {string} session
 * @property {number} version
 * @property {string} run
 * @property {boolean} playing
 * @property {number} speed
 * @property {"" | "seeking" | "asking" | "starting"} busy
 * @property {number} goal
 * @property {number} replaying
 * @property {number} tick
 * @property {number} first
 * @property {number} frontier
 * @property {number} entities
 * @property {boolean} stopped
 * @property {string} failure
 * @property {string[] | null} notices
 * @property {number} clones
 * @property {number} bytes
 * @property {number} budget
 * @property {boolean} draws
 * @property {Sample | null} sample
 * @property {number} frames
 * @property {number} stories
 * @property {Setup | null} setup
 * @property {string} command
 */

/** @typedef {{action: string, tick?: number, speed?: number, handle?: string}} Control */
/** @typedef {{number: number, tick: number, bounds: {width: number, height: number}, owned: boolean, x: number, y: number, mark: number[] | null}} Caption */
/** @typedef {{path: string, text: string, number?: number, handle?: boolean}} Field */
/** @typedef {{type: string, fields: Field[], more?: boolean}} Value */
/** @typedef {{relation: string, target?: string, sources?: string[], more?: boolean}} Link */
/** @typedef {{handle: string, tick: number, life: "unborn" | "alive" | "dead", name: string, components: Value[], links: Link[]}} Entity */
/** @typedef {{type: string, path: string, before?: Field, after?: Field}} Change */
/** @typedef {{tick: number, substep?: number, system?: string, cause?: string, what: string, changes: Change[], more?: boolean}} Event */
/** @typedef {{handle: string, until: number, events: Event[], omitted: number}} Story */
/** @typedef {{handle: string, name: string, cells: string[]}} Row */
/** @typedef {{components: Record<string, number>, total: number, page: number, pages: number, columns: {type: string, path: string}[], rows: Row[]}} Table */
/** @typedef {{Plan: string, Timings: {Name: string, Barrier: boolean, Time: number}[] | null}} Profile */

export {};
