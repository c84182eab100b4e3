// Sliders for the analysis settings that are tuned by eye.
import {controlOf, h} from '../core/dom.js';
import {duration, percent, rounded} from '../core/format.js';
import {checkField, facts, iconButton, select} from '../core/widgets.js';

/**
 * A slider has `stops`, a list has `choices`, and a switch has neither.
 * @typedef {object} Setting
 * @property {string} path Under `analysis`.
 * @property {string} label
 * @property {number[]} [stops]
 * @property {(value: number) => string} [text]
 * @property {string[][]} [choices]
 * @property {string} [hint]
 */
/** @typedef {import('./model.js').CameraModel} CameraModel */

/** @param {number} low @param {number} high @param {number} step */
const evenly = (low, high, step) =>
  Array.from({length: Math.round((high - low) / step) + 1}, (_, i) => Number((low + i * step).toFixed(4)));
const SECONDS = [0, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 40, 60, 90, 120, 180, 300];
/** @param {number} low @param {number} high */
const seconds = (low, high) => ({stops: SECONDS.filter((stop) => stop >= low && stop <= high), text: duration});
const RADIUS = {stops: evenly(0, 7, 1), text: (/** @type {number} */ pixels) => (pixels ? `${pixels} px` : 'Off')};
const SIZES = [0, 0.00005, 0.0001, 0.0002, 0.0003, 0.0005, 0.001, 0.002, 0.003, 0.005, 0.01, 0.02, 0.03, 0.05, 0.1];
const MODELS = [['ROBUST', 'Robust'], ['ADAPTIVE', 'Adaptive'], ['MOG2', 'MOG2']];

/** @type {Record<string, Setting[]>} */
const OF_MODEL = {
  ROBUST: [
    {path: 'background.robust.sensitivity', label: 'Sensitivity', stops: evenly(0, 1, 0.05), text: percent},
    {path: 'background.robust.absorption_seconds', label: 'A stopped object fades in', ...seconds(5, 300)},
    {path: 'background.robust.detect_shadows', label: 'Ignore shadows'},
  ],
  ADAPTIVE: [
    {path: 'background.adaptive.min_threshold', label: 'Least change, in gray levels', stops: evenly(1, 80, 1)},
    {path: 'background.adaptive.learning_seconds', label: 'Follows the light in', ...seconds(0.5, 60)},
    {path: 'background.adaptive.absorption_seconds', label: 'A stopped object fades in', ...seconds(1, 300)},
  ],
  MOG2: [
    {path: 'background.mog2.var_threshold', label: 'Variance threshold', stops: evenly(2, 100, 2)},
    {path: 'background.mog2.history', label: 'History, in frames', stops: evenly(50, 3000, 50)},
    {path: 'background.mog2.detect_shadows', label: 'Ignore shadows'},
  ],
};

/** @param {string} model @returns {[string, Setting[]][]} */
const groups = (model) => [
  ['Background', [
    {path: 'background.model', label: 'Model', choices: MODELS, hint: 'A new model starts learning afresh.'},
    ...OF_MODEL[model] ?? [],
  ]],
  ['Motion', [
    {path: 'motion.min_size', label: 'Smallest object, of the picture', stops: SIZES, text: percent},
    {path: 'motion.min_duration_seconds', label: 'Starts after', ...seconds(0, 10)},
    {path: 'motion.gap_seconds', label: 'Ends after', ...seconds(0, 60)},
    {path: 'morphology.open_radius', label: 'Remove specks', ...RADIUS},
    {path: 'morphology.close_radius', label: 'Fill gaps', ...RADIUS},
  ]],
  ['Edges', [
    {path: 'edges.low', label: 'Low threshold', stops: evenly(0, 500, 5)},
    {path: 'edges.high', label: 'High threshold', stops: evenly(0, 500, 5)},
  ]],
  ['Tracks and tampering', [
    {path: 'tracking.max_unseen_seconds', label: 'A hidden track lasts', ...seconds(0.1, 10)},
    {path: 'tamper.enabled', label: 'Report a covered, blurred or moved view'},
  ]],
];

/** @param {CameraModel} model @param {string} path @param {number | undefined} value */
function slide(model, path, value) {
  model.set(`analysis.${path}`, value);
  if (!path.startsWith('edges.')) return;
  // The two thresholds must stay in order, so one pushes the other, and they return to their defaults together.
  const other = path === 'edges.low' ? 'edges.high' : 'edges.low';
  const crossed = Number(model.effective('edges.low')) > Number(model.effective('edges.high'));
  if (crossed || value === undefined) model.set(`analysis.${other}`, value);
}

/** @param {Setting} setting @param {unknown} value */
function valueText({stops, choices, text = rounded}, value) {
  if (stops) return text(Number(value));
  return choices ? choices.find(([key]) => key === value)?.[1] ?? '' : value ? 'Yes' : 'No';
}

/** @param {Setting} setting @param {CameraModel} model */
function control(setting, model) {
  const {path, label, stops, choices, hint} = setting;
  const value = model.effective(path);
  const id = `setting-${path}`;
  if (!stops) {
    /** @param {Event} event */
    const onchange = (event) => model.set(`analysis.${path}`, controlOf(event)[choices ? 'value' : 'checked']);
    return h('div', {class: 'setting', 'data-key': path}, choices ?
      [h('label', {for: id}, label), select(choices, String(value), {id, onchange}), h('small', {}, hint)] :
      checkField(label, h('input', {type: 'checkbox', id, checked: value, onchange})));
  }
  const distances = stops.map((stop) => Math.abs(stop - Number(value)));
  const position = distances.indexOf(Math.min(...distances));
  const changed = model.given(`analysis.${path}`) !== undefined;
  return h('div', {class: 'setting', 'data-key': path},
    h('label', {for: id}, label),
    iconButton('reset', `Reset “${label}”`, () => slide(model, path, undefined), {hidden: !changed}),
    h('span', {class: 'value'}, valueText(setting, value)),
    h('input', {
      type: 'range', id, min: 0, max: stops.length - 1, value: position, 'aria-valuetext': valueText(setting, value),
      style: {'--filled': position / (stops.length - 1)},
      oninput: (/** @type {Event} */ event) => slide(model, path, stops[controlOf(event).valueAsNumber]),
    }));
}

/** @param {CameraModel} model @param {boolean} admin */
export function tuningPanel(model, admin) {
  return groups(String(model.effective('background.model'))).map(([title, settings]) =>
    h('section', {class: 'group', 'data-key': title}, h('h3', {}, title), admin ?
      settings.map((setting) => control(setting, model)) :
      facts(settings.map((setting) => [setting.label, valueText(setting, model.effective(setting.path))]))));
}
