/** `window.explorable`, for authors' own widgets and tests. */

/** @param {import("./page.js").Page} page */
export function publicInterface(page) {
  const { model } = page;

  /** @param {string} name */
  function get(name) {
    const slot = model.variables.get(name);
    const control = model.controls.get(name);
    if (control) return structuredClone(control.valueAt(model.position(name)));
    if (slot === undefined) throw new Error(`This page has no control or variable named "${name}".`);
    return model.nested(slot);
  }

  /** @param {Iterable<string>} names */
  function announce(names) {
    const detail = Object.fromEntries([...names].map((name) => [name, get(name)]));
    document.dispatchEvent(new CustomEvent("explorable:change", { detail, bubbles: true }));
  }

  /** Nothing moves unless every value makes sense. @param {Record<string, unknown>} values */
  async function set(values) {
    const positions = Object.entries(values).map(([name, value]) => {
      const position = page.control(name).nearest(value);
      if (position === undefined) throw new Error(`The control "${name}" cannot be set to ${JSON.stringify(value)}.`);
      return [name, position];
    });
    await page.move(Object.fromEntries(positions));
  }

  page.onSettled = announce;
  return { get, set };
}
