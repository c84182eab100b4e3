// Elements are only ever built from nodes and text, so nothing that a user typed can become markup.

/** @typedef {Record<string, unknown>} Attributes `on…` are handlers, `style` is an object, and false is absent. */

/** @type {WeakMap<Element, Attributes>} */
const handlers = new WeakMap();

/** @param {Content[]} content @returns {Node[]} */
function nodesOf(content) {
  return content.flatMap((item) => {
    if (Array.isArray(item)) return nodesOf(item);
    if (!item) return [];
    return [typeof item === 'string' ? document.createTextNode(item) : item];
  });
}

/** @template {HTMLElement | SVGElement} E @param {E} element @param {Attributes} attributes @param {Content[]} inner */
function fill(element, attributes, inner) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) {
      handlers.set(element, {...handlers.get(element), [name]: value});
    } else if (name === 'style') {
      // The page's policy forbids the attribute, and allows this.
      for (const [key, text] of Object.entries(Object(value))) element.style.setProperty(key, String(text));
    } else if (name.startsWith('aria-') ? value !== undefined : value !== false && value !== undefined) {
      element.setAttribute(name, value === true && !name.startsWith('aria-') ? '' : String(value));
    }
  }
  Object.assign(element, handlers.get(element));
  element.append(...nodesOf(inner));
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Attributes} attributes @param {Content[]} content
 */
export function h(tag, attributes = {}, ...content) {
  return fill(document.createElement(tag), attributes, content);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag @param {Attributes} attributes @param {Content[]} content
 */
export function svg(tag, attributes = {}, ...content) {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, content);
}

/** @param {Node} node */
const keyOf = (node) => (node instanceof Element ? node.getAttribute('data-key') : null);

/** @param {HTMLElement | SVGElement} old @param {HTMLElement | SVGElement} next */
function copyAttributes(old, next) {
  for (const name of old.getAttributeNames()) {
    const opened = name === 'open';  // by the user
    if (!next.hasAttribute(name) && !opened) old.removeAttribute(name);
  }
  for (const {name, value} of next.attributes) {
    if (old.getAttribute(name) === value) continue;
    if (name === 'style') old.style.cssText = value;
    else old.setAttribute(name, value);
  }
  for (const name of Object.keys(handlers.get(old) ?? {})) Object.assign(old, {[name]: null});
  handlers.set(old, handlers.get(next) ?? {});
  Object.assign(old, handlers.get(old));
}

/** @param {Node} old @param {Node} next */
function morph(old, next) {
  if (!(old instanceof HTMLElement || old instanceof SVGElement)) {
    if (old.nodeValue !== next.nodeValue) old.nodeValue = next.nodeValue;
    return;
  }
  const fresh = /** @type {typeof old} */ (next);
  const {value, checked} = /** @type {HTMLInputElement} */ (next);
  copyAttributes(old, fresh);
  update(old, ...fresh.childNodes);
  if (old instanceof HTMLInputElement) old.checked = checked;
  const typing = old instanceof HTMLInputElement && old.type !== 'range' && old === document.activeElement;
  const holdsValue = old instanceof HTMLInputElement || old instanceof HTMLSelectElement;
  if (holdsValue && !typing && old.value !== value) old.value = value;
}

/**
 * Makes `parent` hold `content`, keeping the nodes that it can, so that focus, selection and a playing video
 * outlive a refresh. Nodes with a `data-key` are matched by it, and the rest in order.
 * @param {Element} parent @param {Content[]} content
 */
export function update(parent, ...content) {
  const present = [...parent.childNodes];
  const keyed = new Map(present.map((node) => [keyOf(node), node]));
  const plain = present.filter((node) => keyOf(node) === null);
  const wanted = nodesOf(content).map((next) => {
    const key = keyOf(next);
    const old = key === null ? plain.shift() : keyed.get(key);
    keyed.delete(key);
    if (!old || old.nodeName !== next.nodeName) return next;
    morph(old, next);
    return old;
  });
  arrange(parent, wanted);
}

/**
 * Gives `parent` exactly these children, moving as few as it can.
 * @param {Element} parent @param {Node[]} nodes
 */
export function arrange(parent, nodes) {
  const staying = new Set(nodes);
  for (const node of [...parent.childNodes]) if (!staying.has(node)) node.remove();
  /** @type {Node | null} */
  let cursor = parent.firstChild;
  for (const node of nodes) {
    if (node === cursor) cursor = node.nextSibling;
    else parent.insertBefore(node, cursor);
  }
}

/**
 * The control that an event came from.
 * @param {Event} event
 */
export const controlOf = (event) => /** @type {HTMLInputElement} */ (event.currentTarget);
