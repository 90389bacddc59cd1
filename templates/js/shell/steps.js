/** A derivation that builds up a step at a time. Print, and a page without scripts, show every step. */

import { all, data, fill, make, part, setText } from "../dom.js";
import { recall, remember } from "../session.js";

export function startSteps() {
  for (const [index, block] of all(".admonition.steps").entries()) {
    const children = all(":scope > :not(.admonition-title)", block);
    const isList = children.length === 1 && children[0].matches("ol, ul");
    const steps = isList ? all(":scope > li", children[0]) : children;
    if (steps.length > 1) reveal(block, steps, `steps ${index}`);
  }
}

/** @param {HTMLElement} block @param {HTMLElement[]} steps @param {string} key under which the visit keeps its place */
function reveal(block, steps, key) {
  const word = (/** @type {string} */ name) => data(/** @type {Element} */ (part("shell")), name);
  const next = make("button", { type: "button", className: "button primary next-step" });
  const rest = make("button", { type: "button", className: "tool all-steps" }, word("all-steps"));
  const status = make("span");
  let shown = 1;

  /** @param {number} count */
  function show(count) {
    shown = count;
    steps.forEach((step, index) => step.classList.toggle("later", index >= count));
    rest.hidden = count === steps.length;
    next.classList.toggle("primary", !rest.hidden);
    setText(next, word(rest.hidden ? "restart-steps" : "next-step"));
    setText(status, fill(word("step-count"), { number: count, count: steps.length }));
  }

  /** A link or a search must find what is in a later step. @param {any} node */
  function showUpTo(node) {
    const index = steps.findIndex((step) => step.contains(node));
    if (index < shown) return;
    show(index + 1);
    node.scrollIntoView();
  }

  const revealTarget = () => showUpTo(document.querySelector(":target"));

  show(Math.min(recall(key) ?? 1, steps.length));
  block.append(make("div", { className: "stepper" }, next, rest, status));
  status.setAttribute("role", "status");
  next.addEventListener("click", () => show((shown % steps.length) + 1));
  rest.addEventListener("click", () => {
    show(steps.length);
    next.focus();
  });
  block.addEventListener("reveal", ({ target }) => showUpTo(target));
  addEventListener("pagehide", () => remember(key, shown));
  addEventListener("load", revealTarget);
  addEventListener("hashchange", revealTarget);
}
