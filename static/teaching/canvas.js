// Draws a frame's boxes over it, at any zoom. Positions are in the picture's pixels.

const MOST_ZOOM = 16;

export const corners = ([x1, y1, x2, y2]) => [[x1, y1], [x2, y1], [x2, y2], [x1, y2]];
export const isTag = (thing) => "number" in thing;

export function caption(thing) {
  if (isTag(thing)) return thing.number ?? "unread tag";
  return thing.crowd ? "crowd" : `${thing.species ?? "animal"}, ${thing.behaviour ?? "?"}`;
}

function element(parent, name, attributes, text = "") {
  const made = parent.appendChild(document.createElementNS(parent.namespaceURI, name));
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  made.textContent = text;
  return made;
}

export class Canvas {
  zoom = 1;
  #corner = [0, 0];

  constructor(svg, size, pointNames) {
    Object.assign(this, { svg, size, pointNames });
  }

  // The picture's pixels in one of the screen's.
  get pixel() { return 1 / this.svg.getScreenCTM().a; }

  at({ clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(this.svg.getScreenCTM().inverse());
    return [x, y];
  }

  inside(point) { return point.map((value, axis) => Math.min(Math.max(Math.round(value), 0), this.size[axis])); }

  // `fixed` stays where it is on the screen.
  zoomBy(factor, fixed = this.#corner.map((edge, axis) => edge + this.size[axis] / this.zoom / 2)) {
    const zoom = Math.min(Math.max(this.zoom * factor, 1), MOST_ZOOM);
    this.#corner = this.#corner.map((edge, axis) => fixed[axis] - ((fixed[axis] - edge) * this.zoom) / zoom);
    this.zoom = zoom;
    this.pan([0, 0], [0, 0]);
  }

  // Brings the picture's point `from` to where `to` is on the screen.
  pan(from, to) {
    const shown = this.size.map((side) => side / this.zoom);
    this.#corner = this.#corner.map((edge, axis) =>
      Math.min(Math.max(edge + from[axis] - to[axis], 0), this.size[axis] - shown[axis]));
    this.svg.setAttribute("viewBox", [...this.#corner, ...shown].join(" "));
  }

  draw(things, chosen, posing) {
    const marks = this.svg.querySelector("#marks");
    const pixel = this.pixel;
    marks.replaceChildren();
    marks.setAttribute("font-size", 13 * pixel);
    for (const thing of posing ? [chosen] : things) {
      const kind = isTag(thing) ? "ear-tag" : thing.crowd ? "crowd" : (thing.behaviour ?? "");
      const group = element(marks, "g", { class: `box ${kind} ${thing === chosen ? "chosen" : ""}` });
      const [x, y] = thing.box;
      element(group, "path", { d: `M${corners(thing.box).join("L")}Z` });
      // A tag's number goes above it, so that the tag can still be read.
      if (!posing) element(group, "text", { x, y, dx: ".3em", dy: isTag(thing) ? "-.5em" : "1.2em" }, caption(thing));
      if (thing !== chosen) continue;
      (posing ? thing.keypoints : corners(thing.box)).forEach(([cx, cy, seen], index) => {
        element(group, "circle", { cx, cy, r: 6 * pixel, class: seen === 0 ? "unseen" : "" });
        if (posing) element(group, "text", { x: cx, y: cy, dx: ".8em", "font-size": 11 * pixel }, this.pointNames[index]);
      });
    }
  }
}
