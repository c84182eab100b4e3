import {blobOf, call} from '../core/api.js';

const WIDTH = 192;
const MAX_KEPT = 600;
const MAX_FETCHES = 3;  // of a browser's six connections to one host

/** Small versions of events' pictures, fetched for the rows that are in sight. */
export class Previews {
  /**
   * Data URLs by event, the oldest first. Empty while a picture is on its way, or if it could not be had.
   * @type {Map<string, string>}
   */
  #kept = new Map();
  /** @type {Set<Element>} */
  #inSight = new Set();
  #sight = new IntersectionObserver((entries) => this.#look(entries), {rootMargin: '100px'});
  #fetches = 0;
  #signal;
  #onLoad;

  /** @param {AbortSignal} signal @param {() => void} onLoad */
  constructor(signal, onLoad) {
    this.#signal = signal;
    this.#onLoad = onLoad;
    signal.addEventListener('abort', () => this.#sight.disconnect());
  }

  /** @param {string} id */
  get(id) {
    return this.#kept.get(id);
  }

  /**
   * Serves the elements under `root` that name an event in `data-preview`.
   * @param {Element} root
   */
  watch(root) {
    this.#sight.disconnect();
    this.#inSight.clear();
    for (const element of root.querySelectorAll('[data-preview]')) this.#sight.observe(element);
  }

  /** @param {IntersectionObserverEntry[]} entries */
  #look(entries) {
    for (const {target, isIntersecting} of entries) this.#inSight[isIntersecting ? 'add' : 'delete'](target);
    for (const element of this.#inSight) {
      const id = String(element.getAttribute('data-preview'));
      if (this.#fetches < MAX_FETCHES && !this.#kept.has(id)) this.#load(id);
    }
  }

  /** @param {string} id */
  async #load(id) {
    this.#fetches++;
    this.#kept.set(id, '');
    this.#kept.set(id, await this.#fetch(id).catch(() => ''));
    if (this.#kept.size > MAX_KEPT) this.#kept.delete(this.#kept.keys().next().value);
    this.#fetches--;
    if (!this.#signal.aborted) this.#onLoad();
  }

  /** @param {string} id */
  async #fetch(id) {
    const file = await call('GetEvidence', {event_id: id}, this.#signal);
    const bitmap = await createImageBitmap(blobOf(file), {resizeWidth: WIDTH, resizeQuality: 'medium'});
    const canvas = Object.assign(document.createElement('canvas'), {width: bitmap.width, height: bitmap.height});
    canvas.getContext('2d')?.drawImage(bitmap, 0, 0);
    bitmap.close();
    return canvas.toDataURL('image/jpeg');
  }
}
