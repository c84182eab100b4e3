import {h, svg, update} from '../core/dom.js';
import {rounded} from '../core/format.js';
import {timeText} from '../core/zoned_time.js';
import {bucketName, figuresOf, isWithinDays} from './figures.js';
import {watchedText} from './watched.js';

/** @typedef {import('./report.js').Report} Report */
/** @typedef {import('./report.js').Sum} Sum */
/** @typedef {{key: import('./figures.js').Key, down?: boolean}} Layer Later ones lie over earlier ones. */

const MAX_TICKS = 8;
const TICK_STEPS = [1, 2, 3, 4, 6, 12, 24, 36, 48, 72, 96, 144, 288];

/**
 * The least round, even number that is as large, so that the middle of the scale is whole too.
 * @param {number} value
 */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  return [1, 2, 3, 4, 5, 6, 8, 10].map((step) => step * power).find((top) => top >= value && top % 2 === 0) ?? 2;
}

/**
 * Neighbours are joined, so that a hatching runs on.
 * @param {Sum[]} sums @param {string} kind @param {(sum: Sum) => boolean} holds
 */
function bands(sums, kind, holds) {
  /** @type {number[][]} */
  const runs = [];
  sums.forEach((sum, i) => {
    const last = runs.at(-1);
    if (holds(sum) && last?.[1] === i) last[1]++;
    else if (holds(sum)) runs.push([i, i + 1]);
  });
  return runs.map(([from, to]) =>
    h('i', {class: kind, style: {'--from': from / sums.length, '--to': to / sums.length}}));
}

/** @param {Report} report */
function ticks(report) {
  const {buckets, request: {interval, time_zone: zone}} = report;
  const least = Math.ceil(buckets.length / MAX_TICKS);
  const step = TICK_STEPS.find((each) => each >= least) ?? least;
  const severalDays = buckets[0].local_start.slice(0, 10) !== buckets.at(-1)?.local_start.slice(0, 10);
  return buckets.flatMap(({start_time: start, local_start: local}, i) => {
    if (i % step) return [];
    const newDay = severalDays && local.slice(0, 10) !== buckets[i - step]?.local_start.slice(0, 10);
    const dated = !isWithinDays(report) || newDay;
    const text = dated ? timeText(start, zone, interval === 'MONTH' ? 'month' : 'date') : local.slice(11, 16);
    return h('small', {style: {'--at': (i + 0.5) / buckets.length}}, text);
  });
}

/** Bars for a report's buckets. The pointer or the arrows choose one, whose figures are then given above. */
export class CountChart {
  element = h('section', {class: 'card count-chart'});
  /** @type {Report | undefined} */
  #report;
  /** Of the chosen bucket. */
  #start = '';
  #title;
  #layers;

  /** @param {string} title @param {Layer[]} layers */
  constructor(title, layers) {
    this.#title = title;
    this.#layers = layers;
  }

  get #chosen() {
    return this.#report?.buckets.findIndex((bucket) => bucket.start_time === this.#start) ?? -1;
  }

  /** @param {number} index */
  #choose(index) {
    const buckets = this.#report?.buckets ?? [];
    const start = buckets[Math.max(0, Math.min(buckets.length - 1, index))].start_time;
    if (start === this.#start) return;
    this.#start = start;
    if (this.#report) this.show(this.#report);
  }

  /** @param {Report} report */
  #readout(report) {
    const bucket = report.buckets[this.#chosen];
    if (!bucket) return 'Point at a bar, or use the arrow keys, for its figures.';
    const {sum} = bucket;
    const figures = figuresOf(report).map(({key, name, text}) => `${name} ${text(sum[key])}`);
    const details = sum.known ? [...figures, sum.partly && `Watched ${watchedText(sum.share)}`] : ['Not watched'];
    return [h('b', {}, bucketName(report, bucket)), ` · ${details.filter(Boolean).join(' · ')}`];
  }

  /** @param {Report} report */
  show(report) {
    this.#report = report;
    const sums = report.buckets.map(({sum}) => sum);
    const top = roundUp(sums.reduce((most, sum) => Math.max(most, ...this.#layers.map(({key}) => sum[key])), 0));
    const mirrored = this.#layers.some(({down}) => down);
    const width = Math.min(sums.length > 200 ? 1 : 0.72, sums.length / 12);
    /** @param {Layer} layer */
    const bars = ({key, down}) => svg('path', {
      class: `bars ${key}`,
      d: sums.map((sum, i) => (sum[key] ? `M${i + (1 - width) / 2} 0v${down ? '' : '-'}${sum[key]}h${width}V0z` : ''))
        .join(''),
    });
    /** @param {PointerEvent} event */
    const point = ({currentTarget, clientX}) => {
      const box = /** @type {Element} */ (currentTarget).getBoundingClientRect();
      this.#choose(Math.floor((clientX - box.left) / box.width * sums.length));
    };
    /** @param {KeyboardEvent} event */
    const onkeydown = (event) => {
      const next = {ArrowLeft: this.#chosen - 1, ArrowRight: this.#chosen + 1, Home: 0, End: sums.length}[event.key];
      if (next === undefined || event.altKey) return;
      event.preventDefault();
      this.#choose(next);
    };
    const names = new Map(figuresOf(report).map(({key, name}) => [key, name]));
    const scale = mirrored ? [top, top / 2, 0, top / 2, top] : [top, top / 2, 0];
    update(this.element,
      h('header', {}, h('h2', {}, this.#title), h('div', {class: 'legend'},
        this.#layers.map(({key}) => h('span', {class: key}, names.get(key))),
        h('span', {class: 'partly'}, 'Partly watched'), h('span', {class: 'unwatched'}, 'Not watched'))),
      h('p', {class: 'readout', role: 'status'}, this.#readout(report)),
      h('div', {class: 'scale', 'aria-hidden': true}, scale.map((value) => h('small', {}, rounded(value)))),
      h('div', {
        class: 'plot', tabindex: 0, role: 'application', 'aria-label': `Chart: ${this.#title}`,
        onpointermove: point, onpointerdown: point, onkeydown,
      },
      h('div', {class: 'rules'}, scale.map((value) => h('i', {class: value ? '' : 'zero'}))),
      h('div', {class: 'bands'},
        bands(sums, 'unwatched', (sum) => !sum.known), bands(sums, 'partly', (sum) => sum.partly),
        bands(sums, 'chosen', (sum) => sum === sums[this.#chosen])),
      svg('svg', {viewBox: `0 ${-top} ${sums.length} ${mirrored ? 2 * top : top}`, preserveAspectRatio: 'none'},
        this.#layers.map(bars))),
      h('div', {class: 'ticks', 'aria-hidden': true}, ticks(report)));
  }
}
