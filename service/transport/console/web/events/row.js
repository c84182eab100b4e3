import {h} from '../core/dom.js';
import {timeOfDay} from '../core/format.js';
import {icon} from '../core/icons.js';
import {describe} from './describe.js';

/** @type {[string, import('../core/icons.js').IconName, string][]} By state, the most urgent first. */
const MARKS = [
  ['LOST', 'alert', 'Evidence is lost'], ['WITHHELD', 'privacy', 'The clip is withheld'],
  ['PENDING', 'clock', 'Evidence is on its way'],
];

/**
 * @param {string | undefined} picture Its path. @param {boolean} clip
 * @param {import('./previews.js').Previews} previews
 */
export function previewOf(picture, clip, previews) {
  const preview = picture && previews.get(picture);
  return (picture || clip) && h('span', {class: 'preview', 'data-preview': picture},
    preview && h('img', {src: preview, alt: 'with a picture'}),
    clip && h('span', {class: 'has-clip', role: 'img', 'aria-label': 'with a clip'}, icon('play')));
}

/**
 * What a row of a timeline holds.
 * @param {Api.Event} event @param {import('./previews.js').Previews} previews
 */
export function eventRow(event, previews) {
  const {tone, symbol, title, detail} = describe(event);
  const ready = event.evidence_status.filter(({state}) => state === 'READY');
  const [picture, clip] = ['PICTURE', 'CLIP'].map((kind) => ready.find((status) => status.kind === kind));
  const mark = MARKS.find(([state]) => event.evidence_status.some((status) => status.state === state));
  return [
    h('time', {datetime: event.time}, timeOfDay(event.time)),
    h('span', {class: `mark ${tone}`}, icon(symbol)),
    h('span', {class: 'what'}, h('b', {}, title),
      h('small', {}, h('span', {}, event.camera), detail && ` · ${detail}`)),
    mark && h('span', {class: 'evidence-state', role: 'img', 'aria-label': mark[2], title: mark[2]}, icon(mark[1])),
    previewOf(picture?.path, Boolean(clip), previews),
  ];
}

/**
 * The arrows select the row above or below.
 * @param {KeyboardEvent} event
 */
export function moveInTimeline(event) {
  const step = {ArrowUp: -1, ArrowDown: 1}[event.key];
  if (!step) return;
  event.preventDefault();
  const list = /** @type {Element} */ (event.currentTarget);
  const rows = /** @type {HTMLElement[]} */ ([...list.querySelectorAll('.timeline button')]);
  const next = rows[rows.findIndex((row) => row === event.target) + step];
  next?.focus();
  next?.click();
}
