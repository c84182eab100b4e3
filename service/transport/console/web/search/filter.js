import {rectangle} from '../camera/geometry.js';
import {pointsOf} from '../camera/shapes.js';
import {idOf, refusal} from '../core/api.js';
import {followCameras} from '../core/cameras.js';
import {CLASSES} from '../core/classes.js';
import {h, update} from '../core/dom.js';
import {RangeField} from '../core/range_field.js';
import {field, select} from '../core/widgets.js';

const DRAWN = '*';  // no zone's id
const LENGTHS =
  [['', 'Any time'], ['2', '2 s or more'], ['5', '5 s or more'], ['15', '15 s or more'], ['60', '1 min or more']];

/** @param {string} id */
export const searchAddress = (id) => `#/search?camera=${encodeURIComponent(id)}`;

/** @param {HTMLSelectElement} list @param {string[][]} choices @param {string} value */
function offer(list, choices, value) {
  const all = choices.some(([key]) => key === value) ? choices : [...choices, [value, value]];
  update(list, all.map(([key, text]) => h('option', {value: key}, text)));
  list.value = value;
}

/** The question of the Search page, which lives in the address. */
export class SearchFilter {
  #camera = h('select');
  #region = h('select');
  /** @type {Api.Zone[] | undefined} Of the chosen camera, once they are known. */
  #zones;
  /** Two opposite corners, as `x,y,x,y`. */
  #corners;
  #class;
  #length;
  #onChange;

  /** @param {Page} page @param {() => void} onChange */
  constructor({query, signal}, onChange) {
    this.#onChange = onChange;
    this.#corners = query.get('region') ?? '';
    const classes = [['', 'Anything'], ...CLASSES.map(([name, label]) => [name.toLowerCase(), label])];
    this.#class = select(classes, query.get('class') ?? '', {onchange: onChange});
    this.#length = select(LENGTHS, query.get('lasting') ?? '', {onchange: onChange});
    this.range = new RangeField(query, ['hour', 'today', 'yesterday', 'week'], onChange);
    this.#offerCameras([], query.get('camera') ?? '');
    this.#offerRegions(query.get('zone') || (this.#corners && DRAWN));
    this.#region.onchange = onChange;
    this.#camera.onchange = () => {
      this.#zones = undefined;
      this.draw(undefined);
    };
    this.element = h('div', {class: 'card filters', role: 'search'},
      h('div', {class: 'choices'}, field('Camera', this.#camera), field('Region', this.#region),
        field('Class', this.#class), field('Lasting', this.#length)),
      this.range.element);
    followCameras(signal, (cameras) => {
      const only = !this.camera && cameras.length === 1;
      this.#offerCameras(cameras, only ? idOf(cameras[0]) : this.camera);
      if (only) onChange();
    });
  }

  /** @param {Api.Camera[]} cameras @param {string} chosen */
  #offerCameras(cameras, chosen) {
    offer(this.#camera, [['', 'Choose…'], ...cameras.map(idOf).map((id) => [id, id])], chosen);
  }

  /** @param {string} chosen */
  #offerRegions(chosen) {
    offer(this.#region, [['', 'Whole picture'], ...this.#corners ? [[DRAWN, 'Rectangle']] : [],
      ...(this.#zones ?? []).map(({id}) => [id, `Zone ${id}`])], chosen);
  }

  get camera() {
    return this.#camera.value;
  }

  get zones() {
    return this.#zones;
  }

  set zones(zones) {
    this.#zones = zones;
    this.#offerRegions(this.#region.value);
  }

  get #zone() {
    return this.#region.value === DRAWN ? '' : this.#region.value;
  }

  /** @param {Api.Point[] | undefined} corners None takes the whole picture. */
  draw(corners) {
    this.#corners = (corners ?? []).flatMap(({x, y}) => [x, y]).map((value) => Number(value.toFixed(3))).join();
    this.#offerRegions(this.#corners && DRAWN);
    this.#onChange();
  }

  get query() {
    return {
      camera: [this.camera], region: [this.#region.value === DRAWN ? this.#corners : ''], zone: [this.#zone],
      class: [this.#class.value], lasting: [this.#length.value], ...this.range.query,
    };
  }

  /** None for the whole picture, and for what is no region. */
  get polygon() {
    const zone = this.#zones?.find(({id}) => id === this.#zone);
    if (zone) return pointsOf(zone);
    const values = this.#corners.split(',').map(Number);
    const valid = this.#region.value === DRAWN && values.length === 4 && values.every((each) => each >= 0 && each <= 1);
    return valid ? rectangle({x: values[0], y: values[1]}, {x: values[2], y: values[3]}) : undefined;
  }

  /** Without its times. Throws if the region is none, which must not pass for the whole picture. */
  request() {
    const {polygon} = this;
    if (this.#region.value && !polygon) {
      throw refusal(this.#zone ? `this camera has no zone “${this.#zone}”` : 'the address names no region');
    }
    return {
      name: `cameras/${this.camera}`,
      region: polygon && {polygon},
      classes: this.#class.value ? [this.#class.value.toUpperCase()] : [],
      min_duration_seconds: Number(this.#length.value),
    };
  }
}
