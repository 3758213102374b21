// Shows a camera's zones over its picture, and lets a manager draw one.

const plan = document.querySelector("[data-plan]");
const svg = plan.querySelector("svg");
const form = document.getElementById("zone");
const saved = [...plan.querySelectorAll("[data-zone]")].map(({ dataset }) => ({ kind: dataset.zone, name: dataset.name, points: JSON.parse(dataset.points) }));
const GRIP = 16; // pixels

function element(name, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  made.append(...children);
  return made;
}

const inPixels = ([x, y]) => [x * plan.clientWidth, y * plan.clientHeight];

// Inwards is to the right of someone who walks from the first point to the second.
function arrow([[x1, y1], [x2, y2]]) {
  const transform = `translate(${(x1 + x2) / 2} ${(y1 + y2) / 2}) rotate(${(Math.atan2(y2 - y1, x2 - x1) * 180) / Math.PI})`;
  return element("path", { d: "M0 0V32M-8 23 0 32 8 23", transform, "fill-opacity": 0 });
}

function shape({ kind, name, points }, editable) {
  const corners = points.map(inPixels);
  const [x, y] = [0, 1].map((axis) => corners.reduce((sum, corner) => sum + corner[axis], 0) / corners.length);
  const parts = [element("polygon", { points: corners.join(" ") })];
  if (kind === "gate" && corners.length === 2) parts.push(arrow(corners));
  if (editable) parts.push(...corners.map(([cx, cy]) => element("circle", { cx, cy, r: 7 })));
  else parts.push(element("text", { x, y }, name));
  return element("g", { class: kind }, ...parts);
}

function drawn() {
  const points = form.points.value.split(/\s+/).map((pair) => pair.split(",").map((percent) => percent / 100));
  return points.filter((point) => point.length === 2 && point.every(Number.isFinite));
}

function draw() {
  svg.replaceChildren(...saved.map((zone) => shape(zone)));
  if (!form) return;
  const kind = form.kind.value;
  svg.append(shape({ kind, points: drawn() }, true));
  for (const hint of document.querySelectorAll("[data-hint]")) hint.hidden = !hint.dataset.hint.split(" ").includes(kind);
  form.pen.closest(".field").hidden = form.pen.disabled = kind !== "pen";
}

function keep(points) {
  form.points.value = points.map((point) => point.map((share) => +(share * 100).toFixed(1))).join(" ");
  draw();
}

function under({ clientX, clientY }) {
  const { left, top, width, height } = plan.getBoundingClientRect();
  return [(clientX - left) / width, (clientY - top) / height].map((share) => Math.min(Math.max(share, 0), 1));
}

// Takes hold of the nearest point, or of a new one.
function grab(event) {
  const points = drawn();
  const [x, y] = inPixels(under(event));
  let held = points.map(inPixels).findIndex(([px, py]) => Math.hypot(px - x, py - y) < GRIP);
  if (held < 0) held = form.kind.value === "gate" ? Math.min(points.length, 1) : points.length;
  const move = (moved) => keep(Object.assign(points, { [held]: under(moved) }));
  move(event);
  plan.setPointerCapture(event.pointerId);
  plan.addEventListener("pointermove", move);
  plan.addEventListener("lostpointercapture", () => plan.removeEventListener("pointermove", move), { once: true });
}

if (form) {
  plan.classList.add("drawing");
  plan.addEventListener("pointerdown", grab);
  form.addEventListener("input", draw);
  document.querySelector("[data-undo]").addEventListener("click", () => keep(drawn().slice(0, -1)));
  document.querySelector("[data-flip]").addEventListener("click", () => keep(drawn().reverse()));
}
new ResizeObserver(draw).observe(plan);
