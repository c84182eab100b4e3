// Whether a camera is armed, and by what, in words.
import {LOCAL_ZONE, timeText} from '../core/zoned_time.js';

/** @param {Api.Camera} camera */
export function armedText(camera) {
  const parts = [camera.armed, ...Object.values(camera.zones_armed), ...Object.values(camera.lines_armed)];
  return parts.every(Boolean) ? 'Armed' : parts.some(Boolean) ? 'Partly armed' : 'Disarmed';
}

/** @param {string | undefined} until */
export const untilText = (until) => `until ${until ? timeText(until, LOCAL_ZONE, 'whole') : 'the next command'}`;
