import {armedText} from '../arming/state.js';
import {call, idOf} from '../core/api.js';
import {cameraAddress, conditionOf, hasPicture} from '../core/camera_state.js';
import {arrange, h, update} from '../core/dom.js';
import {codecName, sentence, size} from '../core/format.js';
import {icon} from '../core/icons.js';
import {debounced, poll} from '../core/poll.js';
import {badge, iconButton, labelTags} from '../core/widgets.js';

const MAX_THUMBNAILS = 1000;  // of one request

/** One camera on the wall. Only a tile that is in sight has content, so a thousand cost little. */
class Tile {
  #picture = h('img', {alt: '', hidden: true, decoding: 'async'});
  #overlay = h('div', {class: 'overlay'});
  #details = h('div', {class: 'details'});
  #onEdit;
  inSight = false;

  /** @param {Api.Camera} camera @param {((camera: Api.Camera) => void) | undefined} onEdit */
  constructor(camera, onEdit) {
    this.camera = camera;
    this.#onEdit = onEdit;
    this.link = h('a', {href: cameraAddress(idOf(camera))}, idOf(camera));
    this.element = h('li', {class: 'tile', 'data-id': idOf(camera)},
      h('div', {class: 'screen'}, this.#picture, this.#overlay), h('h2', {}, this.link), this.#details);
  }

  draw() {
    const {camera} = this;
    if (!this.inSight || !hasPicture(camera)) this.showPicture(undefined);
    if (!this.inSight) return;
    const [tone, condition] = conditionOf(camera);
    const source = camera.stream?.size;
    // A gray thumbnail is always 4:3, whatever its camera is.
    if (source) this.#picture.style.setProperty('--shape', String(source.width / source.height));
    this.element.classList.toggle('moving', camera.motion);
    const armed = armedText(camera);
    update(this.#overlay,
      !hasPicture(camera) && h('div', {class: 'why', 'data-key': 'why'}, icon(camera.paused ? 'pause' : 'offline'),
        camera.state_reason && !camera.paused && h('p', {}, sentence(camera.state_reason))),
      camera.motion && h('span', {class: 'flag', 'data-key': 'motion'}, icon('motion'), 'Motion'),
      armed !== 'Armed' &&
        h('span', {class: 'flag arming', 'data-key': 'armed'}, icon(armed === 'Disarmed' ? 'disarmed' : 'bell'), armed),
      this.#onEdit && iconButton('edit', `Edit ${idOf(camera)}`, () => this.#onEdit?.(this.camera)));
    const stream = camera.stream && `${size(source)} · ${codecName(camera.stream.codec)}`;
    const tags = labelTags(camera.labels);
    const worker = camera.worker && h('span', {class: 'tag', title: 'Its worker'}, camera.worker);
    update(this.#details, badge(tone, condition), h('p', {}, worker, tags.length > 0 ? tags : !worker && stream));
  }

  /** @param {string | undefined} jpeg In base64. */
  showPicture(jpeg) {
    this.#picture.hidden = !jpeg;
    if (jpeg) this.#picture.src = `data:image/jpeg;base64,${jpeg}`;
    else this.#picture.removeAttribute('src');
  }
}

/** The tiles, with thumbnails for those in sight, all in one request. */
export class CameraGrid {
  element = h('ul', {class: 'wall', 'aria-label': 'Cameras'});
  /** @type {Map<string, Tile>} */
  #tiles = new Map();
  #sight = new IntersectionObserver((entries) => this.#look(entries), {rootMargin: '150px'});
  #fetchSoon;
  #onEdit;

  /** @param {AbortSignal} signal @param {((camera: Api.Camera) => void) | undefined} onEdit */
  constructor(signal, onEdit) {
    this.#onEdit = onEdit;
    const hideAll = () => this.#tiles.forEach((tile) => tile.showPicture(undefined));
    this.#fetchSoon = debounced(150, poll(signal, 2000, () => this.#fetchThumbnails(signal), hideAll));
    this.element.onkeydown = (event) => this.#move(event);
    signal.addEventListener('abort', () => this.#sight.disconnect());
  }

  /** @param {Api.Camera[]} cameras */
  show(cameras) {
    const before = this.#tiles;
    this.#tiles = new Map(cameras.map((camera) => {
      const tile = before.get(idOf(camera)) ?? new Tile(camera, this.#onEdit);
      if (!before.delete(idOf(camera))) this.#sight.observe(tile.element);
      tile.camera = camera;
      tile.draw();
      return [idOf(camera), tile];
    }));
    for (const tile of before.values()) this.#sight.unobserve(tile.element);
    arrange(this.element, [...this.#tiles.values()].map((tile) => tile.element));
  }

  /** @param {IntersectionObserverEntry[]} entries */
  #look(entries) {
    for (const {target, isIntersecting} of entries) {
      const tile = this.#tiles.get(target.getAttribute('data-id') ?? '');
      if (!tile || tile.element !== target) continue;
      tile.inSight = isIntersecting;
      tile.draw();
    }
    this.#fetchSoon();
  }

  /** @param {AbortSignal} signal */
  async #fetchThumbnails(signal) {
    const wanted = [...this.#tiles].filter(([, tile]) => tile.inSight && hasPicture(tile.camera))
      .slice(0, MAX_THUMBNAILS);
    if (wanted.length === 0) return;
    const {thumbnails} = await call('BatchGetThumbnails', {cameras: wanted.map(([id]) => id)}, signal);
    const pictures = new Map(thumbnails.map(({camera, jpeg}) => [camera, jpeg]));
    for (const [id, tile] of wanted) if (tile.inSight && hasPicture(tile.camera)) tile.showPicture(pictures.get(id));
  }

  /** @param {KeyboardEvent} event */
  #move(event) {
    const columns = getComputedStyle(this.element).gridTemplateColumns.split(' ').length;
    const step = {ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns}[event.key];
    if (!step || event.altKey) return;
    const tiles = [...this.#tiles.values()];
    event.preventDefault();
    tiles[tiles.findIndex((tile) => tile.element.contains(document.activeElement)) + step]?.link.focus();
  }
}
