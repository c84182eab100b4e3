import {refusal} from './api.js';
import {h, update} from './dom.js';
import {field, segments, select} from './widgets.js';
import {addDays, HOUR_MS, instantOf, isZone, LOCAL_ZONE, wallClock, zoneChoices} from './zoned_time.js';

/** @typedef {'hour' | 'today' | 'yesterday' | 'week' | 'month' | 'year'} Preset */
/** @typedef {{start: number, end: number, zone: string}} Span It never reaches into the future. */

const NAMES = {
  hour: 'Last hour', today: 'Today', yesterday: 'Yesterday', week: '7 days', month: '30 days', year: '12 months',
};

/**
 * The first and the last date, each with its time of day unless the whole day is meant.
 * @param {string} preset @param {string} zone @param {number} now
 */
function boundsOf(preset, zone, now) {
  const [today] = wallClock(now, zone);
  const [year, month] = today.split('-').map(Number);
  if (preset === 'hour') return [wallClock(now - HOUR_MS, zone), [today]];
  if (preset === 'yesterday') return [[addDays(today, -1)], [addDays(today, -1)]];
  if (preset === 'year') return [[new Date(Date.UTC(year - 1, month)).toISOString().slice(0, 10)], [today]];
  return [[addDays(today, {week: -6, month: -29}[preset] ?? 0)], [today]];
}

/** One end of a range. Its date and time are apart, as one control for both has no value until both are filled in. */
class Bound {
  /** @param {string} name */
  constructor(name) {
    this.date = h('input', {type: 'date', required: true, min: '2000-01-01', max: '2999-12-31', 'aria-label': name});
    this.time = h('input', {type: 'time', 'aria-label': `${name}, time of day`});
    this.element = h('div', {class: 'field bound'}, h('span', {}, name), h('div', {}, this.date, this.time));
  }

  get parts() {
    return [this.date.value, this.time.value];
  }

  set parts([date, time]) {
    this.date.value = date ?? '';
    this.time.value = time ?? '';
  }
}

/** The controls for a stretch of time and its time zone, which they read from the address and give back for it. */
export class RangeField {
  #choices = h('div', {class: 'field presets'});
  #from = new Bound('From');
  #to = new Bound('To');
  #ends = h('div', {class: 'bounds'}, this.#from.element, this.#to.element);
  /** Empty while the bounds hold the range. */
  #preset;
  #presets;
  #zone;
  #onChange;

  /** @param {URLSearchParams} query @param {Preset[]} presets @param {() => void} onChange */
  constructor(query, presets, onChange) {
    const zone = query.get('tz') || LOCAL_ZONE;
    this.#zone = select(zoneChoices(zone), zone, {onchange: onChange});
    this.#presets = presets;
    this.#onChange = onChange;
    this.#preset = query.has('from') || query.has('to') ? '' :
      String(presets.find((name) => name === query.get('range')) ?? 'today');
    this.#from.parts = (query.get('from') ?? '').split('T');
    this.#to.parts = (query.get('to') ?? '').split('T');
    this.#ends.onchange = onChange;
    this.element = h('div', {class: 'range'}, this.#choices, field('Time zone', this.#zone), this.#ends);
    this.#draw();
  }

  get query() {
    const [from, to] = [this.#from, this.#to].map(({parts}) => parts.filter(Boolean).join('T'));
    return {range: [this.#preset], from: this.#preset ? [] : [from], to: this.#preset ? [] : [to],
      tz: [this.#zone.value]};
  }

  /** @param {number} now */
  #bounds(now) {
    if (!isZone(this.#zone.value)) throw refusal(`there is no time zone called “${this.#zone.value}”`);
    if (this.#preset) return boundsOf(this.#preset, this.#zone.value, now);
    const ends = [this.#from, this.#to];
    if (ends.some(({date}) => !date.validity.valid)) throw refusal('fill in the dates of From and To');
    if (ends.some(({time}) => !time.validity.valid)) throw refusal('complete the time of day, or leave it empty');
    return ends.map(({parts}) => parts);
  }

  /**
   * Throws if the controls hold none.
   * @returns {Span}
   */
  span(now = Date.now()) {
    const zone = this.#zone.value;
    const [[first, from], [last, to]] = this.#bounds(now);
    if (this.#preset === 'hour') return {start: now - HOUR_MS, end: now, zone};
    const [start, end] = [instantOf(first, from, zone), instantOf(to ? last : addDays(last, 1), to, zone)];
    if (end <= start) throw refusal('From must come before To');
    if (now <= start) throw refusal('this time has not come yet');
    return {start, end: Math.min(end, now), zone};
  }

  #draw() {
    this.#ends.hidden = Boolean(this.#preset);
    const choices = [...this.#presets.map((name) => [name, NAMES[name]]), ['', 'Other']];
    update(this.#choices, h('span', {}, 'When'), segments('When', choices, this.#preset, (preset) => {
      if (!preset && this.#preset && isZone(this.#zone.value)) {
        [this.#from.parts, this.#to.parts] = this.#bounds(Date.now());
      }
      this.#preset = preset;
      this.#draw();
      this.#onChange();
    }));
  }
}
