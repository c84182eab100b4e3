// How much of a bucket's time was watched.

const SLACK_SECONDS = 5;  // for counts on their way to the store, and for clocks that differ

/** @param {Api.Stretch} bucket @param {number} now */
export const passedSeconds = (bucket, now) =>
  Math.max(0, Math.min(Date.parse(bucket.end_time), now) - Date.parse(bucket.start_time)) / 1000;

/** @param {number} watched @param {number} passed */
export const watchedShare = (watched, passed) => (watched > 0 ? Math.min(1, watched / passed) : 0);

/** @param {number} watched @param {number} passed @param {number} series How many both are sums over. */
export const isPartly = (watched, passed, series = 1) => passed - watched > SLACK_SECONDS * series;

/**
 * Neither a little nor nearly all is rounded to none or all.
 * @param {number} share
 */
export function watchedText(share) {
  if (share > 0 && share < 0.001) return '<0.1%';
  return `${Math.floor(1000 * share) / 10}%`;
}
