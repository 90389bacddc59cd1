/** Dark mode follows the system until the reader chooses otherwise. */

import { all } from "../dom.js";

const KEY = "explorable-theme";

export function startThemeSwitch() {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const dark = () => (root.dataset.theme ? root.dataset.theme === "dark" : system.matches);
  const buttons = all(".switch-theme");

  function show() {
    for (const button of buttons) button.setAttribute("aria-pressed", String(dark()));
  }

  function changed() {
    show();
    document.dispatchEvent(new CustomEvent("explorable:theme", { detail: { dark: dark() } }));
  }

  function flip() {
    // Switching back to what the system asks for means following it again.
    if (dark() === system.matches) root.dataset.theme = dark() ? "light" : "dark";
    else delete root.dataset.theme;
    try {
      if (root.dataset.theme) localStorage.setItem(KEY, root.dataset.theme);
      else localStorage.removeItem(KEY);
    } catch {
      // Without storage the choice lasts for this page.
    }
    changed();
  }

  show();
  system.addEventListener("change", changed);
  for (const button of buttons) button.addEventListener("click", flip);
}
