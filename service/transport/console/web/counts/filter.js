import {idOf} from '../core/api.js';
import {cameraOptions, followCameras} from '../core/cameras.js';
import {CLASSES} from '../core/classes.js';
import {h, update} from '../core/dom.js';
import {RangeField} from '../core/range_field.js';
import {ShapeFilter} from '../core/shape_filter.js';
import {button, field, rememberQuery, select} from '../core/widgets.js';
import {DAY_MS} from '../core/zoned_time.js';

const INTERVALS = [
  ['', 'Automatic'], ['five_minutes', '5 minutes'], ['quarter_hour', '15 minutes'], ['hour', 'Hour'], ['day', 'Day'],
  ['week', 'Week'], ['month', 'Month'],
];
const CLASS_CHOICES =
  [['', 'Any class'], ...CLASSES.map(([name, label]) => [name.toLowerCase(), label]), ['each', 'Each class apart']];

/** @param {number} days */
const usualInterval = (days) => (days <= 3 ? 'hour' : days <= 100 ? 'day' : 'month');

/** The question of the Counts page, which lives in the address. */
export class CountFilter {
  #suggestions = h('datalist', {id: 'camera-names'});
  #camera = h('input', {list: 'camera-names', autocomplete: 'off', spellcheck: 'false'});
  #chips = h('div', {class: 'row chips'});
  /** @type {Api.Camera[]} */
  #known = [];
  #cameras;
  #shape;
  #class;
  #interval;
  #range;
  #onChange;

  /** @param {Page} page @param {() => void} onChange */
  constructor({query, signal}, onChange) {
    const onchange = () => this.#changed();
    this.#onChange = onChange;
    this.#cameras = new Set(query.getAll('camera').filter(Boolean));
    this.#shape = new ShapeFilter(query, [['', 'All lines'], ['zone:*', 'All zones']]);
    this.#shape.element.onchange = onchange;
    this.#class = select(CLASS_CHOICES, query.get('class') ?? '', {onchange});
    this.#interval = select(INTERVALS, query.get('by') ?? '', {onchange});
    this.#range = new RangeField(query, ['today', 'yesterday', 'week', 'month', 'year'], onchange);
    this.#camera.onchange = () => this.#addCamera();
    this.element = h('div', {class: 'card filters', role: 'search'},
      h('div', {class: 'choices'}, field('Cameras', this.#camera), field('Line or zone', this.#shape.element),
        field('Class', this.#class), field('By', this.#interval)),
      this.#chips, this.#range.element, this.#suggestions);
    followCameras(signal, (cameras) => {
      this.#known = cameras;
      update(this.#suggestions, cameraOptions(cameras));
      this.#draw();
    });
    this.#draw();
  }

  /** A part of a name will do if it fits only one camera. Any other text may be the name of a removed one. */
  #addCamera() {
    const typed = this.#camera.value.trim();
    const fitting = this.#known.map(idOf).filter((id) => id.toLowerCase().includes(typed.toLowerCase()));
    this.#camera.value = '';
    if (!typed) return;
    this.#cameras.add(fitting.length === 1 ? fitting[0] : typed);
    this.#changed();
  }

  #query() {
    return {
      camera: [...this.#cameras], ...this.#shape.query, class: [this.#class.value], by: [this.#interval.value],
      ...this.#range.query,
    };
  }

  #changed() {
    rememberQuery(this.#query());
    this.#draw();
    this.#onChange();
  }

  #draw() {
    this.#camera.placeholder = this.#cameras.size > 0 ? 'Add another' : 'All cameras';
    this.#shape.offer(this.#known, [...this.#cameras]);
    update(this.#chips, [...this.#cameras].map((id) => button(id, () => {
      this.#cameras.delete(id);
      this.#changed();
    }, {icon: 'close', class: 'chosen', 'aria-label': `Stop filtering by ${id}`})));
  }

  /**
   * The same question, of one line or zone.
   * @param {{camera: string, line?: string, zone?: string}} series
   */
  narrowed({camera, line = '', zone = ''}) {
    return {...this.#query(), camera: [camera], line: [line], zone: [zone]};
  }

  /**
   * Throws if the controls hold none.
   * @param {number} now @returns {Api.CountsRequest}
   */
  request(now) {
    const {start, end, zone} = this.#range.span(now);
    const {line: lines, zone: zones} = this.#shape.query;
    const chosen = this.#class.value;
    return {
      cameras: [...this.#cameras],
      start_time: new Date(start).toISOString(),
      end_time: new Date(end).toISOString(),
      interval: (this.#interval.value || usualInterval((end - start) / DAY_MS)).toUpperCase(),
      time_zone: zone,
      lines,
      zones: zones.filter((id) => id !== '*'),
      all_zones: zones.includes('*'),
      classes: ['', 'each'].includes(chosen) ? [] : [chosen.toUpperCase()],
      by_class: chosen === 'each',
    };
  }
}
