import {call, hasStatus} from '../core/api.js';
import {cameraOptions, followCameras} from '../core/cameras.js';
import {CLASSES} from '../core/classes.js';
import {h, update} from '../core/dom.js';
import {day, sentence} from '../core/format.js';
import {icon} from '../core/icons.js';
import {debounced, poll} from '../core/poll.js';
import {ShapeFilter} from '../core/shape_filter.js';
import {
  button, emptyState, failure, loading, rememberQuery, select, staleNotice, toastError, unreachableNotice,
} from '../core/widgets.js';
import {eventChart} from './chart.js';
import {FAMILIES} from './describe.js';
import {exportVideo} from './export.js';
import {Previews} from './previews.js';
import {eventRow, moveInTimeline} from './row.js';
import {EventViewer} from './viewer.js';

const PAGE_SIZE = 60;

/** @param {Api.Event} event */
const isPending = (event) => event.evidence_status.some(({state}) => state === 'PENDING');

/** The timeline. While live it shows the newest page; paused, it keeps its place and can go further back. */
class EventsPage {
  #camera = h('input', {
    type: 'search', placeholder: 'Camera', 'aria-label': 'Camera', spellcheck: 'false', list: 'camera-names',
  });
  #suggestions = h('datalist', {id: 'camera-names'});
  /** @type {Api.Camera[]} */
  #cameras = [];
  #before = h('input', {type: 'datetime-local', 'aria-label': 'Before', max: '9999-12-31T23:59'});
  #families = h('div', {class: 'segments', role: 'group', 'aria-label': 'Kind'});
  #class = select([['', 'Any class'], ...CLASSES], '', {'aria-label': 'Class'});
  #actions = h('div', {class: 'row'});
  #status = h('div', {class: 'stack'}, loading('the events'));
  #chart = h('div');
  #list = h('div', {class: 'card flush'});
  /**
   * Newest first.
   * @type {Api.Event[] | undefined}
   */
  #events;
  #older = '';
  /** @type {string[]} */
  #unreachable = [];
  #live = true;
  /** Counts changes of the filters, so that a late reply to earlier ones is dropped. */
  #question = 0;
  #family;
  #shape;
  #wanted;
  #signal;
  #previews;
  #viewer;
  #body;
  #refresh;

  /** @param {Page} page */
  constructor({root, signal, query, admin}) {
    this.#signal = signal;
    this.#camera.value = query.get('camera') ?? '';
    this.#before.value = query.get('before') ?? '';
    this.#family = FAMILIES.find(({key}) => key === query.get('kind'));
    this.#class.value = CLASSES.find(([name]) => name === query.get('class')?.toUpperCase())?.[0] ?? '';
    this.#shape = new ShapeFilter(query, [['', 'Any line or zone']]);
    this.#wanted = query.get('event');
    this.#previews = new Previews(signal, () => this.#draw());
    this.#viewer = new EventViewer(signal, admin, () => this.#refresh());
    this.#camera.oninput = this.#before.oninput = debounced(300, () => signal.aborted || this.#filter());
    this.#class.onchange = this.#shape.element.onchange = () => this.#filter();
    this.#list.onkeydown = moveInTimeline;
    this.#body = h('div', {class: 'stack', hidden: true},
      this.#chart, h('div', {class: 'split events'}, this.#list, this.#viewer.element));
    root.append(
      h('header', {class: 'page-head'},
        h('div', {}, h('h1', {}, 'Events'), h('p', {}, 'Newest first, in your time zone.')), this.#actions),
      h('div', {class: 'toolbar', role: 'search'},
        h('label', {class: 'search'}, icon('camera'), this.#camera), this.#suggestions,
        this.#families, this.#shape.element, this.#class,
        h('label', {class: 'row end'}, h('small', {}, 'Before'), this.#before)),
      this.#status, this.#body);
    this.#refresh = poll(signal, 2000, () => this.#poll(), (error) => this.#fail(error));
    followCameras(signal, (cameras) => {
      this.#cameras = cameras;
      update(this.#suggestions, cameraOptions(cameras));
      this.#offerShapes();
    });
    this.#draw();
  }

  #offerShapes() {
    this.#shape.offer(this.#cameras, [this.#camera.value.trim()].filter(Boolean));
  }

  /** @param {object} more */
  #ask(more) {
    const camera = this.#camera.value.trim();
    return call('ListEvents', {
      cameras: camera ? [camera] : [],
      types: this.#family?.types,
      classes: this.#class.value ? [this.#class.value] : [],
      lines: this.#shape.query.line,
      zones: this.#shape.query.zone,
      end_time: this.#before.value ? new Date(this.#before.value).toISOString() : undefined,
      newest_first: true,
      page_size: PAGE_SIZE,
      ...more,
    }, this.#signal);
  }

  #filter() {
    rememberQuery({
      camera: [this.#camera.value], kind: [this.#family?.key ?? ''], class: [this.#class.value.toLowerCase()],
      before: [this.#before.value], ...this.#shape.query,
    });
    this.#offerShapes();
    this.#question++;
    this.#events = undefined;
    this.#viewer.show(undefined);
    update(this.#status, loading('the events'));
    this.#draw();
    this.#refresh();
  }

  async #poll() {
    const question = this.#question;
    const page = this.#live || !this.#events ? await this.#ask({}) : undefined;
    const pending = page ? [] : (this.#events ?? []).filter(isPending);
    const shown = this.#viewer.event ? [this.#viewer.event] : [];
    const reread = [...await this.#reread(pending), ...await this.#reread(shown)];
    if (question !== this.#question) return;
    if (page && (this.#live || !this.#events)) [this.#events, this.#older] = [page.events, page.next_page_token];
    if (page) this.#unreachable = page.unreachable;
    const fresh = new Map(reread.map((event) => [event.id, event]));
    this.#events &&= this.#events.map((event) => fresh.get(event.id) ?? event);
    const events = this.#events ?? [];
    const selected = this.#viewer.event;
    this.#viewer.show(selected ? fresh.get(selected.id) ?? selected :
      events.find(({id}) => id === this.#wanted) ?? events.find((event) => event.evidence_status.length));
    const filtered =
      this.#family || [this.#camera, this.#class, this.#before, this.#shape.element].some(({value}) => value);
    update(this.#status, unreachableNotice(this.#unreachable, 'events are'), events.length === 0 && (filtered ?
      emptyState('search', 'No event matches', 'A camera is found by its whole name.') :
      emptyState('clock', 'No events yet', 'Motion, crossings and changes of state appear here as they happen.')));
    this.#draw();
  }

  /**
   * Evidence comes after its event, which may have left the newest page by then. Others of that time come too.
   * @param {Api.Event[]} events
   */
  async #reread(events) {
    if (events.length === 0) return [];
    const times = events.map(({time}) => Date.parse(time));
    const page = await this.#ask({
      cameras: [...new Set(events.map(({camera}) => camera))],
      start_time: new Date(Math.min(...times)).toISOString(),
      end_time: new Date(Math.max(...times) + 1).toISOString(),
      page_size: Math.min(Math.max(PAGE_SIZE, this.#events?.length ?? 0), 1000),
    });
    return page.events;
  }

  #export() {
    const before = this.#before.value ? new Date(this.#before.value).getTime() : undefined;
    exportVideo(this.#camera.value.trim() || (this.#viewer.event?.camera ?? ''), before);
  }

  /** @param {unknown} error */
  #fail(error) {
    const refused = hasStatus(error, 'INVALID_ARGUMENT') && emptyState('search', 'No event matches', sentence(error));
    update(this.#status, refused || (this.#events ? staleNotice(error) : failure('the events', error)));
  }

  async #loadOlder() {
    const [question, token] = [this.#question, this.#older];
    this.#live = false;
    const page = await this.#ask({page_token: token});
    if (question !== this.#question || token !== this.#older) return;
    this.#events?.push(...page.events);
    this.#older = page.next_page_token;
    this.#draw();
  }

  /** @param {Api.Event} event */
  #select(event) {
    this.#live = false;  // or the rows would move under the pointer
    this.#viewer.show(event);
    this.#draw();
    this.#list.querySelector('[aria-current=true]')?.scrollIntoView({block: 'nearest'});
  }

  /** @param {Api.Event[]} events */
  #rows(events) {
    const days = events.map(({time}) => day(time));
    return events.map((event, i) => [
      days[i] !== days[i - 1] && h('li', {class: 'day'}, days[i]),
      h('li', {'data-key': event.id}, h('button', {
        type: 'button', 'aria-current': event.id === this.#viewer.event?.id, onclick: () => this.#select(event),
      }, eventRow(event, this.#previews))),
    ]);
  }

  #draw() {
    const events = this.#events ?? [];
    update(this.#families, [undefined, ...FAMILIES].map((family) => button(family?.name ?? 'All', () => {
      this.#family = family;
      this.#filter();
    }, {'aria-pressed': family === this.#family})));
    const exporting = button('Export video', () => this.#export(), {icon: 'download'});
    update(this.#actions, exporting, button(this.#live ? 'Pause' : 'Follow live', () => {
      this.#live = !this.#live;
      this.#draw();
      this.#refresh();
    }, {icon: this.#live ? 'pause' : 'play'}));
    this.#body.hidden = events.length === 0;
    update(this.#chart, events.length > 0 && eventChart(events, this.#viewer.event, (event) => this.#select(event)));
    update(this.#list, h('ol', {class: 'timeline'}, this.#rows(events)),
      this.#older && h('footer', {}, button('Show older events', () => this.#loadOlder().catch(toastError))));
    this.#previews.watch(this.#list);
  }
}

/** @param {Page} page */
export const showEvents = (page) => new EventsPage(page);
