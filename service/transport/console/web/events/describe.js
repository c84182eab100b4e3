import {stateName, stateTone} from '../core/camera_state.js';
import {counted, duration, words} from '../core/format.js';

/** @typedef {{tone: Tone, symbol: import('../core/icons.js').IconName, title: string, detail: string}} Description */

/**
 * Kinds of event, as the timeline filters and plots them.
 * @type {{key: string, name: string, types: string[]}[]}
 */
export const FAMILIES = [
  {key: 'motion', name: 'Motion', types: ['MOTION_STARTED', 'MOTION_ENDED']},
  {key: 'zones', name: 'Zones', types: ['ZONE_ENTERED', 'ZONE_LEFT']},
  {key: 'lines', name: 'Lines', types: ['LINE_CROSSED']},
  {key: 'view', name: 'View', types: ['TAMPER_STARTED', 'TAMPER_ENDED', 'SCENE_CHANGED']},
  {key: 'state', name: 'State', types: ['CAMERA_STATE_CHANGED']},
];

/** @param {Tone} tone @param {Description['symbol']} symbol @param {string} title @param {unknown[]} details */
function described(tone, symbol, title, ...details) {
  const detail = details.filter(Boolean).join(' · ');
  return {tone, symbol, title, detail: detail.charAt(0).toUpperCase() + detail.slice(1)};
}

/** @param {{duration_seconds: number, reason: string}} ended */
const lasted = (ended) => [`after ${duration(ended.duration_seconds)}`, ended.reason];

/** @param {Api.Track | undefined} track */
const trackText = (track) => track && `track #${track.id}`;

/** @param {Api.Event} event @returns {Description} */
export function describe({type, motion, visit, crossing, tampering, state_change: change, scene_change: scene}) {
  if (motion && type === 'MOTION_STARTED') {
    return described('accent', 'motion', 'Motion started', counted(motion.boxes.length, 'object'));
  }
  if (motion) return described('neutral', 'motion', 'Motion ended', ...lasted(motion));
  const track = trackText((visit ?? crossing)?.track);
  if (visit && type === 'ZONE_ENTERED') return described('good', 'zone', `Entered ${visit.zone}`, track);
  if (visit) return described('neutral', 'zone', `Left ${visit.zone}`, track, ...lasted(visit));
  if (crossing) return described('accent', 'line', `Crossed ${crossing.line}`, words(crossing.direction), track);
  const fault = tampering?.kind.toLowerCase();
  if (tampering && type === 'TAMPER_STARTED') return described('bad', 'alert', `View ${fault}`);
  if (tampering) return described('neutral', 'check', `No longer ${fault}`, ...lasted(tampering));
  if (scene) return described('warning', 'sun', 'Scene changed', scene.reason);
  if (change) return described(stateTone(change.state), 'camera', stateName(change.state), change.reason);
  return described('neutral', 'clock', words(type));
}
