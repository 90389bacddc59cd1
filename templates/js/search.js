/** The search dialog. It and the index load when the reader first opens it. */

import { data, fill, make, one, setText } from "./dom.js";
import { loadScript } from "./scripts.js";
import { FOUND, pageOf } from "./session.js";
import { excerpt, find, indexSections, markedPieces, searchTerms } from "./search/find.js";
import { markPage } from "./search/marks.js";

const AT_A_TIME = 100;

const dialog = /** @type {HTMLDialogElement} */ (one("dialog.search"));
const input = /** @type {HTMLInputElement} */ (one("input", dialog));
const [status, list] = [one("[role=status]", dialog), one("ol", dialog)];
/** @type {import("./search/find.js").Section[] | undefined} */
let sections;

export async function openSearch() {
  if (!dialog.open) dialog.showModal();
  input.select();
  try {
    sections ??= indexSections(await loadScript("search-index"));
  } catch {
    setText(status, data(dialog, "failed"));
  }
  showResults();
}

function showResults() {
  if (!sections) return;
  const terms = searchTerms(input.value);
  const found = find(sections, terms);
  const count = fill(data(dialog, found.length ? "count" : "none"), { count: found.length });
  setText(status, terms.length ? count : "");
  list.replaceChildren();
  listMore(found, terms);
}

/** The next results are added as the last comes into view. @param {import("./search/find.js").Section[]} rest @param {string[]} terms */
function listMore(rest, terms) {
  list.append(...rest.slice(0, AT_A_TIME).map((section) => result(section, terms)));
  if (rest.length <= AT_A_TIME) return;
  const observer = new IntersectionObserver((entries) => {
    if (!entries.some(({ isIntersecting, target }) => isIntersecting && target.isConnected)) return;
    observer.disconnect();
    listMore(rest.slice(AT_A_TIME), terms);
  });
  observer.observe(/** @type {Element} */ (list.lastElementChild));
}

/** @param {string} query */
export function markFound(query) {
  markPage(searchTerms(query));
}

/** @param {import("./search/find.js").Section} section @param {string[]} terms */
function result({ url, id, title, heading, text }, terms) {
  const marked = (/** @type {string} */ words) =>
    markedPieces(excerpt(words, terms), terms).map((piece, index) => (index % 2 ? make("mark", {}, piece) : piece));
  const path = url.split("/").map(encodeURIComponent).join("/");
  const address = new URL(data(dialog, "root") + path + (id && `#${encodeURIComponent(id)}`), location.href);
  const isHere = pageOf(address) === pageOf(location);
  address.searchParams.set(FOUND, input.value);
  const link = make(
    "a",
    isHere ? { href: address.hash || "#", onclick: () => setTimeout(markPage, 0, terms) } : { href: address.href },
    make("strong", {}, ...marked(heading || title)),
    make("small", {}, heading && heading !== title ? title : ""),
    make("span", {}, ...marked(text)),
  );
  return make("li", {}, link);
}

input.addEventListener("input", showResults);
dialog.addEventListener("click", ({ target }) => {
  if (target === dialog || /** @type {Element} */ (target).closest("a")) dialog.close();
});
dialog.addEventListener("keydown", (event) => {
  const stops = [input, ...list.querySelectorAll("a")];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) stops[stops.indexOf(/** @type {any} */ (event.target)) + step]?.focus();
  else if (event.key === "Enter" && event.target === input && !event.isComposing) stops[1]?.click();
  else if (event.key === "Escape") dialog.close();
  else return;
  event.preventDefault();
});
