import {h} from '../core/dom.js';
import {DAY_MS, HOUR_MS, timeText} from '../core/zoned_time.js';

const TICKS = 5;

/**
 * The moments along the whole range, each as high as the share of the region that moved. The list holds the same for
 * a keyboard.
 * @param {import('./results.js').Results} results @param {Api.Moment | undefined} selected
 * @param {(moment: Api.Moment) => void} onSelect
 */
export function momentTimeline({moments, gaps, span: {start, end, zone}, complete, reached}, selected, onSelect) {
  /** @param {number} time */
  const place = (time) => Math.min(1, Math.max(0, (time - start) / (end - start)));
  /** @param {Api.Stretch} stretch */
  const ends = (stretch) => [stretch.start_time, stretch.end_time].map((time) => place(Date.parse(time)));
  /** @param {string} kind @param {number[]} places */
  const band = (kind, [from, to], level = 1) =>
    h('i', {class: kind, style: {'--from': from, '--to': to, '--level': level}});
  const most = moments.reduce((share, moment) => Math.max(share, moment.peak_share), 0.001);
  /**
   * The nearest, as most are too narrow to hit.
   * @param {MouseEvent} event
   */
  const onclick = ({currentTarget, clientX}) => {
    const box = /** @type {Element} */ (currentTarget).getBoundingClientRect();
    const at = (clientX - box.left) / box.width;
    const distances = moments.map(ends).map(([from, to]) => Math.max(from - at, at - to));
    if (moments.length > 0) onSelect(moments[distances.indexOf(Math.min(...distances))]);
  };
  const style = end - start > 2 * DAY_MS ? 'date' : end - start > HOUR_MS / 6 ? 'minutes' : 'seconds';
  return h('div', {class: 'card moments-chart', 'aria-hidden': true},
    h('div', {class: 'bands', onclick},
      gaps.map((gap) => band('unwatched', ends(gap))),
      !complete && band('unsearched', [place(reached), 1]),
      moments.map((moment) =>
        band(`moment ${moment === selected ? 'selected' : ''}`, ends(moment), Math.sqrt(moment.peak_share / most)))),
    h('div', {class: 'axis'}, Array.from({length: TICKS}, (_, i) =>
      h('small', {}, timeText(start + (end - start) * i / (TICKS - 1), zone, style)))),
    h('div', {class: 'legend'}, h('span', {class: 'forward'}, 'Something was there'),
      h('span', {class: 'unwatched'}, 'Not watched'), !complete && h('span', {class: 'headroom'}, 'Not searched yet')));
}
