/** Scripts that load when first needed. A script tag is the only way that works from file://. */

const PACKED = "data:application/gzip;base64,";

/** @type {Map<string, Promise<any>>} */
const loading = new Map();

/**
 * Load the script that the page's `<link data-script>` of this name points to.
 * @param {string} name
 * @returns {Promise<any>} what its entry point exports
 */
export function loadScript(name) {
  const loaded = loading.get(name) ?? load(name);
  loading.set(name, loaded);
  return loaded;
}

/** @param {string} name */
async function load(name) {
  const { href } = /** @type {HTMLLinkElement} */ (document.querySelector(`link[data-script="${name}"]`));
  const script = document.createElement("script");
  script.src = href.startsWith(PACKED) ? await unpacked(href.slice(PACKED.length)) : href;
  return new Promise((resolve, reject) => {
    script.onload = () => resolve(/** @type {any} */ (script).exports);
    script.onerror = () => {
      loading.delete(name);
      reject(new Error(`The script "${name}" did not load.`));
    };
    document.head.append(script);
  });
}

/** An address for a script that an exported file holds compressed. @param {string} encoded */
async function unpacked(encoded) {
  const packed = new Blob([Uint8Array.from(atob(encoded), (byte) => byte.charCodeAt(0))]);
  const bytes = await new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).blob();
  return URL.createObjectURL(new Blob([bytes], { type: "text/javascript;charset=utf-8" }));
}
