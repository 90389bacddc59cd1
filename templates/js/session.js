/** What this tab remembers of the page for the rest of the visit. Where storage is forbidden, it remembers nothing. */

/** @param {string} name */
function key(name) {
  // A book exported as one file names its page in the query.
  const page = new URLSearchParams(location.search).get("-page") ?? "";
  return `explorable:${location.pathname.replace(/\/$/, "/index.html")}:${page}:${name}`;
}

/** @param {string} name @returns {any} */
export function recall(name) {
  try {
    return JSON.parse(sessionStorage.getItem(key(name)) ?? "null");
  } catch {
    return null;
  }
}

/** @param {string} name @param {unknown} value */
export function remember(name, value) {
  try {
    sessionStorage.setItem(key(name), JSON.stringify(value));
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
