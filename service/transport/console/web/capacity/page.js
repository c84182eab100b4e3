import {call, deployment, hasStatus} from '../core/api.js';
import {h, update} from '../core/dom.js';
import {bytes, codecName, count, counted, day, sentence} from '../core/format.js';
import {icon} from '../core/icons.js';
import {debounced, poll} from '../core/poll.js';
import {emptyState, facts, failure, loading, notice, staleNotice} from '../core/widgets.js';
import {receiverBadges} from '../receivers/state.js';
import {deviceCard} from './device_card.js';
import {fleetCard, fleetNotices} from './fleet_card.js';
import {camerasOn, roomOf} from './room.js';
import {WhatIf} from './what_if.js';

/** @param {string} profile */
function profileText(profile) {
  const [size, fps, codec] = profile.split(/[@:]/);
  return `${size.replace('x', '×')} ${codecName(codec)} at ${fps} frames a second`;
}

/** @param {Api.System} system */
function serviceCard({version, storage, sinks}) {
  /** @param {Api.Sink} sink @returns {[string, Content]} */
  const sinkRow = (sink) => [sink.id, [receiverBadges(sink), sink.problem && h('small', {}, sentence(sink.problem))]];
  return h('section', {class: 'card'}, h('h2', {}, 'Service'), facts([
    ['Version', version],
    ['Database', storage && bytes(storage.database_bytes)],
    ['Events since', storage?.oldest_event_time && [day(storage.oldest_event_time),
      storage.cut_short_by && h('small', {}, `Cut short by ${storage.cut_short_by}.`)]],
    ['Evidence', storage && bytes(storage.evidence_bytes)],
    ['Record for searches', storage && bytes(storage.search_bytes)],
    ...sinks.map(sinkRow),
  ]));
}

/** @param {Page} page */
export function showCapacity({root, signal, admin}) {
  const heading = h('header', {class: 'page-head'}, h('h1', {}, 'Capacity'));
  const notices = h('div', {class: 'stack'});
  const cards = h('div', {class: 'stack'});
  const service = h('div');
  const fleetSummary = deployment.isFleet && h('div');
  root.append(heading, loading('the capacity'));
  /** @type {WhatIf | undefined} */
  let form;
  /** The latest question that could be answered, which keeps the cards live meanwhile. */
  let answered = {};

  /**
   * @param {Api.Replies['GetCapacity']} reply @param {Api.System} system
   * @param {boolean} answers The form's question.
   */
  function show({devices, fleet}, system, answers) {
    update(notices, system.storage?.problem && notice('bad', sentence(system.storage.problem)),
      system.fleet && fleet && fleetNotices(system.fleet, fleet));
    if (devices.length === 0) {
      form = undefined;
      update(heading, h('h1', {}, 'Capacity'));
      root.replaceChildren(heading, notices, emptyState('gauge', 'No worker answers', 'Their devices appear here.'));
      return;
    }
    const {profile, main_profile: main} = devices[0].capacity;
    if (!form) {
      form = new WhatIf(profile, debounced(200, refresh));
      root.replaceChildren(heading, notices,
        h('div', {class: 'split'}, cards, h('div', {class: 'stack'}, fleetSummary, form.element, service)));
    }
    const room = roomOf(devices);
    const running = devices.reduce((sum, device) => sum + device.streaming_cameras, 0);
    const added = answers ? form.cameras : 0;
    update(heading,
      h('div', {}, h('h1', {}, 'Capacity'), h('p', {}, `${counted(running, 'camera')} running, with room for `,
        h('b', {}, `${count(room.total)} more`), ` of ${profileText(profile)}`,
        main ? `, with main streams of ${profileText(main)}.` : '.')),
      admin && h('a', {class: 'button primary', href: '#/cameras?add'}, icon('plus'), 'Add camera'));
    update(cards, devices.map((device) => deviceCard(device, (resource) => camerasOn(room, added, device, resource))));
    if (fleetSummary && system.fleet && fleet) update(fleetSummary, fleetCard(system.fleet, fleet));
    update(service, serviceCard(system));
    if (answers) form.answer(room);
  }

  /** The capacity, if the form's question has an answer. */
  async function ask() {
    if (form && !form.valid) return form.say('neutral', 'Complete the form', 'A number is missing or out of range.');
    const request = form?.request ?? {};
    try {
      const reply = await call('GetCapacity', request, signal);
      answered = request;
      return reply;
    } catch (error) {
      if (!form || signal.aborted || hasStatus(error, 'UNREACHABLE')) throw error;
      return form.say('bad', 'These cannot run here', sentence(error));
    }
  }

  const refresh = poll(signal, 2000, async () => {
    const [reply, system] = await Promise.all([ask(), call('GetSystem', {}, signal)]);
    show(reply || await call('GetCapacity', answered, signal), system, Boolean(reply));
  }, (error) => (form ? update(notices, staleNotice(error)) :
    root.replaceChildren(heading, failure('the capacity', error))));
}
