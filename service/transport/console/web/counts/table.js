import {h, update} from '../core/dom.js';
import {count} from '../core/format.js';
import {button} from '../core/widgets.js';
import {watchedText} from './watched.js';

/** @typedef {import('./report.js').Sum} Sum */
/** @typedef {import('./figures.js').Figure} Figure */

const STEP = 50;

/** @param {Sum} sum @param {Figure[]} figures */
function cells(sum, figures) {
  if (!sum.known) return h('td', {colspan: figures.length + 1, class: 'absent'}, 'Not watched');
  return [figures.map(({key, text}) => h('td', {}, text(sum[key]))),
    h('td', {class: sum.partly ? 'short' : ''}, watchedText(sum.share))];
}

/** A card with a row for each sum, which shows a few at first. */
export class CountTable {
  element = h('section', {class: 'card flush'});
  #limit = STEP;

  /**
   * @template {{sum: Sum}} Row
   * @param {string} title @param {string} subject The first column's heading. @param {Figure[]} figures
   * @param {Row[]} rows @param {(row: Row) => Content} name
   */
  show(title, subject, figures, rows, name) {
    const more = () => {
      this.#limit *= 4;
      this.show(title, subject, figures, rows, name);
    };
    update(this.element, h('header', {}, h('h2', {}, title)),
      h('div', {class: 'sheet', tabindex: 0, role: 'group', 'aria-label': title}, h('table', {'aria-label': title},
        h('thead', {}, h('tr', {},
          [subject, ...figures.map((each) => each.name), 'Watched'].map((text) => h('th', {scope: 'col'}, text)))),
        h('tbody', {}, rows.slice(0, this.#limit).map((row) =>
          h('tr', {}, h('th', {scope: 'row'}, name(row)), cells(row.sum, figures)))))),
      rows.length > this.#limit && h('footer', {}, h('small', {}, `${count(this.#limit)} of ${count(rows.length)}`),
        button('Show more', more, {'aria-label': `Show more: ${title}`})));
  }
}
