/** Scripts that load when first needed. A script tag is the only way that works from file://. */

/** @type {Map<string, Promise<any>>} */
const loading = new Map();

/**
 * Load the script that the page's `<link data-script>` of this name points to.
 * @param {string} name
 * @returns {Promise<any>} what its entry point exports
 */
export function loadScript(name) {
  const loaded =
    loading.get(name) ??
    new Promise((resolve, reject) => {
      const script = document.createElement("script");
      script.src = /** @type {HTMLLinkElement} */ (document.querySelector(`link[data-script="${name}"]`)).href;
      script.onload = () => resolve(/** @type {any} */ (script).exports);
      script.onerror = () => {
        loading.delete(name);
        reject(new Error(`The script "${name}" did not load.`));
      };
      document.head.append(script);
    });
  loading.set(name, loaded);
  return loaded;
}
