import {call} from '../core/api.js';
import {cameraAddress} from '../core/camera_state.js';
import {arrange, h, update} from '../core/dom.js';
import {day, duration, sentence, timeOfDay, words} from '../core/format.js';
import {icon} from '../core/icons.js';
import {evidenceAddress, keepPass} from '../core/pass.js';
import {button, emptyState, facts, formDialog, toast} from '../core/widgets.js';
import {describe} from './describe.js';
import {Media} from './media.js';

/** @type {Record<string, string>} */
const STATES = {PENDING: 'On its way', READY: 'Ready', LOST: 'Lost', WITHHELD: 'Withheld'};

/** @param {Api.EvidenceStatus} status */
function stateText({state, reason, stream, start_time: start, end_time: end}) {
  const length = start && end && duration((Date.parse(end) - Date.parse(start)) / 1000);
  const source = stream === 'MAIN' ? 'from the main stream' : reason && 'from the analysed stream';
  const ready = state === 'READY' ? [length, source] : [];
  return `${[STATES[state], ...ready].filter(Boolean).join(', ')}.${reason && ` ${sentence(reason)}`}`;
}

/**
 * What stands in for evidence that is not ready.
 * @param {Api.EvidenceStatus} status
 */
function absence({kind, state}) {
  const title = `The ${kind.toLowerCase()} is ${STATES[state].toLowerCase()}`;
  if (state !== 'PENDING') return emptyState(state === 'LOST' ? 'alert' : 'privacy', title, '');
  return emptyState('clock', title, kind === 'CLIP' ? 'It comes once its event and the post-roll are over.' : '');
}

/** One event, with its picture or clip. */
export class EventViewer {
  element = h('aside', {class: 'card viewer', 'aria-label': 'Selected event'});
  /** @type {Api.Event | undefined} */
  event;
  /** The kind that the user chose last. */
  #preferred = '';
  /** @type {Media | undefined} */
  #media;
  #head = h('header');
  #absent = h('div', {class: 'media'});
  #details = h('div', {class: 'stack'});
  #admin;
  #onDelete;

  /** @param {AbortSignal} signal @param {boolean} admin @param {() => void} onDelete */
  constructor(signal, admin, onDelete) {
    this.#admin = admin;
    this.#onDelete = onDelete;
    signal.addEventListener('abort', () => this.#media?.close());
    this.show(undefined);
  }

  /** @param {Api.Event} event */
  #delete(event) {
    formDialog({
      title: 'Delete this evidence?',
      body: h('p', {}, 'Its picture and clip cannot be brought back. The event stays.'),
      action: 'Delete evidence',
      danger: true,
      submit: async () => {
        await call('DeleteEvidence', {event_id: event.id});
        toast('Deleted the evidence.');
        this.#onDelete();
      },
    });
  }

  /** @param {Api.EvidenceStatus} status */
  #downloads({kind, path}) {
    /** @param {string} text @param {boolean} h264 */
    const link = (text, h264) => h('a', {
      class: 'button', href: evidenceAddress(path, {download: '1', h264: h264 && '1'}), download: true,
    }, icon('download'), text);
    const converted = this.#media?.path === path && this.#media.converted;
    return [link(`Download the ${kind.toLowerCase()}`, false), converted && link('Download it as H.264', true)];
  }

  /** @param {Api.Event | undefined} event */
  show(event) {
    this.event = event;
    const statuses = event?.evidence_status ?? [];
    const ready = statuses.filter(({state}) => state === 'READY');
    const shown = statuses.find(({kind}) => kind === this.#preferred) ?? ready[0] ?? statuses[0];
    const path = ready.includes(shown) ? shown.path : undefined;
    if (path !== this.#media?.path) {
      this.#media?.close();
      this.#media = path ? event && new Media(shown, describe(event).title) : undefined;
    }
    if (!event) {
      arrange(this.element, [emptyState('clock', 'Select an event', 'Its picture and clip appear here.')]);
      return;
    }
    // For seeks and downloads. What needs it reports its failure.
    if (ready.length > 0) keepPass().catch(() => {});
    const {title, detail} = describe(event);
    /** @param {string} kind */
    const choose = (kind) => {
      this.#preferred = kind;
      this.show(this.event);
    };
    update(this.#head, h('h2', {}, title),
      shown && h('div', {class: 'segments', role: 'group', 'aria-label': 'Evidence'},
        statuses.map(({kind}) => button(words(kind), () => choose(kind), {'aria-pressed': kind === shown.kind}))));
    update(this.#absent, shown && !this.#media && absence(shown));
    arrange(this.element, [this.#head, ...(shown ? [this.#media?.element ?? this.#absent] : []), this.#details]);
    update(this.#details,
      facts([
        ['Camera', h('a', {href: cameraAddress(event.camera)}, event.camera)],
        ['Time', `${day(event.time)}, ${timeOfDay(event.time)}`],
        ['Details', detail],
        ...statuses.map((status) => /** @type {[string, string]} */ ([words(status.kind), stateText(status)])),
        ['Evidence', !shown && 'None. A camera can keep it of events that start something.'],
        ['Event', h('code', {}, event.id)],
      ]),
      h('div', {class: 'row'},
        ready.map((status) => this.#downloads(status)),
        this.#admin && statuses.some(({state}) => state !== 'LOST') &&
          button('Delete', () => this.#delete(event), {icon: 'trash', 'data-key': 'delete'})));
  }
}
