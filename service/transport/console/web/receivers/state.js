import {count} from '../core/format.js';
import {badge} from '../core/widgets.js';

/** @param {Api.Sink} sink */
export const receiverBadges = ({problem, undelivered_events: waiting, set_aside_events: refused}) => [
  badge(problem ? 'bad' : 'good', Number(waiting) ? `${count(waiting)} waiting` : problem ? 'Failing' : 'Up to date'),
  Number(refused) > 0 && badge('warning', `${count(refused)} refused`),
];
