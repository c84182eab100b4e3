import {words} from './format.js';

/** @type {Record<string, Tone>} */
const TONES = {
  STREAMING: 'good', CONNECTING: 'neutral', PAUSED: 'neutral', PARKED: 'warning', PENDING: 'warning', FROZEN: 'warning',
};

/** @param {string} state */
export const stateName = (state) => (state === 'AUTH_FAILED' ? 'Login failed' : words(state));

/** @param {string} state @returns {Tone} */
export const stateTone = (state) => TONES[state] ?? 'bad';

/**
 * In a fleet, whether it is said to stream only by its worker's last report.
 * @param {Api.Camera} camera
 */
const isUnheard = ({worker, state_time: since}) => Boolean(worker) && !since;

/** @param {Api.Camera} camera */
export const hasPicture = (camera) => ['STREAMING', 'FROZEN'].includes(camera.state) && !isUnheard(camera);

/** @param {Api.Camera} camera */
export const isTampered = ({tampering}) => tampering !== 'KIND_UNSPECIFIED';

/** @param {Api.Camera} camera */
export const hasLostMain = ({main_stream: main}) => ['STALLED', 'AUTH_FAILED', 'OFFLINE'].includes(main?.state ?? '');

/**
 * The one thing to know of a camera.
 * @param {Api.Camera} camera @returns {[Tone, string]}
 */
export function conditionOf(camera) {
  if (camera.state === 'STREAMING') {
    if (isUnheard(camera)) return ['warning', 'No answer'];
    if (isTampered(camera)) return ['bad', words(camera.tampering)];
    if (camera.real_time?.verdict === 'BEHIND') return ['warning', 'Behind'];
    if (hasLostMain(camera)) return ['warning', 'Main lost'];
  }
  return [stateTone(camera.state), stateName(camera.state)];
}

/** @param {string} id */
export const cameraAddress = (id) => `#/cameras/${encodeURIComponent(id)}`;
