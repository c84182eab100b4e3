// The dialog that arms or disarms one camera, or those of a label, over their schedules.
import {call, idOf} from '../core/api.js';
import {labelsOf} from '../core/cameras.js';
import {h, update} from '../core/dom.js';
import {counted, sentence} from '../core/format.js';
import {field, formDialog, segments, select, toast} from '../core/widgets.js';
import {HOUR_MS, instantOf, LOCAL_ZONE, wallClock} from '../core/zoned_time.js';
import {armedText, untilText} from './state.js';

/** @type {Record<string, {name: string, effect: string, done: string}>} */
const MODES = {
  ARMED: {name: 'Arm', effect: 'Every zone and line reports, whatever the schedules say.', done: 'Armed'},
  DISARMED: {name: 'Disarm', effect: 'No motion, zone or line is reported. Counts go on.', done: 'Disarmed'},
  SCHEDULED: {name: 'By schedule', effect: 'The schedules decide again.', done: 'The schedules decide again for'},
};
const LENGTHS = [
  ['', 'Until the next command'], ['0.25', 'For 15 minutes'], ['1', 'For 1 hour'], ['8', 'For 8 hours'],
  ['time', 'Until a time…'],
];

/** @param {object} target Of an ArmCamerasRequest. @param {Api.Arming} arming */
export async function arm(target, arming) {
  const {cameras} = await call('ArmCameras', {...target, arming});
  const which = cameras.length === 1 ? cameras[0] : counted(cameras.length, 'camera');
  toast(`${MODES[arming.mode].done} ${which}${arming.mode === 'SCHEDULED' ? '' : ` ${untilText(arming.until)}`}.`);
}

/** @param {string} mode To start with. */
function commandControls(mode) {
  const modes = h('div', {class: 'field'});
  const length = select(LENGTHS, '', {onchange: draw});
  const [date, time] = wallClock(Date.now() + HOUR_MS, LOCAL_ZONE)
    .map((value, i) => h('input', {type: i ? 'time' : 'date', value, required: true, max: !i && '2999-12-31'}));
  const howLong = field('How long', length);
  const until = h('div', {class: 'pairs'}, field('Date', date), field(`Time in ${LOCAL_ZONE}`, time));

  function draw() {
    const choices = Object.entries(MODES).map(([key, {name}]) => [key, name]);
    update(modes, segments('Command', choices, mode, (chosen) => {
      mode = chosen;
      draw();
    }), h('small', {}, MODES[mode].effect));
    howLong.hidden = mode === 'SCHEDULED';
    // Or what is hidden could keep the form from being sent.
    until.hidden = date.disabled = time.disabled = howLong.hidden || length.value !== 'time';
  }

  function read() {
    if (howLong.hidden || !length.value) return {mode};
    const end = until.hidden ? Date.now() + Number(length.value) * HOUR_MS :
      instantOf(date.value, time.value, LOCAL_ZONE);
    if (end <= Date.now()) throw new Error('that time has passed');
    return {mode, until: new Date(end).toISOString()};
  }

  draw();
  return {elements: [modes, howLong, until], read};
}

/**
 * @param {string} title @param {Content} lead @param {() => object} target
 * @param {string} mode To start with. @param {() => void} done
 */
function commandDialog(title, lead, target, mode, done) {
  const command = commandControls(mode);
  formDialog({
    title,
    body: [lead, command.elements],
    action: 'Apply',
    async submit() {
      await arm(target(), command.read());
      done();
    },
  });
}

/** @param {Api.Camera} camera @param {() => void} onDone */
export const armCamera = (camera, onDone) => commandDialog(`Arm or disarm ${idOf(camera)}`, null,
  () => ({cameras: [camera.name]}), armedText(camera) === 'Armed' ? 'DISARMED' : 'ARMED', onDone);

/** @param {Api.Camera[]} cameras @param {string[]} filtered The labels to start with. @param {() => void} onDone */
export function armCameras(cameras, filtered, onDone) {
  const singles = [...new Set(cameras.flatMap(labelsOf))].sort().map((label) => [label]);
  const choices = new Map([[], filtered, ...singles].map((labels) =>
    [JSON.stringify(labels), labels.length ? `Labelled ${labels.join(' and ')}` : 'All cameras']));
  const which = select([...choices], JSON.stringify(filtered), {onchange: preview});
  const taken = h('div', {class: 'taken', role: 'status'});

  function target() {
    const labels = /** @type {string[]} */ (JSON.parse(which.value));
    return labels.length ? {labels: Object.fromEntries(labels.map((label) => label.split(/=(.*)/s)))} : {all: true};
  }

  async function preview() {
    const asked = which.value;
    update(taken, h('b', {}, 'Finding the cameras…'));
    const content = await call('ArmCameras', {...target(), arming: {mode: 'ARMED'}, validate_only: true}).then(
      ({cameras: ids}) => [h('b', {}, `It takes ${counted(ids.length, 'camera')}`),
        h('p', {tabindex: 0, role: 'group', 'aria-label': 'Their names'}, ids.join(', '))],
      (error) => h('b', {}, sentence(error)));
    if (asked === which.value) update(taken, content);
  }

  commandDialog('Arm or disarm cameras', [field('Cameras', which), taken], target, 'ARMED', onDone);
  preview();
}
