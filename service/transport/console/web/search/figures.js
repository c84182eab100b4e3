// A search's region and the paths of tracks as SVG, in the pixels of the picture.
import {listed, scaled} from '../camera/shape_layer.js';
import {svg} from '../core/dom.js';

/** @param {Api.Point[]} polygon @param {Api.Size} size */
export function regionFigure(polygon, size) {
  const outline = listed(scaled(polygon, size));
  return svg('g', {class: 'region'},
    svg('path', {d: `M0 0H${size.width}V${size.height}H0zM${outline}z`}), svg('polygon', {points: outline}));
}

/**
 * From a ring where it began to a dot where it ended.
 * @param {Api.Path} path @param {Api.Size} size
 */
export function pathFigure({points}, size) {
  const places = scaled(points, size);
  const [first, last] = [places[0], places[places.length - 1]];
  return first && svg('g', {class: 'path'},
    svg('polyline', {class: 'halo', points: listed(places)}), svg('polyline', {points: listed(places)}),
    svg('circle', {class: 'first', cx: first.x, cy: first.y, r: 3.5}), svg('circle', {cx: last.x, cy: last.y, r: 4.5}));
}
