import {h, update} from '../core/dom.js';
import {sentence} from '../core/format.js';
import {evidenceAddress, versionOf} from '../core/pass.js';
import {button, emptyState, loading} from '../core/widgets.js';

const MAX_RESUMES = 3;  // without playing on in between

/** A picture or a clip that is ready, on show. Its element is its own, as each <video> that is made loads the file. */
export class Media {
  element = h('div', {class: 'media'});
  /** Whether the service encodes it again, as this browser does not play the camera's codec. */
  converted = false;
  path;
  #kind;
  #title;
  #position;
  #paused = false;
  #resumes = 0;
  #closing = new AbortController();

  /** @param {{kind: string, path: string}} file @param {string} title @param {number} position To play from. */
  constructor({kind, path}, title, position = 0) {
    this.#position = position;
    this.path = path;
    this.#kind = kind;
    this.#title = title;
    this.#open();
  }

  close() {
    this.#closing.abort();
    // Or it keeps its connection until it is collected.
    const video = this.element.querySelector('video');
    video?.removeAttribute('src');
    video?.load();
  }

  /** @param {string} [version] A browser would join the ranges of a file that has changed, so the address names one. */
  #address(version) {
    return evidenceAddress(this.path, {h264: this.converted && '1', version});
  }

  async #open() {
    const {signal} = this.#closing;
    update(this.element, loading(`the ${this.#kind.toLowerCase()}${this.converted ? ' as H.264' : ''}`));
    try {
      const src = this.#address(await versionOf(this.#address(), signal));
      if (signal.aborted) return;
      const onerror = () => this.#fail('the picture did not load');
      update(this.element, this.#kind === 'PICTURE' ? h('img', {src, alt: this.#title, onerror}) : this.#video(src));
    } catch (error) {
      this.#fail(error);
    }
  }

  /** @param {string} src */
  #video(src) {
    const video = h('video', {src, controls: true, playsinline: true, autoplay: !this.#paused});
    video.muted = true;
    video.onloadedmetadata = () => this.#position && (video.currentTime = this.#position);
    video.onerror = () => this.#closing.signal.aborted || this.#recover(video);
    return video;
  }

  /**
   * One that had started and fails for another cause than its codec may have outlived its pass or the service.
   * @param {HTMLVideoElement} video
   */
  #recover(video) {
    const started = video.readyState > HTMLMediaElement.HAVE_NOTHING;
    const interrupted = started && video.error?.code !== MediaError.MEDIA_ERR_DECODE;
    if (video.currentTime > this.#position) this.#resumes = 0;
    if (started) [this.#position, this.#paused] = [video.currentTime, video.paused && video.played.length > 0];
    if (interrupted ? ++this.#resumes > MAX_RESUMES : this.converted) {
      this.#fail('this browser cannot play the clip, so download it instead');
    } else {
      this.converted ||= !interrupted;
      this.#open();
    }
  }

  /** @param {unknown} problem */
  #fail(problem) {
    this.#resumes = 0;
    update(this.element,
      emptyState('alert', 'Cannot show it', sentence(problem), button('Try again', () => this.#open())));
  }
}
