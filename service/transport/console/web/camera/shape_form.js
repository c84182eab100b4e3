// The settings of the selected zone or line. Each is saved as it is changed, and leaves the others as they are.
import {CLASSES} from '../core/classes.js';
import {controlOf, h} from '../core/dom.js';
import {choicesOf, inputAttributes} from '../core/settings.js';
import {button, checkField, field, formDialog, select} from '../core/widgets.js';
import {scheduleField, scheduleText} from './schedule_field.js';

/** @typedef {import('./shapes.js').Shape} Shape */
/** @typedef {import('./shapes.js').Shapes} Shapes */

/** @type {Record<string, [string, string]>} The label and the hint of each choice of what a zone reports. */
const REPORTS = {
  VISITS: ['Each visit', 'An event for every track. For one alarm however many come, choose Occupied and clear.'],
  OCCUPANCY: ['Occupied and clear', 'One event as the first comes, and one after the last has gone.'],
  BOTH: ['Both', 'Each visit, and also that it has become occupied or clear.'],
};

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

/**
 * With the camera's time zone, if it has none.
 * @param {Api.Schedule | undefined} own @param {Api.Schedule | undefined} inherited
 */
const zoned = (own, inherited) =>
  ({time_zone: own?.time_zone || inherited?.time_zone || '', periods: own?.periods ?? []});

/** @param {Shape} shape @param {Shapes} shapes @param {Api.Schedule | undefined} inherited The camera's. */
function editSchedule(shape, shapes, inherited) {
  const own = shape.stored.schedule;
  const periods = scheduleField(zoned(own, inherited),
    'Outside these periods it counts, but reports nothing. With none, it is always armed.');
  const box = h('input', {type: 'checkbox', checked: Boolean(own)});
  const controls = h('fieldset', {}, periods.element);
  box.onchange = () => (controls.hidden = controls.disabled = !box.checked);
  controls.hidden = controls.disabled = !own;
  formDialog({
    title: `When ${shape.name} is armed`,
    body: [h('p', {}, `The camera’s schedule: ${scheduleText(inherited)}.`),
      checkField('Give it a schedule of its own', box), controls],
    action: 'Save',
    submit: async () =>
      shapes.change(shape, {schedule: box.checked ? periods.read() ?? {time_zone: '', periods: []} : undefined}),
  });
}

/** @param {Shape} shape @param {Shapes} shapes @param {Api.Camera} camera */
export function shapeForm(shape, shapes, camera) {
  const {kind, stored} = shape;
  /** @param {keyof typeof stored} key @param {(text: string) => unknown} parse */
  const saves = (key, parse) => ({
    name: key,
    onchange: (/** @type {Event} */ event) => {
      const control = controlOf(event);
      if (!control.reportValidity()) return;
      if (key === 'id') shapes.rename(shape, control.value.trim());
      else shapes.change(shape, {[key]: control.value ? parse(control.value) : undefined});
    },
  });
  /** @param {string} label @param {keyof typeof stored} key */
  const number = (label, key, hint = '') => field(label, h('input', {
    ...inputAttributes(`analysis.${kind}.${key}`), value: stored[key], ...saves(key, Number),
  }), hint);
  const report = stored.report && stored.report in REPORTS ? stored.report : 'VISITS';
  return h('div', {class: 'stack'},
    field('Name', h('input', {value: stored.id, required: true, ...saves('id', String)})),
    kind === 'lines' ?
      field('Reports crossings',
        select(choicesOf('analysis.lines.direction'), stored.direction ?? '', saves('direction', String))) :
      [
        field('Reports', select(Object.entries(REPORTS).map(([key, [label]]) => [key, label]), report,
          saves('report', String)), REPORTS[report][1]),
        h('div', {class: 'pairs'}, number('Enters after (s)', 'min_duration_seconds'),
          number('Leaves after (s)', 'gap_seconds'), report !== 'VISITS' && number('Clear after (s)', 'clear_seconds')),
      ],
    number('Cooldown (s)', 'cooldown_seconds', 'After an event, it reports no new one for this long. Counts go on.'),
    h('div', {class: 'field'}, h('span', {}, 'Armed'), h('div', {class: 'row own-schedule'},
      h('p', {}, stored.schedule ? scheduleText(zoned(stored.schedule, camera.schedule)) : 'As the camera is'),
      button('Schedule', () => editSchedule(shape, shapes, camera.schedule),
        {icon: 'clock', class: 'small', 'aria-label': `Schedule of ${shape.name}`}))),
    kind === 'zones' && number('Sensitivity', 'sensitivity', 'From 0 to 1. If empty, it is the camera’s.'),
    classChoice(shape, shapes));
}
