import {svg, update} from '../core/dom.js';
import {count} from '../core/format.js';
import {ARROWS, NEAR_PIXELS, pointOf, rectangle, shifted} from './geometry.js';
import {draftFigure, shapeFigure, suggestionFigure} from './shape_layer.js';
import {isArmed} from './shapes.js';

/** @typedef {import('./shapes.js').Kind} Kind */
/** @typedef {import('./shapes.js').Shape} Shape */

/** Shows a camera's shapes over its picture, and lets an administrator draw and move them. */
export class ShapeEditor {
  element = svg('svg', {class: 'shapes'});
  /** @type {Kind | undefined} */
  tool;
  /** @type {Api.Area[]} */
  suggestions = [];
  /** @type {import('./today.js').Today | undefined} */
  today;
  /** @type {Api.Point[]} */
  #placed = [];
  #cursor = {x: 0.5, y: 0.5};
  /**
   * Where the button went down, and what it holds.
   * @type {{from: Api.Point, shape?: Shape, corner?: number} | null}
   */
  #press = null;
  #model;
  #shapes;
  #admin;
  #onTool;

  /**
   * @param {import('./model.js').CameraModel} model @param {import('./shapes.js').Shapes} shapes
   * @param {Page} page @param {() => void} onTool
   */
  constructor(model, shapes, {admin, signal}, onTool) {
    this.#model = model;
    this.#shapes = shapes;
    this.#admin = admin;
    this.#onTool = onTool;
    const {element} = this;
    const resizing = new ResizeObserver(() => this.draw());
    resizing.observe(element);
    signal.addEventListener('abort', () => resizing.disconnect());
    element.setAttribute('role', admin ? 'application' : 'img');
    element.setAttribute('aria-label', 'Zones, lines and areas');
    if (!admin) return;
    element.setAttribute('aria-describedby', 'stage-hint');
    element.tabIndex = 0;
    element.onpointerdown = (event) => this.#down(event);
    element.onpointermove = (event) => this.#follow(event);
    element.onpointerup = (event) => this.#up(event);
    element.onpointercancel = () => (this.#press = null);
    element.onkeydown = (event) => {
      if (!event.altKey && !event.ctrlKey && !event.metaKey && this.#key(event)) event.preventDefault();
      this.draw();
    };
  }

  /** @param {Kind | undefined} tool */
  choose(tool) {
    this.tool = tool;
    this.#placed = [];
    this.#press = null;
    if (tool) this.#shapes.select('');
    this.element.classList.toggle('drawing', Boolean(tool));
    this.element.focus({preventScroll: true});
    this.#onTool();
    this.draw();
  }

  get hint() {
    if (this.tool === 'lines') return 'Drag, or click both ends. Keys: arrows aim, Space places, Esc cancels.';
    if (this.tool) return 'Drag a rectangle, or click each corner, then the first. Keys: arrows, Space, Enter, Esc.';
    return this.#admin && this.#shapes.selected ? 'Drag it or its corners. Arrows nudge it, Delete removes it.' : '';
  }

  draw() {
    const size = this.element.getBoundingClientRect();
    const held = this.#press?.shape;
    update(this.element,
      this.suggestions.map((area) => suggestionFigure(area, size)),
      this.#shapes.all().map((shape) => {
        const selected = shape.key === this.#shapes.selected;
        const points = held?.key === shape.key ? this.#dragged(held) : shape.points;
        const disarmed = isArmed(shape, this.#model.camera) === false;
        const look = {selected, handles: selected && this.#admin, note: this.#note(shape), disarmed};
        return shapeFigure({...shape, points}, size, look);
      }),
      this.tool && draftFigure(this.tool, this.#swept() ?? [...this.#placed, this.#cursor], size));
  }

  /** @param {Shape} shape */
  #note({kind, name}) {
    const figure = kind === 'zones' ? this.#model.camera.occupancy[name] : this.today?.total(name) ?? 0;
    return figure > 0 ? ` · ${count(figure)}` : '';
  }

  /** @param {Api.Point} a @param {Api.Point | undefined} b */
  #near(a, b) {
    const {width, height} = this.element.getBoundingClientRect();
    return b !== undefined && Math.hypot((a.x - b.x) * width, (a.y - b.y) * height) < NEAR_PIXELS;
  }

  /** The line or rectangle that one drag makes. */
  #swept() {
    const [a, b] = [this.#press?.from, this.#cursor];
    if (!a || this.#placed.length > 0 || this.#near(a, b)) return undefined;
    return this.tool === 'lines' ? [a, b] : rectangle(a, b);
  }

  /** @param {Shape} shape */
  #dragged({points}) {
    const {from = this.#cursor, corner} = this.#press ?? {};
    if (this.#near(from, this.#cursor)) return points;
    if (corner === undefined) return shifted(points, this.#cursor.x - from.x, this.#cursor.y - from.y);
    return points.map((point, i) => (i === corner ? this.#cursor : point));
  }

  /** @param {PointerEvent} event */
  #follow(event) {
    this.#cursor = pointOf(event, this.element);
    if (this.tool || this.#press) this.draw();
  }

  /** @param {PointerEvent} event */
  #down(event) {
    if (event.button !== 0) return;
    this.#follow(event);
    this.element.setPointerCapture(event.pointerId);
    this.#press = {from: this.#cursor};
    if (this.tool) return;
    const target = /** @type {SVGElement} */ (event.target);
    const key = target.closest('.shape')?.getAttribute('data-key') ?? '';
    this.#press.shape = this.#shapes.find(key);
    this.#press.corner = target.dataset.corner ? Number(target.dataset.corner) : undefined;
    this.#shapes.select(key);
  }

  /** @param {PointerEvent} event */
  #up(event) {
    if (!this.#press) return;
    this.#follow(event);
    const {shape} = this.#press;
    const [swept, moved] = [this.#swept(), shape && this.#dragged(shape)];
    this.#press = null;
    if (this.tool && swept) this.#finish(swept);
    else if (this.tool) this.#place();
    else if (shape && moved && moved !== shape.points) this.#shapes.move(shape, moved);
    this.draw();
  }

  /** A second click on the first or latest corner closes a polygon, so a double click does too. */
  #place() {
    const again = this.#near(this.#cursor, this.#placed[0]) || this.#near(this.#cursor, this.#placed.at(-1));
    if (!again) this.#placed.push(this.#cursor);
    if (again || this.tool === 'lines') this.#finish(this.#placed);
  }

  /** @param {Api.Point[]} points */
  #finish(points) {
    const kind = this.tool;
    if (!kind || points.length < (kind === 'lines' ? 2 : 3)) return;
    this.choose(undefined);
    this.#shapes.add(kind, points);
  }

  /**
   * Whether the key was taken.
   * @param {KeyboardEvent} event
   */
  #key({key, shiftKey}) {
    const [dx, dy] = (ARROWS[key] ?? [0, 0]).map((way) => way * (shiftKey ? 0.1 : 0.02));
    const shape = this.#shapes.find(this.#shapes.selected);
    const erase = key === 'Backspace' || key === 'Delete';
    if (this.tool) {
      if (dx || dy) [this.#cursor] = shifted([this.#cursor], dx, dy);
      else if (key === ' ') this.#place();
      else if (key === 'Enter') this.#finish(this.#placed);
      else if (key === 'Escape') this.choose(undefined);
      else if (erase) this.#placed.pop();
      else return false;
    } else if (!shape) return false;
    else if (dx || dy) this.#shapes.move(shape, shifted(shape.points, dx / 4, dy / 4));
    else if (key === 'Escape') this.#shapes.select('');
    else if (erase) this.#shapes.remove(shape);
    else return false;
    return true;
  }
}
