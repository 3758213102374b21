// The labelling page: what is chosen, and the buttons and keys that change it.

import { Canvas, caption, isTag } from "./canvas.js";
import { Draft } from "./draft.js";
import { listen, moveBox } from "./gestures.js";

const byId = (id) => document.getElementById(id);
const all = (selector) => document.querySelectorAll(selector);
const { labels, size, keypoints } = JSON.parse(byId("frame").textContent);
const page = byId("editor").dataset;
const canvas = new Canvas(byId("canvas"), size, keypoints);
const draft = new Draft(labels, page.address, (text, failed) => {
  byId("saving").textContent = text;
  byId("saving").classList.toggle("danger", failed);
});
const ARROWS = { arrowleft: [-1, 0], arrowright: [1, 0], arrowup: [0, -1], arrowdown: [0, 1] };

const editor = {
  readOnly: "readOnly" in page,
  chosen: undefined,
  tool: undefined,
  posing: false,

  get things() { return [...draft.labels.animals, ...draft.labels.tags]; },

  choose(thing) { Object.assign(this, { chosen: thing, posing: false }); },

  add(kind, box) {
    const species = draft.labels.animals.findLast((animal) => animal.species)?.species ?? null;
    const animal = { box, species, behaviour: null, keypoints: null, posed: false, crowd: false };
    this.choose(kind === "tag" ? { box, number: null } : animal);
    draft.labels[`${kind}s`].push(this.chosen);
    return this.chosen;
  },

  added() {
    this.tool = undefined;
    this.show();
    if (isTag(this.chosen)) byId("number").focus();
  },

  travel(steps) {
    const [index, count] = [this.things.indexOf(this.chosen), this.things.length];
    draft.travel(steps);
    this.chosen = count === this.things.length ? this.things[index] : undefined;
    this.posing &&= Boolean(this.chosen?.keypoints);
  },

  abandon() { this.travel(0); },

  commit() {
    draft.commit();
    this.show();
  },

  show() {
    const { chosen, things, posing } = this;
    canvas.draw(things, chosen, posing);
    const options = things.map((thing, index) => new Option(`${index + 1}. ${caption(thing)}`, index));
    byId("chosen").replaceChildren(new Option(`None of ${things.length} chosen`, -1), ...options);
    byId("chosen").value = things.indexOf(chosen);
    const kinds = !chosen ? [] : isTag(chosen) ? ["tag"] : posing ? ["animal", "pose"] : ["animal"];
    for (const part of all("[data-for]")) part.hidden = !kinds.some((kind) => part.dataset.for.includes(kind));
    const press = (selector, test) => all(selector).forEach((button) => (button.ariaPressed = Boolean(test(button))));
    press("[data-set]", (button) => (chosen?.[button.dataset.set] ?? "") === button.value);
    press("[data-tool]", (button) => button.dataset.tool === this.tool);
    press("[data-do=pose]", () => posing);
    press("[data-do=crowd]", () => chosen?.crowd);
    all("[data-do=undo]").forEach((button) => (button.disabled = !draft.canUndo));
    all("[data-do=redo]").forEach((button) => (button.disabled = !draft.canRedo));
    byId("number").value = chosen?.number ?? "";
  },
};

const actions = {
  undo: () => editor.travel(-1),
  redo: () => editor.travel(1),
  zoomIn: () => canvas.zoomBy(1.5),
  zoomOut: () => canvas.zoomBy(1 / 1.5),
  fit: () => canvas.zoomBy(0),
  crowd: (animal) => (animal.crowd = !animal.crowd),
  sameSpecies: ({ species }) => draft.labels.animals.forEach((animal) => (animal.species = species)),
  pose(animal) {
    const [x1, y1, x2, y2] = animal.box;
    animal.keypoints ??= keypoints.map((_, index) => [x1 + ((x2 - x1) * (index % 4 + 1)) / 5, y1 + ((y2 - y1) * ((index >> 2) + 1)) / 4, 0]);
    editor.posing = !editor.posing;
  },
  remove(thing) {
    for (const kind of ["animals", "tags"]) draft.labels[kind] = draft.labels[kind].filter((other) => other !== thing);
    editor.choose(undefined);
  },
};

let leaving = false;
async function finish(status) {
  if (leaving) return;
  leaving = true;
  if (await draft.save(status)) location.assign(page.next);
  else leaving = false;
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-do], [data-set], [data-tool], [data-finish]");
  if (!button) return;
  const { do: action, set, tool, finish: status } = button.dataset;
  if (action) actions[action](editor.chosen);
  if (set) editor.chosen[set] = button.value || null;
  if (tool) editor.tool = editor.tool === tool ? undefined : tool;
  if (event.detail) button.blur(); // after a mouse, Enter should mean "all correct" and not this button again
  editor.commit();
  if (status) finish(status);
});

byId("chosen").addEventListener("change", (event) => {
  editor.choose(editor.things[event.target.value]);
  editor.show();
});

byId("number").addEventListener("input", (event) => {
  editor.chosen.number = event.target.value.toUpperCase().replace(/[^0-9A-Z-]/g, "") || null;
  editor.commit();
});

document.addEventListener("keydown", (event) => {
  const { chosen, things } = editor;
  let key = { backspace: "delete", "=": "+" }[event.key.toLowerCase()] ?? event.key.toLowerCase();
  if (event.target.matches("input, select")) return ["enter", "escape"].includes(key) && event.target.blur();
  if ((event.ctrlKey || event.metaKey) && key === "z") key = event.shiftKey ? "r" : "u";
  else if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (key === "enter" && (event.repeat || event.target.matches("a, button"))) return;
  const button = document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (button && !button.closest("[hidden]")) button.click();
  else if (key === "n") editor.choose(things[(things.indexOf(chosen) + 1) % things.length]);
  else if (key === "escape") Object.assign(editor, { tool: undefined }).choose(undefined);
  else if (key in ARROWS && chosen && !editor.readOnly) nudge(chosen, ARROWS[key], event.shiftKey);
  else return;
  event.preventDefault();
  editor.commit();
});

function nudge(thing, direction, resizing) {
  const [dx, dy] = direction.map((sign) => sign * Math.ceil(2 * canvas.pixel));
  if (!resizing) return moveBox(thing, canvas, thing.box, [dx, dy]);
  const [x1, y1, x2, y2] = thing.box;
  thing.box = [x1, y1, ...canvas.inside([Math.max(x2 + dx, x1 + 2), Math.max(y2 + dy, y1 + 2)])];
}

addEventListener("beforeunload", (event) => {
  if (!draft.unsaved) return;
  draft.save();
  event.preventDefault();
});
document.addEventListener("visibilitychange", () => draft.unsaved && draft.save());
addEventListener("pageshow", (event) => event.persisted && location.reload());
new ResizeObserver(() => editor.show()).observe(canvas.svg.parentElement);
listen(editor, canvas);
editor.show();
