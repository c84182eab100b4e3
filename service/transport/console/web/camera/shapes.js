// Zones, lines, ignored areas and privacy areas, each seen as a row of points.
import {toast} from '../core/widgets.js';

/** @typedef {'zones' | 'lines' | 'ignore' | 'privacy'} Kind The list in `analysis`. */
/** @typedef {Partial<Api.Zone & Api.Line>} Stored */
/** @typedef {{kind: Kind, index: number, key: string, name: string, points: Api.Point[], stored: Stored}} Shape */

/** @type {Record<Kind, {name: string, tool: string, symbol: import('../core/icons.js').IconName, purpose: string}>} */
export const KINDS = {
  zones: {name: 'Zone', tool: 'Zone', symbol: 'zone', purpose: 'Reports what enters and leaves'},
  lines: {name: 'Line', tool: 'Line', symbol: 'line', purpose: 'Counts what crosses'},
  ignore: {name: 'Ignored area', tool: 'Ignore', symbol: 'ignore', purpose: 'Nothing here is motion'},
  privacy: {name: 'Privacy area', tool: 'Privacy', symbol: 'privacy', purpose: 'Blanked in every picture'},
};
export const ALL_KINDS = /** @type {Kind[]} */ (Object.keys(KINDS));

/** @param {Kind} kind @param {Api.Point[]} points @returns {Stored} */
function geometry(kind, points) {
  const exact = points.map(({x, y}) => ({x: Number(x.toFixed(4)), y: Number(y.toFixed(4))}));
  return kind === 'lines' ? {start: exact[0], end: exact[1]} : {polygon: exact};
}

/**
 * The same for as long as a shape is, wherever it stands in its list. An area has no id, and is its outline.
 * @param {Kind} kind @param {Stored} stored
 */
const keyOf = (kind, {id, polygon = []}) => `${kind}.${id ?? polygon.map(({x, y}) => `${x},${y}`).join(' ')}`;

/** @param {Stored} stored */
export const pointsOf = (stored) =>
  (stored.polygon ?? [stored.start, stored.end]).map((point) => ({x: 0, y: 0, ...point}));

/**
 * Undefined for an area, and while it is not known.
 * @param {Shape} shape @param {Api.Camera} camera @returns {boolean | undefined}
 */
export function isArmed({kind, name}, camera) {
  const states = kind === 'zones' ? camera.zones_armed : kind === 'lines' ? camera.lines_armed : {};
  return Object.keys(states).includes(name) ? states[name] : undefined;
}

/** A camera's shapes, and which one is selected. Every change is saved at once. */
export class Shapes {
  selected = '';
  #model;

  /** @param {import('./model.js').CameraModel} model */
  constructor(model) {
    this.#model = model;
  }

  /** @param {Kind} kind */
  #list(kind) {
    return /** @type {Stored[]} */ (this.#model.given(`analysis.${kind}`) ?? []);
  }

  /** @returns {Shape[]} */
  all() {
    const keys = new Set();
    return ALL_KINDS.flatMap((kind) => this.#list(kind).map((stored, index) => {
      let key = keyOf(kind, stored);
      while (keys.has(key)) key += '+';  // one area on top of its twin
      keys.add(key);
      const name = stored.id ?? `${KINDS[kind].name} ${index + 1}`;
      return {kind, index, stored, key, name, points: pointsOf(stored)};
    }));
  }

  /**
   * The shape as it stands in its list now, unless someone has moved or removed it since the user saw it.
   * @param {Shape} seen
   */
  #current(seen) {
    const shape = this.find(seen.key);
    if (shape && JSON.stringify(shape.points) === JSON.stringify(seen.points)) return shape;
    toast(`Not saved: someone else has just changed ${seen.name}.`, {tone: 'bad'});
    return undefined;
  }

  /** @param {string} key */
  find(key) {
    return this.all().find((shape) => shape.key === key);
  }

  /** @param {string} key Empty selects none. */
  select(key) {
    this.selected = key;
    this.#model.dispatchEvent(new Event('change'));
  }

  /** @param {Kind} kind @param {Api.Point[]} points */
  add(kind, points) {
    const list = this.#list(kind);
    const stored = geometry(kind, points);
    for (let number = 1; (kind === 'zones' || kind === 'lines') && !stored.id; number++) {
      const id = `${KINDS[kind].name.toLowerCase()}-${number}`;
      if (!list.some((other) => other.id === id)) stored.id = id;
    }
    this.selected = keyOf(kind, stored);
    this.#model.set(`analysis.${kind}`, [...list, stored]);
  }

  /** @param {Shape} shape @param {Stored} fields */
  change(shape, fields) {
    const current = this.#current(shape);
    if (!current) return;
    const {kind, index, key} = current;
    const stored = {...current.stored, ...fields};
    const list = this.#list(kind).map((each, i) => (i === index ? stored : each));
    // A name that is taken is refused, and must not select the shape that has it.
    if (this.selected === key && !this.find(keyOf(kind, stored))) this.selected = keyOf(kind, stored);
    this.#model.set(`analysis.${kind}`, list);
  }

  /**
   * Its counts follow it only if the update that renames it does not move it too.
   * @param {Shape} shape @param {string} id
   */
  async rename(shape, id) {
    await this.#model.settled();
    this.change(this.find(shape.key) ?? shape, {id});
  }

  /** @param {Shape} shape @param {Api.Point[]} points */
  move(shape, points) {
    this.change(shape, geometry(shape.kind, points));
  }

  /** @param {Shape} shape */
  remove(shape) {
    const current = this.#current(shape);
    if (!current) return;
    const {kind, index, name, stored} = current;
    this.selected = '';
    this.#model.set(`analysis.${kind}`, this.#list(kind).filter((_, i) => i !== index));
    toast(`Removed ${name}.`, {undo: () => this.#model.set(`analysis.${kind}`, [...this.#list(kind), stored])});
  }
}
