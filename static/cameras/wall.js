// Keeps the wall's pictures and words up to date, and says so when it cannot.

const EVERY = 2000; // milliseconds
const PATIENCE = 10000;
const wall = document.getElementById("wall");
let heardAt = Date.now();

async function replace(part) {
  const old = document.getElementById(part.id);
  if (old.outerHTML === part.outerHTML) return;
  const fresh = document.importNode(part, true);
  // The old picture stays until the new one can be drawn, so nothing flickers.
  await fresh.querySelector("img")?.decode().catch(() => {});
  old.replaceWith(fresh);
}

async function refresh() {
  const reply = await fetch(wall.dataset.url, { signal: AbortSignal.timeout(PATIENCE) });
  if (reply.redirected) return location.reload(); // signed out
  if (!reply.ok) return;
  const parts = [...new DOMParser().parseFromString(await reply.text(), "text/html").querySelectorAll("[data-part]")];
  const ids = (list) => [...list].map((part) => part.id).join();
  if (ids(parts) !== ids(wall.querySelectorAll("[data-part]"))) return location.reload();
  await Promise.all(parts.map(replace));
  heardAt = Date.now();
}

function showStaleness() {
  const stale = !document.hidden && Date.now() - heardAt > PATIENCE;
  document.getElementById("stale").hidden = !stale;
  wall.classList.toggle("stale", stale);
}

setInterval(showStaleness, EVERY);
while (true) {
  await new Promise((resolve) => setTimeout(resolve, EVERY));
  if (!document.hidden) await refresh().then(showStaleness, () => {});
}
