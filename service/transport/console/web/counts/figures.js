// The figures of lines and of zones, and the names of buckets, as totals, charts and tables all show them.
import {count, duration, rounded} from '../core/format.js';
import {timeText} from '../core/zoned_time.js';

/** @typedef {import('./report.js').Report} Report */
/** @typedef {'count' | 'forward' | 'backward' | 'mean' | 'peak' | 'occupied'} Key */
/** @typedef {{key: Key, name: string, text: (value: number) => string}} Figure */

/** @type {Figure[]} */
const OF_LINES = [
  {key: 'count', name: 'Crossings', text: count},
  {key: 'forward', name: 'Forward', text: count},
  {key: 'backward', name: 'Backward', text: count},
];
/** @type {Figure[]} */
const OF_ZONES = [
  {key: 'count', name: 'Visits', text: count},
  {key: 'mean', name: 'Mean inside', text: (value) => rounded(Number(value.toFixed(2)))},
  {key: 'peak', name: 'Most inside', text: count},
  {key: 'occupied', name: 'Occupied', text: duration},
];

/** @param {Report} report */
export const figuresOf = (report) => (report.ofZones ? OF_ZONES : OF_LINES);

/** @param {Report} report */
export const isWithinDays = ({request}) => !['DAY', 'WEEK', 'MONTH'].includes(request.interval);

/**
 * With its offset from UTC if that changes in the report, as an hour may then come twice.
 * @param {Report} report @param {Api.Bucket} bucket
 */
export function bucketName(report, {start_time: start, local_start: local}) {
  const {buckets, request: {interval, time_zone: zone}} = report;
  if (interval === 'MONTH') return timeText(start, zone, 'month');
  const day = timeText(start, zone, 'weekday');
  if (!isWithinDays(report)) return interval === 'WEEK' ? `Week from ${day}` : day;
  const shifts = buckets[0].local_start.slice(16) !== buckets.at(-1)?.local_start.slice(16);
  return `${day}, ${local.slice(11, 16)}${shifts ? ` (${local.slice(16)})` : ''}`;
}
