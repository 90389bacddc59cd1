/**
 * Keeps a chapter's state, in its address and for the rest of the visit.
 *
 * A link with a state of its own starts a new `reading` of the chapter, and any other way in goes on with the latest.
 * An entry in the history holds the id of its reading, so Back and Reload return to the reading as it was last
 * left, however old the entry's address is.
 */

import { ownKeys, readAddress, writeAddress } from "./address.js";
import { all, setText } from "./dom.js";
import { recall, remember, replaceAddress } from "./session.js";

// Safari throws past 100 changes to the address in 30 seconds.
const PAUSE = 350;

/** Resolves when the page shows the state that it was opened in. @param {import("./page.js").Page} page */
export async function keepState(page) {
  let reading = 0;
  let timer = 0;
  let written = -Infinity;
  /** The query as this page last left it. @type {string | undefined} */
  let query;

  function arrive() {
    const linked = ownKeys(page, location.search).length > 0;
    reading = history.state?.reading ?? (linked ? Math.random() : (recall("latest") ?? 0));
    const { positions, pins } = readAddress(page, recall(`reading ${reading}`) ?? location.search);
    const shown = page.restore(positions, pins);
    write();
    return shown;
  }

  function current() {
    const address = new URL(location.href);
    address.search = writeAddress(page, location.search);
    return address;
  }

  function save() {
    remember("latest", reading);
    remember(`reading ${reading}`, writeAddress(page, ""));
  }

  function write(address = current()) {
    clearTimeout(timer);
    timer = 0;
    save();
    if (address.href !== location.href || history.state?.reading !== reading) {
      written = performance.now();
      replaceAddress(address, { ...history.state, reading });
    }
    query = location.search;
  }

  page.subscribe(({ dragging }) => {
    if (!dragging) timer ||= setTimeout(write, Math.max(0, written + PAUSE - performance.now()));
  });
  // Before a link is followed, so that a link to an anchor takes the present query along.
  addEventListener("click", ({ target }) => target instanceof Element && target.closest("a") && write(), true);
  addEventListener("pagehide", save);
  addEventListener("pageshow", ({ persisted }) => persisted && arrive());
  addEventListener("popstate", () => {
    const within = history.state?.reading === undefined ? query === location.search : history.state.reading === reading;
    if (within) write();
    else arrive();
  });

  for (const button of all(".copy-link")) {
    button.addEventListener("click", async () => {
      const address = current();
      address.hash = button.closest("figure")?.id ?? "";
      write(address);
      try {
        await navigator.clipboard.writeText(address.href);
        setText(button, page.word("link_copied"));
      } catch {
        setText(button, page.word("link_in_address"));
      }
      setTimeout(() => setText(button, page.word("copy_link")), 2500);
    });
  }

  const isNew = history.state?.reading === undefined;
  await arrive();
  // The restored values may have changed the length of the text above the link's anchor.
  if (isNew && query) document.querySelector(":target")?.scrollIntoView();
}
