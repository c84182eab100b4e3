import {call, hasStatus, sameAt, updateCamera, valueAt} from '../core/api.js';
import {toast, toastError} from '../core/widgets.js';

/**
 * One camera as the service last told it, under the user's changes that are still on their way. Changes are sent
 * at once, one call at a time, and those made meanwhile share the next. Fires `change`.
 */
export class CameraModel extends EventTarget {
  /** @type {Map<string, unknown>} */
  #queued = new Map();
  /** @type {Map<string, unknown>} */
  #sent = new Map();
  #saves = 0;
  #saved = Promise.resolve();
  /**
   * Of the camera from which the queued lists were made. A list is replaced whole, which must not undo what
   * someone else has drawn.
   * @type {Api.Camera | undefined}
   */
  #basis;

  /** @param {Api.Camera} camera */
  constructor(camera) {
    super();
    this.camera = camera;
  }

  get saving() {
    return this.#sent.size > 0;
  }

  /**
   * As the user has set it, or undefined.
   * @param {string} path
   */
  given(path) {
    const unsaved = [this.#queued, this.#sent].find((values) => values.has(path));
    return unsaved ? unsaved.get(path) : valueAt(this.camera, path);
  }

  /**
   * As it applies.
   * @param {string} path Under `analysis`.
   */
  effective(path) {
    return this.given(`analysis.${path}`) ?? valueAt(this.camera.effective_analysis, path);
  }

  /** @param {string} path @param {unknown} value Undefined returns it to its default. */
  set(path, value) {
    if (Array.isArray(value) && !this.#sent.has(path)) this.#basis ??= this.camera;
    this.#queued.set(path, value);
    // So that changes made together are sent together.
    queueMicrotask(() => this.saving || (this.#saved = this.#save()));
    this.dispatchEvent(new Event('change'));
  }

  /** Resolves once nothing waits to be sent, so that the next change goes alone. */
  async settled() {
    await null;
    while (this.saving) await this.#saved;
  }

  /** @param {AbortSignal} [signal] */
  async reload(signal) {
    const saves = this.#saves;
    const camera = await call('GetCamera', {name: this.camera.name}, signal);
    if (saves !== this.#saves || this.saving) return;  // the reply may be from before a change
    this.camera = camera;
    this.dispatchEvent(new Event('change'));
  }

  async #save() {
    while (this.#queued.size > 0) {
      [this.#sent, this.#queued] = [this.#queued, new Map()];
      const lists = [...this.#sent.keys()].filter((path) => Array.isArray(this.#sent.get(path)));
      const basis = this.#basis ?? this.camera;
      this.#basis = undefined;
      const etag = lists.length === 0 ? undefined : (sameAt(lists, basis, this.camera) ? this.camera : basis).etag;
      try {
        this.camera = await updateCamera(this.camera.name, this.#sent, {etag});
      } catch (error) {
        this.#queued.clear();
        this.#basis = undefined;
        if (hasStatus(error, 'ABORTED')) toast('Not saved: someone else has just changed this camera.', {tone: 'bad'});
        else toastError(error);
      }
      this.#saves++;
      this.#sent = new Map();
      this.dispatchEvent(new Event('change'));
    }
  }
}
