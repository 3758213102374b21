// What a mouse, a pen or fingers do on the picture. A gesture is what happens as it moves and when it ends.

import { corners } from "./canvas.js";

const REACH = { mouse: 10, touch: 24 }; // of a handle, in the screen's pixels
const TAP = 5;

const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
const holds = ([x1, y1, x2, y2], [x, y]) => x1 <= x && x <= x2 && y1 <= y && y <= y2;
const area = ({ box: [x1, y1, x2, y2] }) => (x2 - x1) * (y2 - y1);
const between = ([ax, ay], [bx, by]) => [Math.min(ax, bx), Math.min(ay, by), Math.max(ax, bx), Math.max(ay, by)];

export function moveBox(thing, canvas, from, shift) {
  const [dx, dy] = shift.map((step, axis) =>
    Math.min(Math.max(Math.round(step), -from[axis]), canvas.size[axis] - from[axis + 2]));
  thing.box = [from[0] + dx, from[1] + dy, from[2] + dx, from[3] + dy];
}

function begin(editor, canvas, event) {
  const start = canvas.at(event);
  const { chosen, posing, tool } = editor;
  const pan = { move: (point) => canvas.pan(start, point), tap: () => chooseAt(editor, start) };
  if (editor.readOnly || event.button === 1) return pan;

  const handles = !chosen || tool ? [] : posing ? chosen.keypoints : corners(chosen.box);
  const gaps = handles.map((handle) => distance(handle, start) / canvas.pixel);
  const nearest = gaps.indexOf(Math.min(...gaps));
  if (gaps[nearest] <= (REACH[event.pointerType] ?? REACH.mouse)) {
    if (!posing) return { ...pan, move: (point) => stretch(chosen, handles[(nearest + 2) % 4], canvas.inside(point)) };
    const place = (point) => Object.assign(chosen, { posed: true }).keypoints.splice(nearest, 1, point);
    const [x, y, seen] = handles[nearest];
    return { move: (point) => place([...canvas.inside(point), 2]), tap: () => place([x, y, seen ? 0 : 2]) };
  }
  if (posing) return { move: pan.move };
  if (!tool && chosen && holds(chosen.box, start)) {
    const from = chosen.box;
    return { ...pan, move: ([x, y]) => moveBox(chosen, canvas, from, [x - start[0], y - start[1]]) };
  }
  if (!tool && canvas.zoom > 1) return pan;
  let made;
  return {
    ...pan,
    move(point) {
      const box = between(canvas.inside(start), canvas.inside(point));
      if (area({ box })) (made ??= editor.add(tool ?? "animal", box)).box = box;
    },
    end: () => made && editor.added(),
  };
}

function stretch(thing, fixed, point) {
  const box = between(fixed, point);
  if (area({ box })) thing.box = box;
}

// The smallest box there, and on the next tap the next larger: in a crowd they lie over each other.
function chooseAt(editor, point) {
  const there = editor.things.filter(({ box }) => holds(box, point)).sort((a, b) => area(a) - area(b));
  editor.choose(there[(there.indexOf(editor.chosen) + 1) % there.length]);
}

export function listen(editor, canvas) {
  const pointers = new Map();
  const onScreen = (event) => [event.clientX, event.clientY];
  let gesture, origin, moved;

  canvas.svg.addEventListener("pointerdown", (event) => {
    if (event.button > 1) return;
    event.preventDefault();
    document.activeElement.blur();
    canvas.svg.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
    if (pointers.size > 1) editor.abandon();
    [gesture, origin, moved] = [pointers.size === 1 ? begin(editor, canvas, event) : null, onScreen(event), false];
  });

  canvas.svg.addEventListener("pointermove", (event) => {
    const before = pointers.get(event.pointerId);
    if (!before) return;
    pointers.set(event.pointerId, event);
    const other = [...pointers.values()].find((pointer) => pointer !== event);
    if (other) {
      const [was, is] = [before, event].map((finger) => distance(onScreen(finger), onScreen(other)));
      const middle = (finger) =>
        canvas.at({ clientX: (finger.clientX + other.clientX) / 2, clientY: (finger.clientY + other.clientY) / 2 });
      canvas.pan(middle(before), middle(event));
      canvas.zoomBy(is / was || 1, middle(event));
    } else if (gesture && (moved ||= distance(origin, onScreen(event)) > TAP)) {
      gesture.move(canvas.at(event));
    }
    editor.show();
  });

  for (const ending of ["pointerup", "pointercancel"]) {
    canvas.svg.addEventListener(ending, (event) => {
      if (!pointers.delete(event.pointerId)) return;
      if (ending === "pointercancel") editor.abandon();
      else gesture?.[moved ? "end" : "tap"]?.();
      gesture = null;
      editor.commit();
    });
  }

  canvas.svg.addEventListener("wheel", (event) => {
    event.preventDefault();
    canvas.zoomBy(Math.exp(-Math.sign(event.deltaY) * Math.min(Math.abs(event.deltaY) / 100, 0.25)), canvas.at(event));
    editor.show();
  }, { passive: false });
}
