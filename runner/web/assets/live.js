// Replaces the page's content with the server's, unless the reader is typing or has selected text.
"use strict";

function busy() {
  return document.hidden || document.activeElement.matches("input, textarea") || !getSelection().isCollapsed;
}

async function update() {
  const reply = await fetch(location.href, { signal: AbortSignal.timeout(30000) });
  if (reply.redirected) return location.reload(); // the session has ended
  if (!reply.ok) throw new Error(reply.statusText);
  const fresh = new DOMParser().parseFromString(await reply.text(), "text/html").querySelector("main");
  const shown = document.querySelector("main");
  if (fresh.isEqualNode(shown) || busy()) return;
  const scrollable = ".scroll, pre";
  const offsets = [...shown.querySelectorAll(scrollable)].map((box) => [box.scrollLeft, box.scrollTop]);
  const focused = shown.contains(document.activeElement) && document.activeElement.href;
  shown.replaceWith(fresh);
  fresh.querySelectorAll(scrollable).forEach((box, i) => box.scrollTo(...(offsets[i] ?? [0, 0])));
  [...fresh.querySelectorAll("a")].find((link) => link.href === focused)?.focus({ preventScroll: true });
}

function schedule() {
  const seconds = Number(document.querySelector("main").dataset.live);
  if (!seconds) return;
  setTimeout(async () => {
    if (!busy()) document.getElementById("offline").hidden = await update().then(() => true, () => false);
    schedule();
  }, seconds * 1000);
}

// On a narrow screen the timeline opens at the present.
const lanes = document.getElementById("lanes");
lanes?.scrollTo((lanes.scrollWidth - lanes.clientWidth) / 2, 0);
schedule();
