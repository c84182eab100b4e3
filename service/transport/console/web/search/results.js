import {call} from '../core/api.js';

const PAGE_SIZE = 200;
const SETTLING_MS = 60000;  // after which nothing more is recorded of a time

/** The moments that one search has found so far, oldest first. */
export class Results {
  /** @type {Api.Moment[]} */
  moments = [];
  /** @type {Api.Stretch[]} */
  gaps = [];
  /** @type {Set<string>} */
  unreachable = new Set();
  complete = false;
  #token = '';
  #time = Date.now();
  #request;

  /** @param {{classes: string[]}} request Without its times. @param {import('../core/range_field.js').Span} span */
  constructor(request, span) {
    const [start, end] = [span.start, span.end].map((time) => new Date(time).toISOString());
    this.#request = {...request, start_time: start, end_time: end, page_size: PAGE_SIZE};
    this.span = span;
    this.byClass = request.classes.length > 0;
  }

  /** Up to when it has looked. */
  get reached() {
    return this.complete ? this.span.end : Date.parse(this.moments.at(-1)?.end_time ?? this.#request.start_time);
  }

  /** Whether to ask again could give more. */
  get mayChange() {
    return this.#time - this.span.end < SETTLING_MS || this.unreachable.size > 0 || this.moments.some(({events}) =>
      events.some((event) => event.evidence_status.some(({state}) => state === 'PENDING')));
  }

  /** @param {number} count Of moments. @param {number} time To get past. @param {AbortSignal} signal */
  async fill(count, time, signal) {
    while (!this.complete && (this.moments.length < count || this.reached <= time)) {
      const page = await call('SearchMoments', {...this.#request, page_token: this.#token}, signal);
      signal.throwIfAborted();
      this.moments.push(...page.moments);
      for (const gap of page.not_watched) {
        const last = this.gaps.at(-1);
        if (last?.end_time === gap.start_time) last.end_time = gap.end_time;
        else this.gaps.push(gap);
      }
      for (const worker of page.unreachable) this.unreachable.add(worker);
      this.#token = page.next_page_token;
      this.complete = !this.#token;
    }
  }

  /**
   * By a time within it, as a moment's ends depend on the range and on how much has been recorded.
   * @param {number} time
   */
  at(time) {
    return this.moments.find(({start_time: start}) => Date.parse(start) === time) ??
      this.moments.find((moment) => Date.parse(moment.start_time) <= time && time <= Date.parse(moment.end_time));
  }
}
