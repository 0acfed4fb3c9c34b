// Builds elements. A string child becomes text, never markup.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value);
  }
  node.append(...children.filter((child) => child !== false && child != null));
  return node;
}

export const byId = (id) => document.getElementById(id);

export const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const span = (kind, text = "") => html("span", { class: kind }, text);

export const chip = (seat) => span(`chip seat${seat}`);

/** Leaves the same text alone, or a screen reader would repeat it. */
export function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

/** Replaces the children of `node`. If one had the focus, the one with its `data-key` gets it. */
export function refill(node, children) {
  const key = node.contains(document.activeElement) && document.activeElement.dataset.key;
  node.replaceChildren(...children);
  if (key) node.querySelector(`[data-key="${key}"]`)?.focus({ preventScroll: true });
}

/** Leaves a list alone that would look the same, so that a click on it is not lost. */
export function refillIfChanged(id, children) {
  const looks = children.map((child) => child.outerHTML).join("");
  if (byId(id).looks === looks) return false;
  byId(id).looks = looks;
  refill(byId(id), children);
  return true;
}

export function showProblem(id, message) {
  byId(id).textContent = message && message[0].toUpperCase() + message.slice(1);
  byId(id).hidden = !message;
}

const pace = () => Number(byId("pace").value);

/** Waits so long at the relaxed pace, and throws if `signal` is aborted meanwhile. */
export async function pause(milliseconds, signal) {
  if (pace()) await new Promise((resolve) => setTimeout(resolve, milliseconds * pace()));
  signal.throwIfAborted();
}

export function animate(node, frames, milliseconds) {
  if (pace() && !matchMedia("(prefers-reduced-motion: reduce)").matches) {
    node.animate(frames, { duration: milliseconds * pace(), easing: "ease-out" });
  }
}
