import {idOf} from './api.js';
import {byName} from './cameras.js';
import {h, update} from './dom.js';

const KINDS = /** @type {const} */ (['line', 'zone']);

/** The choice of one line or zone by name, as `line=ID` or `zone=ID` in the address. */
export class ShapeFilter {
  element = h('select', {'aria-label': 'Line or zone'});
  #general;

  /** @param {URLSearchParams} query @param {string[][]} general Values and labels of the choices that name none. */
  constructor(query, general) {
    this.#general = general;
    const kind = KINDS.find((each) => query.get(each));
    this.offer([], [], kind ? `${kind}:${query.get(kind)}` : '');
  }

  /** As a request and the address both take them. */
  get query() {
    const [kind, id] = this.element.value.split(/:(.*)/);
    return {line: kind === 'line' ? [id] : [], zone: kind === 'zone' ? [id] : []};
  }

  /**
   * What is chosen stays on offer, as a shape that was removed still has a past.
   * @param {Api.Camera[]} cameras @param {string[]} ids Of those whose shapes to offer, or none for all.
   */
  offer(cameras, ids, chosen = this.element.value) {
    const shapes = cameras.filter((camera) => ids.length === 0 || ids.includes(idOf(camera)))
      .flatMap(({analysis}) => KINDS.flatMap((kind) => (analysis?.[`${kind}s`] ?? []).map(({id}) => `${kind}:${id}`)));
    const named = [...new Set([...shapes, chosen])].filter((value) => !this.#general.some(([key]) => key === value));
    const choices = named.sort(byName.compare).map((value) => [value, value.replace('line:', 'Line ')
      .replace('zone:', 'Zone ')]);
    update(this.element, [...this.#general, ...choices].map(([value, text]) => h('option', {value}, text)));
    this.element.value = chosen;
  }
}
