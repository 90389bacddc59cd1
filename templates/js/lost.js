/** The 404 page can be shown at any depth under any prefix. The site's root is the folder that has licences.txt. */

async function findHome() {
  const home = /** @type {HTMLAnchorElement | null} */ (document.querySelector('a#home[href="index.html"]'));
  if (!home || !location.protocol.startsWith("http")) return;
  for (let folder = new URL(".", location.href); ; folder = new URL("..", folder)) {
    const found = (await fetch(new URL("licences.txt", folder), { method: "HEAD" })).ok;
    if (found || folder.pathname === "/") return (home.href = `${folder.href}index.html`);
  }
}

findHome();
