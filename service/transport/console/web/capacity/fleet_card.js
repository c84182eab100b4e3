import {h} from '../core/dom.js';
import {count, counted} from '../core/format.js';
import {badge, facts, notice, unreachableNotice} from '../core/widgets.js';

/** @param {Api.Fleet} fleet @param {Api.FleetCapacity} capacity */
export function fleetNotices({problem, leader, pending_cameras: pending}, capacity) {
  return [
    problem && notice('bad', `Kubernetes cannot be read, so no camera is placed or moved: ${problem}.`),
    !problem && !leader && notice('warning', 'No controller leads, so no camera is placed or moved.'),
    unreachableNotice(capacity.unreachable, 'capacity is'),
    pending > 0 && notice('warning', `${counted(pending, 'camera')} pending, and not watched.`,
      h('a', {href: '#/cameras?state=attention'}, 'See why')),
  ];
}

/** @param {Api.Fleet} fleet @param {Api.FleetCapacity} capacity */
export function fleetCard({workers, needed_workers: needed, leader}, {with_headroom: fit, at_limit: limit}) {
  return h('section', {class: 'card'}, h('h2', {}, 'Fleet'), facts([
    ['Capacity', counted(fit.total_cameras, 'camera')],
    ['With no headroom', counted(limit.total_cameras, 'camera')],
    ['Workers', count(workers)],
    ['Workers needed', needed > workers ? badge('warning', count(needed)) : count(needed)],
    ['Leader', leader],
  ]));
}
