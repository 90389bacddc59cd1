/**
 * Shows what a reference or citation points at while it is hovered or focused. `data-preview` holds the id of what to
 * show. For a target in another chapter that is a hidden copy, since a page on disk cannot fetch another.
 */

import { all, clamp, data, make } from "./dom.js";

const DELAY = 200; // lets the pointer pass over a link, or cross from it to the preview
const MARGIN = 8;

const box = make("div", { id: "page:preview", className: "reference-preview", role: "tooltip" });
/** @type {Element | undefined} */
let shown;
let timer = 0;

/** A picture of the target as it is now, with nothing in it to operate. @param {Element} target */
function copyOf(target) {
  const copy = /** @type {Element} */ (target.cloneNode(true));
  const canvases = /** @type {HTMLCanvasElement[]} */ (all("canvas", target));
  for (const [index, canvas] of /** @type {HTMLCanvasElement[]} */ (all("canvas", copy)).entries()) {
    if (canvas.width && canvas.height) canvas.getContext("2d")?.drawImage(canvases[index], 0, 0);
  }
  const operable =
    ".stage > :not(.view), .chart > :not(.chart-stage), .guess, .reply, .mark, .question > details, button, script, iframe";
  for (const element of all(operable, copy)) element.remove();
  for (const element of [copy, ...all("*", copy)]) {
    for (const name of ["tabindex", "data-preview", "data-slot", "data-drag"]) element.removeAttribute(name);
    // The copy's clipping paths and gradients need ids of their own.
    if (element.id) element.id = `copy:${element.id}`;
    for (const each of element.attributes) each.value = each.value.replaceAll("url(#", "url(#copy:");
    element.classList.remove("set-link", "with-controls", "wide", "margin");
  }
  for (const link of all("a", copy)) link.tabIndex = -1;
  return copy instanceof HTMLLIElement ? make("div", {}, ...copy.childNodes) : copy;
}

/** @param {Element} link */
function show(link) {
  hide();
  const named = document.getElementById(data(link, "preview"));
  const target = named?.matches(".target") ? named.parentElement : named;
  if (!target) return;
  box.replaceChildren(copyOf(target));
  (link.closest("main") ?? document.body).append(box);
  link.setAttribute("aria-describedby", box.id);
  shown = link;
  place();
}

function place() {
  if (!shown) return;
  const { top, bottom, left } = shown.getBoundingClientRect();
  const { clientWidth, clientHeight } = document.documentElement;
  const [above, below] = [top - 2 * MARGIN, clientHeight - bottom - 2 * MARGIN];
  box.style.maxHeight = `${Math.max(above, below)}px`;
  box.style.left = `${clamp(left - 4 * MARGIN, MARGIN, clientWidth - box.offsetWidth - MARGIN)}px`;
  box.style.top = `${box.offsetHeight <= below ? bottom + MARGIN : top - MARGIN - box.offsetHeight}px`;
}

function hide() {
  clearTimeout(timer);
  shown?.removeAttribute("aria-describedby");
  shown = undefined;
  box.remove();
}

/** @param {() => void} action */
function soon(action) {
  clearTimeout(timer);
  timer = setTimeout(action, DELAY);
}

for (const link of all("[data-preview]")) {
  link.addEventListener("pointerenter", (event) => event.pointerType !== "touch" && soon(() => show(link)));
  link.addEventListener("pointerleave", () => soon(hide));
  link.addEventListener("focus", () => link.matches(":focus-visible") && show(link));
  link.addEventListener("blur", () => box.matches(":hover") || hide());
  link.addEventListener("click", hide);
}
box.addEventListener("pointerenter", () => clearTimeout(timer));
box.addEventListener("pointerleave", () => soon(hide));
addEventListener("keydown", (event) => event.key === "Escape" && hide());
addEventListener("scroll", place, { passive: true });

// A reference inside a formula stands in for a link after it.
const formulaLinks = all(".formula-link");
for (const [index, standIn] of all(".formula-reference").entries()) {
  standIn.addEventListener("click", () => formulaLinks[index].click());
}
