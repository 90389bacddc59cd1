/** The outline's mark on the section being read, the contents drawer, and the way into search. */

import { all, part } from "../dom.js";
import { loadScript } from "../scripts.js";
import { FOUND, replaceAddress } from "../session.js";

export function startNavigation() {
  markSection();
  const sidebar = part("contents");
  if (sidebar) startSidebar(sidebar);

  if (!document.querySelector("dialog.search")) return;
  markFound();
  const search = async () => (await loadScript("search")).openSearch();
  for (const button of all(".open-search")) button.addEventListener("click", search);
  addEventListener("keydown", (event) => {
    if (event.key !== "k" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    search();
  });
}

async function markFound() {
  const address = new URL(location.href);
  const query = address.searchParams.get(FOUND);
  if (query === null) return;
  address.searchParams.delete(FOUND);
  replaceAddress(address);
  const loaded = new Promise((resolve) => addEventListener("load", resolve));
  // After the browser's own jump to the section.
  const [search] = await Promise.all([loadScript("search"), loaded]);
  search.markFound(query);
}

/** @param {HTMLElement} sidebar */
function startSidebar(sidebar) {
  sidebar.addEventListener("click", ({ target }) => {
    if (target instanceof Element && target.closest("a")) sidebar.togglePopover(false);
  });
  // In a long list, bring this chapter into view. An observer runs when the layout is already known.
  const [current] = all("li:has(> [aria-current=page])", sidebar);
  if (!current) return;
  new ResizeObserver(() => {
    const hidden = current.offsetTop + current.offsetHeight > sidebar.clientHeight;
    if (hidden) sidebar.scrollTop = current.offsetTop - sidebar.clientHeight / 4;
  }).observe(sidebar);
}

function markSection() {
  const links = /** @type {HTMLAnchorElement[]} */ (all(".outline a"));
  const headings = links.map((link) => document.getElementById(decodeURIComponent(link.hash.slice(1))));
  /** @type {Set<Element | null>} */
  const reached = new Set();
  // The margin stretches the watched area from far above the window to a fifth of the way down it.
  const observer = new IntersectionObserver(
    (entries) => {
      for (const { target, isIntersecting } of entries) reached[isIntersecting ? "add" : "delete"](target);
      const current = headings.findLastIndex((heading) => reached.has(heading));
      links.forEach((link, index) => link.setAttribute("aria-current", index === current ? "location" : "false"));
    },
    { rootMargin: "1000000px 0px -80% 0px" },
  );
  for (const heading of headings) if (heading) observer.observe(heading);
}
