// The dialogs that add, edit and remove a camera.
import {call, deployment, idOf, messageOf, sameAt, updateCamera, valueAt} from '../core/api.js';
import {isLimited} from '../core/caller.js';
import {h} from '../core/dom.js';
import {choicesOf, inputAttributes} from '../core/settings.js';
import {checkField, field, formDialog, select, toast} from '../core/widgets.js';
import {scheduleField} from './schedule_field.js';

/** @param {string} text One `key=value` a line. */
function parseLabels(text) {
  const pairs = text.split('\n').filter((line) => line.trim()).map((line) => line.split(/=(.*)/));
  return Object.fromEntries(pairs.map(([key, value = '']) => [key.trim(), value.trim()]));
}

/** Controls for a camera's fields, which tell what the user has changed. */
class Fields {
  /** @type {Map<string, {read: () => unknown, initial: string | undefined}>} */
  #controls = new Map();
  #camera;

  /** @param {Api.Camera | undefined} camera */
  constructor(camera) {
    this.#camera = camera;
  }

  /** @param {string} path @param {() => unknown} read */
  track(path, read) {
    this.#controls.set(path, {read, initial: JSON.stringify(read())});
  }

  /** @param {string} path @param {import('../core/dom.js').Attributes} attributes */
  input(path, attributes = {}) {
    const value = valueAt(this.#camera, path);
    const input = h('input',
      {name: path, value, autocomplete: 'off', spellcheck: 'false', ...inputAttributes(path), ...attributes});
    this.track(path, () => {
      if (input.value === '') return undefined;
      return input.type === 'number' ? input.valueAsNumber : input.type === 'text' ? input.value.trim() : input.value;
    });
    return input;
  }

  /** @param {'labels' | 'node_selector'} path */
  pairs(path) {
    const lines = h('textarea', {name: path, rows: 2, placeholder: 'site=north', spellcheck: 'false'},
      Object.entries(this.#camera?.[path] ?? {}).map(([key, value]) => `${key}=${value}`).sort().join('\n'));
    this.track(path, () => parseLabels(lines.value));
    return lines;
  }

  /** @param {string} path */
  check(path) {
    const box = h('input', {type: 'checkbox', name: path, checked: valueAt(this.#camera, path) === true});
    this.track(path, () => box.checked || undefined);
    return box;
  }

  /** @param {string} path */
  choice(path) {
    const list = select(choicesOf(path), String(valueAt(this.#camera, path)), {name: path});
    this.track(path, () => list.value);
    return list;
  }

  changes() {
    const changed = [...this.#controls].filter(([, {read, initial}]) => JSON.stringify(read()) !== initial);
    return new Map(changed.map(([path, {read}]) => [path, read()]));
  }
}

/** @param {string} title @param {boolean} open @param {Content[]} content */
const section = (title, open, ...content) =>
  h('details', {open}, h('summary', {}, title), h('div', {class: 'stack'}, content));

/**
 * All that a user who is limited to some cameras may change here.
 * @param {Fields} fields @param {Api.Camera} [camera]
 */
function watchingControls(fields, camera) {
  const schedule = scheduleField(camera?.schedule,
    'Outside these periods it reports no motion, zone or line events. With none, it is always armed.');
  fields.track('schedule', schedule.read);
  return [
    section('Evidence', isLimited() || Boolean(camera?.evidence?.picture || camera?.evidence?.clip),
      h('div', {class: 'pairs'},
        checkField('A picture of each event', fields.check('evidence.picture')),
        checkField('A clip of each event', fields.check('evidence.clip')),
        field('Seconds before it', fields.input('evidence.pre_roll_seconds')),
        field('Seconds after it', fields.input('evidence.post_roll_seconds')),
        field('Most seconds of one event', fields.input('evidence.max_event_seconds')))),
    section('Schedule', isLimited() || Boolean(camera?.schedule?.periods.length), schedule.element),
  ];
}

/** @param {Fields} fields @param {Api.Camera} [camera] */
function controls(fields, camera) {
  const password = {type: 'password', autocomplete: 'new-password', placeholder: camera?.password_set && 'Unchanged'};
  return [
    field('Address', fields.input('uri', {placeholder: 'rtsp://192.0.2.10/stream1'}),
      'RTSP, HTTP MJPEG, v4l2://, or a file under the media root'),
    field('Main stream', fields.input('main_uri', {placeholder: 'None'}),
      'The full-size stream, for pictures and clips. The address above is then the substream'),
    h('div', {class: 'pairs'},
      field('User', fields.input('user')), field('Password', fields.input('password', password))),
    field('Labels', fields.pairs('labels'), 'One key=value on each line'),
    deployment.isFleet && field('Nodes', fields.pairs('node_selector'), 'Labels that its worker’s node must have'),
    watchingControls(fields, camera),
    section('Advanced', false,
      h('div', {class: 'pairs'},
        field('Priority', fields.input('priority')),
        field('Declared profile', fields.input('profile', {placeholder: '1920x1080@25:h264'})),
        field('Main stream’s profile', fields.input('main_profile', {placeholder: '1920x1080@25:h264'})),
        field('Transport', fields.choice('transport')),
        field('Decoder', fields.choice('decoder')),
        !deployment.isFleet && [
          field('Pin to device', fields.input('device', {placeholder: 'Any'})),
          field('Password file', fields.input('password_file', {placeholder: 'In the secrets folder'})),
        ]),
      field('Certificate fingerprint', fields.input('tls.fingerprint', {placeholder: 'SHA-256, in hexadecimal'}))),
  ];
}

/** @param {() => void} onDone */
export function addCamera(onDone) {
  const fields = new Fields(undefined);
  const name = h('input', {name: 'id', required: true, autocomplete: 'off', placeholder: 'gate-1'});
  const rule = deployment.isFleet ? 'Small letters, digits, dots and hyphens' :
    'Letters, digits, dots, hyphens and underscores';
  formDialog({
    title: 'Add a camera',
    body: [field('Name', name, rule), controls(fields)],
    action: 'Add camera',
    forceAction: 'Add it anyway',
    async submit(force) {
      const id = name.value.trim();
      await call('CreateCamera', {camera_id: id, camera: messageOf(fields.changes()), force});
      toast(`Added ${id}.`);
      onDone();
    },
  });
}

/** @param {Api.Camera} camera @param {() => void} onDone */
export function editCamera(camera, onDone) {
  const fields = new Fields(camera);
  formDialog({
    title: `Edit ${idOf(camera)}`,
    body: (isLimited() ? watchingControls : controls)(fields, camera),
    action: 'Save',
    forceAction: isLimited() ? undefined : 'Save it anyway',
    async submit(force) {
      const changes = fields.changes();
      if (changes.size === 0) return;
      // What someone else has changed in other fields since the form opened is no obstacle.
      const current = await call('GetCamera', {name: camera.name});
      if (!sameAt([...changes.keys()], camera, current)) {
        throw new Error('not saved: someone else has just changed these settings. Open the form again to see theirs');
      }
      await updateCamera(camera.name, changes, {etag: current.etag, force});
      toast(`Saved ${idOf(camera)}.`);
      onDone();
    },
  });
}

/** @param {Api.Camera} camera @param {() => void} onDone */
export function removeCamera(camera, onDone) {
  formDialog({
    title: `Remove ${idOf(camera)}?`,
    body: h('p', {}, 'Its settings, zones and lines go with it. Its events and their evidence stay.'),
    action: 'Remove camera',
    danger: true,
    async submit() {
      await call('DeleteCamera', {name: camera.name, etag: camera.etag});
      toast(`Removed ${idOf(camera)}.`);
      onDone();
    },
  });
}
