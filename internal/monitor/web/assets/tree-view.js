// The drawing of the tree, and what a user can do with it.

import { Camera } from './camera.js';
import { Folding } from './folding.js';
import { layOut } from './layout.js';
import { Painter } from './paint.js';

const NO_SCENE = { cards: new Map(), edges: [], width: 1, height: 1 };
const reducedMotion = matchMedia('(prefers-reduced-motion: reduce)');

export class TreeView {
  following = true;
  lingerMs = 0;
  #canvas;
  #model;
  #onChange;
  #painter;
  #camera = new Camera();
  #folding;
  #scene = NO_SCENE;
  #matches = new Set();
  #paintDue = false;
  #jump = true; // the next move of the camera is not animated

  // onChange is called when the selection or a mode has changed.
  constructor(canvas, model, onChange) {
    this.#canvas = canvas;
    this.#model = model;
    this.#onChange = onChange;
    this.#painter = new Painter(canvas);
    this.#folding = new Folding(model);
    new ResizeObserver(() => this.#resize()).observe(canvas);
    matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => {
      this.#painter.forgetColours();
      this.#repaint();
    });
  }

  get expanded() {
    return this.#folding.expandAll;
  }

  // update shows the model's latest state.
  update(swapped) {
    if (swapped) {
      this.#folding = new Folding(this.#model);
      this.#camera.reset();
      this.#jump = true;
    }
    if (!this.following && !swapped) {
      this.#repaint();
      return;
    }
    if (this.#folding.follow(this.lingerMs) || swapped) this.#layOut();
    const { nodes } = this.#model;
    const focus = [nodes[0], ...this.#model.runningPath()].findLast((node) => this.#scene.cards.has(node));
    if (focus) this.#camera.present(this.#scene, this.#scene.cards.get(focus));
    this.#repaint();
  }

  follow(on) {
    if (on === this.following) return;
    this.following = on;
    this.update(false);
    this.#onChange();
  }

  fit() {
    this.follow(false);
    this.#camera.fit(this.#scene);
    this.#repaint();
  }

  pan(right, down) {
    this.follow(false);
    this.#camera.pan(right, down);
    this.#repaint();
  }

  zoom(factor, left, top) {
    this.follow(false);
    this.#camera.zoom(factor, left, top);
    this.#repaint();
  }

  nodeAt(left, top) {
    const [x, y] = this.#camera.toScene(left, top);
    return [...this.#scene.cards.values()].find((c) => x >= c.x && x <= c.x + c.width && y >= c.y && y <= c.y + c.height)?.node;
  }

  select(node) {
    this.#model.selected = node ?? null;
    this.#repaint();
    this.#onChange();
  }

  // show selects a node and brings it into view. Following ends if it would lead away again.
  show(node) {
    this.#folding.reveal(node);
    this.#layOut();
    this.select(node);
    this.update(false);
    if (this.#camera.reveal(this.#scene, this.#scene.cards.get(node))) this.follow(false);
  }

  highlight(nodes) {
    this.#matches = new Set(nodes);
    // A match that is folded away lights up what hides it.
    for (const node of this.#matches) {
      if (!this.#scene.cards.has(node) && node.parent) this.#matches.add(node.parent);
    }
    this.#repaint();
  }

  // toggle folds or unfolds a node, which stays where it is on the screen.
  toggle(node) {
    const before = this.#scene.cards.get(node);
    if (!before || node.children.length === 0) return;
    this.#folding.toggle(node);
    this.#layOut();
    const after = this.#scene.cards.get(node);
    const { scale } = this.#camera;
    this.#camera.pan((before.x - after.x) * scale, (before.y - after.y) * scale);
    this.update(false);
  }

  toggleAll() {
    this.#folding.toggleAll();
    this.#layOut();
    if (this.following) this.update(false);
    else this.fit();
    this.#onChange();
  }

  #layOut() {
    const [root] = this.#model.nodes;
    this.#scene = root ? layOut(root, this.#folding.isOpen, this.#painter.sizeOf) : NO_SCENE;
  }

  #resize() {
    const { clientWidth: width, clientHeight: height } = this.#canvas;
    Object.assign(this.#camera, { width, height });
    if (this.following) this.#camera.reset();
    this.#jump = true;
    this.update(false);
  }

  #repaint() {
    if (this.#paintDue) return;
    this.#paintDue = true;
    requestAnimationFrame(() => {
      this.#paintDue = false;
      for (const side of ['width', 'height']) {
        const pixels = Math.round(this.#camera[side] * devicePixelRatio);
        if (this.#canvas[side] !== pixels) this.#canvas[side] = pixels;
      }
      if (this.#camera.advance(this.#jump || reducedMotion.matches)) this.#repaint();
      this.#jump = false;
      this.#painter.paint(this.#scene, this.#camera, this.#model.selected, this.#matches);
    });
  }
}
