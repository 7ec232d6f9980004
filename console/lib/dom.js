// Views describe the page, and this changes only what differs from the last description. So a
// refresh leaves focus, selection, typed text and open details alone. Strings become text nodes.

/** @typedef {Tag | string | number | boolean | null | undefined | Views} View */
/** @typedef {View[]} Views */
/**
 * Attributes, listeners such as `onclick`, and two more: `key` names an element among those of its
 * array, and `drawn` is called with the element after each drawing.
 * @typedef {Record<string, unknown>} Props
 */

class Tag {
  /** @param {string} name @param {Props} props @param {Views} children */
  constructor(name, props, children) {
    this.name = name;
    this.props = props;
    this.children = children;
  }
}

/** @type {WeakMap<Node, {place: string, props: Props}>} */
const records = new WeakMap();
/** @type {(() => void)[]} */
const afterDrawing = [];
let draw = () => {};
let isDrawingDue = false;

/**
 * Describes an element: `h("a.button", { href }, "Open")`. The props may be left out.
 * @param {string} selector
 * @param {Props | View} [first]
 * @param {Views} rest
 */
export function h(selector, first, ...rest) {
  const [name = "", ...classes] = selector.split(".");
  const hasProps = first?.constructor === Object;
  const props = hasProps ? { .../** @type {Props} */ (first) } : {};
  props.class = [...classes, props.class].filter(Boolean).join(" ") || null;
  return new Tag(name, props, hasProps ? rest : [/** @type {View} */ (first), ...rest]);
}

/** Keeps `root` showing `view()`. @param {Element} root @param {() => View} view */
export function mount(root, view) {
  draw = () => {
    const focused = document.activeElement;
    const refuge = focused?.parentElement?.closest("[tabindex='-1']");
    patchChildren(root, [view()]);
    // The keyboard keeps its place when what it was on has gone.
    const heir = refuge?.isConnected ? refuge : root.querySelector("main");
    if (!focused?.isConnected && heir instanceof HTMLElement) heir.focus({ preventScroll: true });
    for (const call of afterDrawing.splice(0)) call();
  };
  draw();
}

/** Draws again soon. Listeners need not call it, except after they have waited. */
export function redraw() {
  if (isDrawingDue) return;
  isDrawingDue = true;
  queueMicrotask(() => {
    isDrawingDue = false;
    draw();
  });
}

/**
 * Yields each child with its place, which stays the same when its neighbours come and go.
 * @param {Views} views
 * @param {string} prefix
 * @returns {Generator<[string, Tag | string]>}
 */
function* placed(views, prefix) {
  for (const [index, view] of views.entries()) {
    if (Array.isArray(view)) yield* placed(view, `${prefix}${index}.`);
    else if (view instanceof Tag) yield [`${prefix}${view.name} ${view.props.key ?? index}`, view];
    else if (typeof view === "number" || (typeof view === "string" && view !== "")) {
      yield [`${prefix}${index}`, String(view)];
    }
  }
}

/** @param {Element} parent @param {Views} views */
function patchChildren(parent, views) {
  const unused = new Set(parent.childNodes);
  const byPlace = new Map([...unused].map((node) => [records.get(node)?.place, node]));
  const wanted = [...placed(views, "")].map(([place, view]) => {
    const old = byPlace.get(place);
    const node = old && unused.delete(old) ? old : create(parent, view);
    if (view instanceof Tag) patchElement(/** @type {Element} */ (node), view);
    else if (node.nodeValue !== view && !holdsSelection(node)) node.nodeValue = view;
    records.set(node, { place, props: view instanceof Tag ? view.props : {} });
    return node;
  });
  for (const node of unused) node.remove();
  arrange(parent, wanted);
}

/** @param {Element} parent @param {Tag | string} view @returns {ChildNode} */
function create(parent, view) {
  if (typeof view === "string") return document.createTextNode(view);
  return view.name === "svg" || parent instanceof SVGElement
    ? document.createElementNS("http://www.w3.org/2000/svg", view.name)
    : document.createElement(view.name);
}

/** @param {Element} element @param {Tag} tag */
function patchElement(element, { props, children }) {
  const before = records.get(element)?.props ?? {};
  // A select needs its options before its value.
  patchChildren(element, children);
  for (const name of Object.keys({ ...before, ...props })) {
    if (props[name] !== before[name] && name !== "key" && name !== "drawn") {
      setProp(element, name, props[name]);
    }
  }
  const { drawn } = props;
  if (typeof drawn === "function") afterDrawing.push(() => drawn(element));
}

/** @param {Element} element @param {string} name @param {unknown} value */
function setProp(element, name, value) {
  if (name.startsWith("on")) {
    const listener = (/** @type {Event} */ event) => {
      if (typeof value === "function") value(event);
      redraw();
    };
    Reflect.set(element, name, listener);
  } else if (name === "value" || name === "checked") {
    Reflect.set(element, name, value ?? "");
  } else if (value === null || value === undefined || value === false) {
    element.removeAttribute(name);
  } else {
    element.setAttribute(name, value === true && !name.startsWith("aria-") ? "" : String(value));
  }
}

/** @param {Node} node */
function holdsSelection(node) {
  const selection = getSelection();
  if (selection?.type !== "Range") return false;
  return node.contains(selection.anchorNode) || node.contains(selection.focusNode);
}

/**
 * A node that is moved loses its focus and selection, so the others move around such a one.
 * @param {Element} parent
 * @param {ChildNode[]} wanted
 */
function arrange(parent, wanted) {
  let next = parent.firstChild;
  for (const node of wanted) {
    const stays =
      node === next ||
      (node.parentNode === parent &&
        (node.contains(document.activeElement) || holdsSelection(node)) &&
        next?.compareDocumentPosition(node) === Node.DOCUMENT_POSITION_FOLLOWING);
    if (stays) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
}
