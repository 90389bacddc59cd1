/** What the browser remembers of the page, for this visit or for good. Where storage is forbidden, that is nothing. */

/** @typedef {"sessionStorage" | "localStorage"} Store */

/** The key of the query under which a search result hands its words to its page. No control can have this name. */
export const FOUND = "-find";

/** Which page an address shows. A book exported as one file names it in the query. @param {URL | Location} address */
export function pageOf({ pathname, search }) {
  return `${pathname}?${new URLSearchParams(search).get("-page") ?? ""}`.replace(/\bindex\.html(?=\?|$)/g, "");
}

/** @param {string} name */
function key(name) {
  return `explorable:${pageOf(location)}:${name}`;
}

/** @param {string} name @param {Store} store @returns {any} */
export function recall(name, store = "sessionStorage") {
  try {
    return JSON.parse(window[store].getItem(key(name)) ?? "null");
  } catch {
    return null;
  }
}

/** @param {string} name @param {unknown} value @param {Store} store */
export function remember(name, value, store = "sessionStorage") {
  try {
    window[store].setItem(key(name), JSON.stringify(value));
  } catch {
    // Forbidden or full.
  }
}

/** Change the address without adding to the history. @param {URL} address @param {unknown} state */
export function replaceAddress(address, state = history.state) {
  try {
    history.replaceState(state, "", address);
  } catch {
    // A sandboxed frame or a mail viewer has no address to change.
  }
}
