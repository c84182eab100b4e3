import {blobOf, call} from '../core/api.js';
import {cameraAddress} from '../core/camera_state.js';
import {h, update} from '../core/dom.js';
import {day, sentence, timeOfDay} from '../core/format.js';
import {icon} from '../core/icons.js';
import {button, emptyState, facts, formDialog, loading, toast} from '../core/widgets.js';
import {describe} from './describe.js';

/** @type {Record<string, string>} */
const EXTENSIONS = {'image/jpeg': 'jpg', 'video/mp4': 'mp4', 'video/quicktime': 'mov'};
const KINDS = [['PICTURE', 'Picture'], ['CLIP', 'Clip']];

/** One event, with its picture or clip. */
export class EventViewer {
  element = h('aside', {class: 'card viewer', 'aria-label': 'Selected event'});
  /** @type {Api.Event | undefined} */
  event;
  #preferred = 'PICTURE';
  /**
   * What is on show, or on its way.
   * @type {{key: string, url?: string, type?: string, problem?: string}}
   */
  #file = {key: ''};
  #loading = new AbortController();
  #admin;

  /** @param {AbortSignal} signal @param {boolean} admin */
  constructor(signal, admin) {
    this.#admin = admin;
    signal.addEventListener('abort', () => this.#release(''));
    this.show(undefined);
  }

  /** @param {string} key Of the next file. */
  #release(key) {
    this.#loading.abort();
    this.#loading = new AbortController();
    if (this.#file.url) URL.revokeObjectURL(this.#file.url);
    this.#file = {key};
  }

  /** @param {string} id @param {string} kind */
  async #load(id, kind) {
    const [file, {signal}] = [this.#file, this.#loading];
    try {
      const evidence = await call('GetEvidence', {event_id: id, kind}, signal);
      if (!signal.aborted) Object.assign(file, {url: URL.createObjectURL(blobOf(evidence)), type: evidence.mime_type});
    } catch (error) {
      file.problem = sentence(error);
    }
    if (!signal.aborted) this.show(this.event);
  }

  /** @param {string} kind @param {string} title */
  #media(kind, title) {
    const file = this.#file;
    if (file.problem) return emptyState('alert', 'Cannot show it', file.problem);
    if (!file.url) return loading(`the ${kind.toLowerCase()}`);
    if (kind === 'PICTURE') return h('img', {src: file.url, alt: title});
    const onerror = () => {
      file.problem = 'This browser does not play the camera’s codec. Download the clip instead.';
      this.show(this.event);
    };
    const video = h('video', {'data-key': file.key, src: file.url, controls: true, autoplay: true, onerror});
    return Object.assign(video, {muted: true});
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
        if (this.event?.id === event.id) this.show({...event, evidence: [], clip_withheld: false});
      },
    });
  }

  /** @param {Api.Event | undefined} event */
  show(event) {
    this.event = event;
    const kind = event?.evidence.includes(this.#preferred) ? this.#preferred : event?.evidence[0];
    const key = event && kind ? `${event.id}/${kind}` : '';
    if (key !== this.#file.key) {
      this.#release(key);
      if (event && kind) this.#load(event.id, kind);
    }
    if (!event) {
      update(this.element, emptyState('clock', 'Select an event', 'Its picture and clip appear here.'));
      return;
    }
    const {title, detail} = describe(event);
    const {url, type = ''} = this.#file;
    /** @param {string} chosen */
    const choose = (chosen) => {
      this.#preferred = chosen;
      this.show(event);
    };
    update(this.element,
      h('header', {}, h('h2', {}, title), kind && h('div', {class: 'segments', role: 'group', 'aria-label': 'Evidence'},
        KINDS.map(([each, name]) => button(name, () => choose(each),
          {'aria-pressed': each === kind, disabled: !event.evidence.includes(each)})))),
      kind && h('div', {class: 'media', 'data-key': 'media'}, this.#media(kind, title)),
      facts([
        ['Camera', h('a', {href: cameraAddress(event.camera)}, event.camera)],
        ['Time', `${day(event.time)}, ${timeOfDay(event.time)}`],
        ['Details', detail],
        ['Clip', event.clip_withheld && 'Withheld, as it shows a privacy area.'],
        ['Evidence', !kind && !event.clip_withheld && 'None. A camera can keep it of events that start something.'],
        ['Event', h('code', {}, event.id)],
      ]),
      h('div', {class: 'row'},
        url && h('a', {class: 'button', href: url, download: `${event.camera}-${event.id}.${EXTENSIONS[type]}`},
          icon('download'), 'Download'),
        this.#admin && (kind || event.clip_withheld) &&
          button('Delete', () => this.#delete(event), {icon: 'trash', 'data-key': 'delete'})));
  }
}
