// Plays a camera's day as one recording, though it is stored as many clips.
import { Boxes } from "../footage/boxes.js";
import { paint } from "../footage/overlay.js";

const HOUR = 3600;
const page = document.getElementById("recordings");
const part = (name) => page.querySelector(`[data-${name}]`);
const [video, canvas] = page.querySelectorAll("video, canvas");
const playlist = JSON.parse(document.getElementById("playlist").textContent);
const clips = playlist.clips.map(([id, start, seconds, width, height, expired]) => {
  return { url: page.dataset.clip.replace("/0/", `/${id}/`), start, end: start + seconds, width, height, expired };
});
const [day, hour] = [part("day"), part("hour")];
const hourStrip = day.previousElementSibling.cloneNode(true);
hour.before(hourStrip);
let now, current, boxes, loading;
let playing = false;

function clock(t, options) {
  return new Date((playlist.start + t) * 1000).toLocaleTimeString("en-GB", { timeZone: playlist.zone, hour: "2-digit", minute: "2-digit", ...options });
}

function mark(slider) {
  const [min, max] = [Number(slider.min), Number(slider.max)];
  const labels = [0, 1, 2, 3, 4].map((n) => Object.assign(document.createElement("span"), { textContent: clock(min + (n * (max - min)) / 4) }));
  slider.parentElement.nextElementSibling.replaceChildren(...labels);
}

function draw() {
  const first = Math.floor(Math.min(now, day.max - 1) / HOUR) * HOUR;
  if (hour.min !== String(first)) {
    Object.assign(hour, { min: first, max: first + HOUR - 1 });
    hourStrip.setAttribute("viewBox", `${first} 0 ${HOUR} 1`);
    mark({ min: first, max: first + HOUR, parentElement: hour.parentElement });
  }
  // The zone's name tells the two passes of autumn's repeated hour apart.
  part("moment").textContent = clock(now, { second: "2-digit", timeZoneName: day.max > 24 * HOUR ? "short" : undefined });
  for (const slider of [day, hour]) Object.assign(slider, { value: now, ariaValueText: part("moment").textContent });
  part("open").hidden = !current;
  if (current) part("open").href = `${current.url}?t=${(now - current.start).toFixed(2)}`;
  paint(canvas, video, boxes?.at(now - current.start) ?? { animals: [], tags: [] });
}

function explain(why) {
  Object.assign(part("why"), { hidden: !why, textContent: why });
}

function setPlaying(wanted) {
  playing = wanted;
  part("play").textContent = playing ? "Pause" : "Play";
  if (playing && boxes) video.play().catch(() => {});
  else video.pause();
}

function seek(t) {
  now = Math.min(Math.max(t, 0), day.max);
  const clip = clips.findLast(({ start, end }) => start <= now && now < end);
  if (clip !== current) {
    [current, boxes] = [clip, undefined];
    video.pause();
    clearTimeout(loading);
    explain(!clip ? "Nothing was recorded at this time." : clip.expired ? "This video has expired. What was seen in it is kept." : "");
    if (clip && !clip.expired) loading = setTimeout(load, playing ? 0 : 120); // not for each clip that a finger passes
  } else if (boxes) {
    video.currentTime = now - clip.start;
  }
  draw();
}

function load() {
  Object.assign(video, { src: `${current.url}media/?as_recorded`, width: current.width, height: current.height });
  video.currentTime = now - current.start;
  boxes = new Boxes(`${current.url}boxes/`, draw);
  setPlaying(playing);
  draw();
}

function playNext() {
  const next = clips.find((clip) => clip.start > (current?.start ?? now) && !clip.expired);
  setPlaying(Boolean(next));
  if (next) seek(next.start);
}

function follow() {
  if (video.paused || !boxes) return;
  now = current.start + video.currentTime;
  draw();
  requestAnimationFrame(follow);
}

video.addEventListener("play", follow);
video.addEventListener("ended", playNext);
const unplayable = () => explain("This browser cannot play the camera's format. Open this minute to have a copy made.");
video.addEventListener("error", unplayable);
video.addEventListener("loadeddata", () => video.videoWidth || unplayable());
for (const slider of [day, hour]) slider.addEventListener("input", () => seek(Number(slider.value)));
for (const button of page.querySelectorAll("[data-skip]")) button.addEventListener("click", () => seek(now + Number(button.dataset.skip)));
part("play").addEventListener("click", () => (playing || (current && !current.expired) ? setPlaying(!playing) : playNext()));

mark(day);
seek(clips.at(-1).start);
new ResizeObserver(draw).observe(canvas);
