// A song's link and its files. Both wait until the version on the screen is stored.

import { download } from "../api.js";
import { buttonFor, find } from "../dom.js";
import { busy, notify } from "../notices.js";

/**
 * @param {HTMLElement} view
 * @param {() => Promise<string>} stored
 */
export function setUpSharing(view, stored) {
  const share = buttonFor("share", view);
  share.onclick = () =>
    busy(share, async () => {
      const link = `${location.origin}/songs/${await stored()}`;
      try {
        await navigator.clipboard.writeText(link);
        notify("Link copied. It will always open this version.");
      } catch {
        notify("This page’s address is the song’s link. Copy it from the address bar.");
      }
    });

  /** @type {HTMLDetailsElement} */
  const menu = find(".menu", view);
  for (const button of menu.querySelectorAll("button")) {
    button.onclick = () =>
      busy(button, async () => download(`/v1/songs/${await stored()}.${button.dataset.ending}`));
  }
  addEventListener("click", (event) => (menu.open &&= event.composedPath().includes(menu)));
  menu.onkeydown = ({ key }) => {
    if (key !== "Escape") return;
    menu.open = false;
    find("summary", menu).focus();
  };
}
