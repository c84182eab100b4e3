// The list of a camera's shapes, and of the areas that the service suggests ignoring.
import {controlOf, h} from '../core/dom.js';
import {count, counted, duration} from '../core/format.js';
import {icon} from '../core/icons.js';
import {choicesOf, inputAttributes} from '../core/settings.js';
import {button, emptyState, field, iconButton, select} from '../core/widgets.js';
import {KINDS} from './shapes.js';

/** @typedef {import('./shapes.js').Shape} Shape */
/** @typedef {import('./shapes.js').Shapes} Shapes */

/** @param {Shape} shape @param {Api.Camera} camera */
function status({kind, name}, {occupancy, crossings}) {
  if (kind === 'zones') return `${count(Number(occupancy[name]) || 0)} inside`;
  if (kind !== 'lines') return KINDS[kind].purpose;
  return `${count(crossings[name]?.forward ?? 0)} forward · ${count(crossings[name]?.backward ?? 0)} backward`;
}

/** @param {Shape} shape @param {Shapes} shapes */
function properties(shape, shapes) {
  const {kind, stored} = shape;
  /** @param {keyof typeof stored} key @param {(text: string) => unknown} parse */
  const saves = (key, parse) => ({
    name: key,
    onchange: (/** @type {Event} */ event) => {
      const control = controlOf(event);
      if (control.reportValidity()) shapes.change(shape, {[key]: control.value ? parse(control.value) : undefined});
    },
  });
  /** @param {string} label @param {'min_duration_seconds' | 'gap_seconds'} key */
  const seconds = (label, key) => field(label, h('input', {
    ...inputAttributes(`analysis.zones.${key}`), value: stored[key], ...saves(key, Number),
  }));
  return stored.id !== undefined && h('div', {class: 'stack'},
    field('Name', h('input', {value: stored.id, required: true, ...saves('id', (text) => text.trim())})),
    kind === 'lines' ?
      field('Reports crossings',
        select(choicesOf('analysis.lines.direction'), stored.direction ?? '', saves('direction', String))) :
      h('div', {class: 'pairs'}, seconds('Enters after (s)', 'min_duration_seconds'),
        seconds('Leaves after (s)', 'gap_seconds')));
}

/** @param {Api.Activity | undefined} activity @param {Shapes} shapes @param {boolean} admin */
function suggestions(activity, shapes, admin) {
  const areas = activity?.suggested_ignore ?? [];
  const watched = duration(activity?.observed_seconds ?? 0);
  const ignoreAll = () => {
    for (const {polygon} of areas.splice(0)) shapes.add('ignore', polygon);
  };
  return h('section', {class: 'group suggestions', 'data-key': 'suggestions'}, h('h3', {}, 'Suggested masks'),
    h('p', {}, areas.length > 0 ?
      `${counted(areas.length, 'area')}, dashed in the picture, never stopped moving in ${watched}.` :
      `None after ${watched}. What never stops moving, such as a clock or a tree, will appear here.`),
    areas.length > 0 && admin && button(areas.length > 1 ? 'Ignore them' : 'Ignore it', ignoreAll, {icon: 'ignore'}));
}

/**
 * @param {Api.Camera} camera @param {Shapes} shapes
 * @param {Api.Activity | undefined} activity @param {boolean} admin
 */
export function shapePanel(camera, shapes, activity, admin) {
  const all = shapes.all();
  /** @param {Shape} shape */
  const row = (shape) => {
    const selected = shape.key === shapes.selected;
    return h('li', {class: `${shape.kind} ${selected ? 'selected' : ''}`, 'data-key': shape.key},
      h('div', {class: 'row'},
        h('button', {type: 'button', 'aria-pressed': selected, onclick: () => shapes.select(selected ? '' : shape.key)},
          icon(KINDS[shape.kind].symbol), h('span', {}, h('b', {}, shape.name), h('small', {}, status(shape, camera)))),
        admin && iconButton('trash', `Remove ${shape.name}`, () => shapes.remove(shape))),
      selected && admin && properties(shape, shapes));
  };
  return [
    all.length > 0 ? h('ul', {class: 'shape-list'}, all.map(row)) : emptyState('zone', 'No zones or lines',
      admin ? 'Choose a tool above the picture, and draw on it.' : 'Motion anywhere in the picture counts.'),
    suggestions(activity, shapes, admin),
  ];
}
