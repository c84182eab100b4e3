import {blobOf} from '../core/api.js';
import {classText} from '../core/classes.js';

/** @typedef {[number, number, number, number]} Colour Red, green, blue and alpha, from 0 to 255. */

/** @type {Record<string, Colour>} */
const TINTS = {MASK: [255, 64, 129, 150], EDGES: [200, 255, 60, 230]};
/** @type {Colour[]} */
const HEAT = [[70, 20, 140, 0], [150, 40, 130, 150], [240, 90, 50, 190], [255, 225, 90, 220]];
const BOX_COLOUR = '#ffffff';
const TRACK_COLOUR = '#ffcb57';
const TRAIL_POINTS = 16;

/** @param {HTMLCanvasElement} canvas @param {object} [options] */
const contextOf = (canvas, options) => /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d', options));

/** @param {number} level From 0 to 1. */
function heatColour(level) {
  const place = level * (HEAT.length - 1);
  const index = Math.min(Math.floor(place), HEAT.length - 2);
  return HEAT[index].map((low, channel) => low + (HEAT[index + 1][channel] - low) * (place - index));
}

/** Paints a frame, and the layers that were found in that same frame. */
export class Painter {
  canvas = document.createElement('canvas');
  #context = contextOf(this.canvas);
  #scratch = contextOf(document.createElement('canvas'), {willReadFrequently: true});
  /**
   * Where the feet of each track have been.
   * @type {Map<string, Api.Point[]>}
   */
  #trails = new Map();

  /** @param {Api.Snapshot} snapshot @param {Set<string>} layers @param {Api.Activity | undefined} activity */
  async paint(snapshot, layers, activity) {
    const [picture, ...planes] =
      await Promise.all([snapshot, ...snapshot.layers].map((each) => createImageBitmap(blobOf(each))));
    const {canvas} = this;
    const {width, height} = snapshot.source_size;
    // At the screen's resolution, so that lines and text are sharp over a small picture.
    canvas.width = Math.max(1, Math.round(canvas.clientWidth * devicePixelRatio));
    canvas.height = Math.max(1, Math.round(canvas.width * height / width));
    this.#cover(picture);
    if (layers.has('HEAT') && activity?.size?.width) this.#paintHeat(activity.size, activity.cells);
    planes.forEach((plane, i) => this.#paintPlane(plane, TINTS[snapshot.layers[i].kind]));
    for (const bitmap of [picture, ...planes]) bitmap.close();

    const scale = canvas.clientWidth / width;
    this.#context.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(this.#context, {lineWidth: 1.5, lineJoin: 'round', shadowColor: '#0008', shadowBlur: 2});
    if (layers.has('BOXES')) for (const box of snapshot.boxes) this.#outline(box, scale, BOX_COLOUR);
    this.#trails = new Map(snapshot.tracks.map(({id, box}) =>
      [id, [...this.#trails.get(id) ?? [], {x: box.x + box.width / 2, y: box.y + box.height}].slice(-TRAIL_POINTS)]));
    if (layers.has('TRACKS')) for (const track of snapshot.tracks) this.#paintTrack(track, scale);
  }

  clear() {
    this.canvas.width = 0;
    this.#trails.clear();
  }

  /** @param {CanvasImageSource} image */
  #cover(image) {
    this.#context.drawImage(image, 0, 0, this.canvas.width, this.canvas.height);
  }

  /** @param {ImageData} pixels */
  #coverWithPixels(pixels) {
    Object.assign(this.#scratch.canvas, {width: pixels.width, height: pixels.height});
    this.#scratch.putImageData(pixels, 0, 0);
    this.#cover(this.#scratch.canvas);
  }

  /** @param {ImageBitmap} plane White on black. @param {Colour} colour */
  #paintPlane(plane, colour) {
    Object.assign(this.#scratch.canvas, {width: plane.width, height: plane.height});
    this.#scratch.drawImage(plane, 0, 0);
    const pixels = this.#scratch.getImageData(0, 0, plane.width, plane.height);
    const packed = new Uint32Array(pixels.data.buffer);
    const [tint] = new Uint32Array(Uint8Array.from(colour).buffer);
    for (let i = 0; i < packed.length; i++) packed[i] = pixels.data[4 * i] > 127 ? tint : 0;
    this.#coverWithPixels(pixels);
  }

  /**
   * Relative to the busiest cell. The root keeps a path visible beside a clock.
   * @param {Api.Size} size @param {number[]} cells
   */
  #paintHeat({width, height}, cells) {
    const busiest = Math.max(0.01, ...cells);
    const pixels = new ImageData(width, height);
    cells.forEach((share, i) => pixels.data.set(heatColour(Math.sqrt(share / busiest)), 4 * i));
    this.#coverWithPixels(pixels);
  }

  /** @param {Api.Box} box @param {number} scale @param {string} colour */
  #outline({x, y, width, height}, scale, colour) {
    this.#context.strokeStyle = colour;
    this.#context.strokeRect(x * scale, y * scale, width * scale, height * scale);
  }

  /** @param {Api.Track} track @param {number} scale */
  #paintTrack(track, scale) {
    const {id, box} = track;
    const context = this.#context;
    this.#outline(box, scale, TRACK_COLOUR);
    context.beginPath();
    for (const {x, y} of this.#trails.get(id) ?? []) context.lineTo(x * scale, y * scale);
    context.stroke();
    const text = `#${id} ${classText(track)}`.trim();
    const [x, y] = [box.x * scale - 0.75, Math.max(0, box.y * scale - 17)];
    context.font = `600 11px ${getComputedStyle(this.canvas).fontFamily}`;
    context.fillStyle = TRACK_COLOUR;
    context.fillRect(x, y, context.measureText(text).width + 10, 17);
    context.save();
    Object.assign(context, {fillStyle: '#1a1400', shadowBlur: 0}).fillText(text, x + 5, y + 12.5);
    context.restore();
  }
}
