// The page's socket: alerts arrive as toasts and "alerts-changed", and clips marked data-watch-clip as "clip-status".
(() => {
  const root = document.getElementById("live");
  const toasts = root.querySelector("[role=log]");
  const offline = root.querySelector("[role=status]");
  const SIGNED_OUT = 4401;
  const SILENCE_MS = 45_000; // the server speaks every 20 s, and a dead line gives no other sign
  let after = Number(root.dataset.after);
  let revision = root.dataset.revision;
  let socket, timer;
  let failures = 0;
  let heardAt = Date.now();

  const announce = (name, detail) => document.body.dispatchEvent(new CustomEvent(name, { detail, bubbles: true }));

  function showCount(count) {
    for (const badge of document.querySelectorAll("[data-alert-count]")) badge.textContent = count || "";
  }

  function showToast(alert) {
    const toast = root.querySelector("template").content.firstElementChild.cloneNode(true);
    toast.dataset.alert = alert.id;
    toast.querySelector("a").href = alert.url;
    toast.querySelector("strong").textContent = alert.title;
    toast.querySelector("span").textContent = alert.message;
    toast.querySelector("button").addEventListener("click", () => toast.remove());
    toasts.append(toast);
    if (toasts.children.length > 3) toasts.firstElementChild.remove();
    after = Math.max(after, alert.id);
  }

  function receiveAlerts(alerts) {
    showCount(alerts.count);
    alerts.new.forEach(showToast);
    for (const toast of [...toasts.children]) {
      if (!alerts.waiting.includes(Number(toast.dataset.alert))) toast.remove();
    }
    if (alerts.revision !== revision) announce("alerts-changed");
    revision = alerts.revision;
  }

  function watch() {
    if (socket?.readyState !== WebSocket.OPEN) return;
    const clips = [...document.querySelectorAll("[data-watch-clip]")].map((element) => Number(element.dataset.watchClip));
    socket.send(JSON.stringify({ after, clips }));
  }

  function later(action, milliseconds) {
    clearTimeout(timer);
    timer = setTimeout(action, milliseconds);
  }

  function connect() {
    if (socket) {
      socket.onclose = socket.onmessage = null;
      socket.close();
    }
    socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}/ws/live/`);
    later(lost, SILENCE_MS);
    socket.onopen = watch;
    socket.onclose = (event) => (event.code === SIGNED_OUT ? location.reload() : lost());
    socket.onmessage = (event) => {
      const news = JSON.parse(event.data);
      failures = 0;
      heardAt = Date.now();
      offline.hidden = true;
      root.dataset.connected = "";
      later(lost, SILENCE_MS);
      if (news.alerts) receiveAlerts(news.alerts);
      for (const clip of news.clips ?? []) announce("clip-status", clip);
    };
  }

  function lost() {
    failures += 1;
    if (failures > 1) {
      showStale();
      reloadIfSignedOut();
    }
    later(connect, Math.min(500 * 2 ** failures, 10_000));
    delete root.dataset.connected;
  }

  function showStale() {
    const when = { weekday: "short", day: "numeric", month: "short", hour: "2-digit", minute: "2-digit", timeZone: root.dataset.zone };
    offline.querySelector("time").textContent = new Date(heardAt).toLocaleString("en-GB", when);
    offline.hidden = false;
  }

  // A browser is not told why a socket was refused.
  async function reloadIfSignedOut() {
    const reply = await fetch(root.dataset.probe, { method: "HEAD", headers: { "HX-Request": "true" } }).catch(() => null);
    if (reply?.status === 401) location.reload();
  }

  // Timers stand still while a phone or a laptop sleeps, and its socket still looks open afterwards.
  function checkForSleep() {
    if (!offline.hidden || Date.now() - heardAt < SILENCE_MS) return;
    showStale();
    delete root.dataset.connected;
    connect();
  }

  document.addEventListener("watch-clips", watch);
  document.addEventListener("htmx:afterSettle", watch);
  document.addEventListener("visibilitychange", () => !document.hidden && (failures ? connect() : checkForSleep()));
  setInterval(checkForSleep, 2000);
  addEventListener("online", connect);
  addEventListener("pageshow", (event) => event.persisted && connect());
  showCount(Number(root.dataset.count));
  connect();
})();
