// The part of the tree that is in view: x and y are its top left corner, in the layout's units.

const MARGIN = 18; // pixels
const SMALLEST = 0.002;
const LARGEST = 3;
const LARGEST_FIT = 1.1;
const SMALLEST_READABLE = 0.62;
const COMFORTABLE = [0.72, 0.9];
const GLIDE_MS = 220;

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

export class Camera {
  x = 0;
  y = 0;
  scale = SMALLEST;
  width = 0; // pixels
  height = 0;
  #glide = null;

  toScene(left, top) {
    return [this.x + left / this.scale, this.y + top / this.scale];
  }

  pan(right, down) {
    this.#glide = null;
    this.x -= right / this.scale;
    this.y -= down / this.scale;
  }

  // zoom keeps the point under the given pixel still.
  zoom(factor, left = this.width / 2, top = this.height / 2) {
    const [x, y] = this.toScene(left, top);
    Object.assign(this, { x, y, scale: clamp(this.scale * factor, SMALLEST, LARGEST) });
    this.pan(left, top);
  }

  #fittingScale(scene) {
    return clamp(Math.min((this.width - 2 * MARGIN) / scene.width, (this.height - 2 * MARGIN) / scene.height), SMALLEST, LARGEST_FIT);
  }

  // reset makes the next reveal choose its own scale.
  reset() {
    this.scale = SMALLEST;
    this.#glide = null;
  }

  fit(scene) {
    this.#centre(scene, this.#fittingScale(scene), 0, 0);
  }

  // present shows the whole scene if it can be read that way, and otherwise the card.
  present(scene, card) {
    if (this.#fittingScale(scene) >= SMALLEST_READABLE) this.fit(scene);
    else this.reveal(scene, card);
  }

  // reveal moves only if the card cannot be read where it is, and reports whether it did.
  reveal(scene, card) {
    const { x, y, scale } = this.#glide?.to ?? this;
    const readable = scale >= SMALLEST_READABLE;
    const inView = card.x >= x && card.x + card.width <= x + this.width / scale
      && card.y >= y && card.y + card.height <= y + this.height / scale;
    if (readable && inView) return false;
    const comfortable = clamp((this.width - 2 * MARGIN) / scene.width, ...COMFORTABLE);
    this.#centre(scene, readable ? scale : comfortable, card.x + card.width / 2, card.y + card.height / 2);
    return true;
  }

  // #centre looks at a point, or as near to it as leaves no needless blank at the scene's edges.
  #centre(scene, scale, x, y) {
    const corner = (point, extent, pixels) => {
      const [seen, margin] = [pixels / scale, MARGIN / scale];
      return extent + 2 * margin <= seen + 1 ? (extent - seen) / 2 : clamp(point - seen / 2, -margin, extent + margin - seen);
    };
    const to = { x: corner(x, scene.width, this.width), y: corner(y, scene.height, this.height), scale };
    const goal = this.#glide?.to ?? this;
    if (Object.keys(to).some((key) => to[key] !== goal[key])) {
      this.#glide = { from: { x: this.x, y: this.y, scale: this.scale }, to, start: performance.now() };
    }
  }

  // advance moves along a glide, and reports whether it goes on.
  advance(atOnce) {
    if (!this.#glide) return false;
    const { from, to, start } = this.#glide;
    const left = atOnce ? 0 : Math.max(1 - (performance.now() - start) / GLIDE_MS, 0) ** 3;
    for (const key of Object.keys(to)) this[key] = to[key] + (from[key] - to[key]) * left;
    if (left === 0) this.#glide = null;
    return left > 0;
  }
}
