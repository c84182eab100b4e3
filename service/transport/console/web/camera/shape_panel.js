// The list of a camera's shapes, and of the areas that the service suggests ignoring.
import {byClassText, CLASSES} from '../core/classes.js';
import {controlOf, h} from '../core/dom.js';
import {count, counted, duration} from '../core/format.js';
import {icon} from '../core/icons.js';
import {choicesOf, inputAttributes} from '../core/settings.js';
import {button, checkField, emptyState, field, iconButton, select} from '../core/widgets.js';
import {KINDS} from './shapes.js';

/** @typedef {import('./shapes.js').Shape} Shape */
/** @typedef {import('./shapes.js').Shapes} Shapes */

/** @param {Shape} shape @param {Api.Camera} camera */
function status({kind, name}, {occupancy, occupancy_by_class: byClass, crossings}) {
  if (kind === 'zones') return `${count(Number(occupancy[name]) || 0)} inside${byClassText(byClass[name]?.classes)}`;
  if (kind !== 'lines') return KINDS[kind].purpose;
  const counts = crossings[name];
  return `${count(counts?.forward ?? 0)} forward${byClassText(counts?.forward_by_class)} · ` +
    `${count(counts?.backward ?? 0)} backward${byClassText(counts?.backward_by_class)}`;
}

/** @param {Shape} shape @param {Shapes} shapes */
function classChoice(shape, shapes) {
  const chosen = shape.stored.classes ?? [];
  /** @param {string} name @param {boolean} wanted */
  const choose = (name, wanted) =>
    shapes.change(shape, {classes: [...chosen.filter((other) => other !== name), ...wanted ? [name] : []]});
  return h('div', {class: 'field', role: 'group', 'aria-label': 'Takes only'}, h('span', {}, 'Takes only'),
    h('div', {class: 'pairs classes'}, CLASSES.map(([name, label]) => checkField(label, h('input', {
      type: 'checkbox', checked: chosen.includes(name),
      onchange: (/** @type {Event} */ event) => choose(name, controlOf(event).checked),
    })))),
    h('small', {}, 'With none ticked, it takes every track.'));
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
  /** @param {string} label @param {'min_duration_seconds' | 'gap_seconds' | 'sensitivity'} key */
  const number = (label, key, hint = '') => field(label, h('input', {
    ...inputAttributes(`analysis.zones.${key}`), value: stored[key], ...saves(key, Number),
  }), hint);
  return stored.id !== undefined && h('div', {class: 'stack'},
    field('Name', h('input', {value: stored.id, required: true, ...saves('id', (text) => text.trim())})),
    kind === 'lines' ?
      field('Reports crossings',
        select(choicesOf('analysis.lines.direction'), stored.direction ?? '', saves('direction', String))) :
      [
        h('div', {class: 'pairs'}, number('Enters after (s)', 'min_duration_seconds'),
          number('Leaves after (s)', 'gap_seconds')),
        number('Sensitivity', 'sensitivity', 'From 0 to 1. If empty, it is the camera’s.'),
      ],
    classChoice(shape, shapes));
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
