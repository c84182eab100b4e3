import {h} from '../core/dom.js';
import {timeOfDay} from '../core/format.js';
import {icon} from '../core/icons.js';
import {describe} from './describe.js';

/**
 * What a row of a timeline holds.
 * @param {Api.Event} event @param {import('./previews.js').Previews} previews
 */
export function eventRow(event, previews) {
  const {tone, symbol, title, detail} = describe(event);
  const preview = previews.get(event.id);
  const [picture, clip] = ['PICTURE', 'CLIP'].map((kind) => event.evidence.includes(kind));
  return [
    h('time', {datetime: event.time}, timeOfDay(event.time)),
    h('span', {class: `mark ${tone}`}, icon(symbol)),
    h('span', {class: 'what'}, h('b', {}, title),
      h('small', {}, h('span', {}, event.camera), detail && ` · ${detail}`)),
    (picture || clip) && h('span', {class: 'preview', 'data-preview': picture && event.id},
      preview && h('img', {src: preview, alt: 'with a picture'}),
      clip && h('span', {class: 'has-clip', role: 'img', 'aria-label': 'with a clip'}, icon('play'))),
  ];
}
