// Drawing a laid-out tree on a canvas. Only what is in view is drawn, and from afar only boxes.

import { isRunning } from './model.js';
import { IDLE, lookOf } from './status.js';

const TEXT_LEFT = 28;
const TEXT_RIGHT = 12;
const FOLD_LABEL_WIDTH = 26;
const WIDEST = 270;
const WIDEST_FOR_SUBTITLE = 176;
const LONGEST_REASON = 420;
const TEXT_FROM_SCALE = 0.33;
const CORNERS = { condition: 20, action: 7, control: 3, decorator: 3, subtree: 3 };

// subtitle holds what the name does not say: the type, and the ports.
function subtitle(node) {
  const ports = Object.entries(node.attributes ?? {}).filter(([key]) => key !== 'name' && key !== 'ID');
  const type = node.kind === 'subtree' ? 'SubTree' : node.type;
  return [type !== node.name && type, ...ports.map(([key, value]) => `${key}=${value}`)].filter(Boolean).join('  ');
}

export class Painter {
  #context;
  #colours = new Map();
  #shapes = new Map();
  #fitted = new Map();
  #fonts;

  constructor(canvas) {
    this.#context = canvas.getContext('2d');
    const family = this.#style('font');
    this.#fonts = { title: `600 13px ${family}`, small: `11px ${family}`, reason: `12px ${family}` };
  }

  forgetColours() {
    this.#colours.clear();
  }

  #style(name) {
    if (!this.#colours.has(name)) this.#colours.set(name, getComputedStyle(document.body).getPropertyValue(`--${name}`));
    return this.#colours.get(name);
  }

  #widthOf(text, font) {
    this.#context.font = this.#fonts[font];
    return this.#context.measureText(text).width;
  }

  // #fit shortens a text to a width.
  #fit(text, font, width) {
    const key = `${font} ${width} ${text}`;
    if (!this.#fitted.has(key)) {
      if (this.#fitted.size > 20000) this.#fitted.clear();
      let kept = text.slice(0, Math.max(width, 0) / 2);
      let shown = kept;
      for (let excess; kept && (excess = this.#widthOf(shown, font) - width) > 0; shown = `${kept.trimEnd()}…`) {
        kept = kept.slice(0, -Math.ceil(excess / 14));
      }
      this.#fitted.set(key, shown);
    }
    return this.#fitted.get(key);
  }

  sizeOf = (node) => {
    node.subtitle ??= subtitle(node);
    const margins = TEXT_LEFT + TEXT_RIGHT;
    node.size ??= {
      width: Math.ceil(Math.max(
        Math.min(this.#widthOf(node.name, 'title') + margins + (node.kind === 'subtree' ? FOLD_LABEL_WIDTH : 0), WIDEST),
        Math.min(this.#widthOf(node.subtitle, 'small') + margins, WIDEST_FOR_SUBTITLE),
      )),
      height: node.subtitle ? 40 : 28,
    };
    return node.size;
  };

  paint(scene, camera, selected, matches) {
    const c = this.#context;
    const { scale } = camera;
    const zoom = scale * devicePixelRatio;
    c.resetTransform();
    c.clearRect(0, 0, c.canvas.width, c.canvas.height);
    c.setTransform(zoom, 0, 0, zoom, -camera.x * zoom, -camera.y * zoom);
    c.textBaseline = 'middle';
    const view = { left: camera.x, top: camera.y, right: camera.x + c.canvas.width / zoom, bottom: camera.y + c.canvas.height / zoom };
    const inView = (left, top, right, bottom) => right >= view.left && left <= view.right && bottom >= view.top && top <= view.bottom;

    const edges = scene.edges.filter(({ points }) => {
      const [[x1, y1], [x2, y2]] = [points[0], points.at(-1)];
      return inView(x1, Math.min(y1, y2), x2, Math.max(y1, y2));
    });
    const cards = [...scene.cards.values()].filter((card) => (
      inView(card.x, card.y, card.x + card.width + Math.min(card.room, LONGEST_REASON), card.y + card.height)));

    this.#edges(edges.filter((edge) => !isRunning(edge.to)), 'edge', Math.max(1.25, 0.6 / scale), scale);
    this.#edges(edges.filter((edge) => isRunning(edge.to)), 'running', Math.max(2.5, 2 / scale), scale);
    for (const card of cards) {
      if (matches.has(card.node)) this.#halo(card, 'match', 3, Math.max(6, 4 / scale));
      if (scale < TEXT_FROM_SCALE) this.#box(card);
      else this.#card(card);
    }
    if (scene.cards.has(selected)) this.#halo(scene.cards.get(selected), 'text', 3, Math.max(2, 2 / scale));
  }

  #edges(edges, colour, width, scale) {
    const c = this.#context;
    c.strokeStyle = c.fillStyle = this.#style(colour);
    c.lineWidth = width;
    // Siblings share a trunk, so each stretch is drawn once, as a box: one long path is far slower.
    const trunks = new Map();
    for (const { points } of edges) {
      const [from, bend, turn, to] = points;
      if (!to) {
        c.fillRect(from[0] - width / 2, from[1], width, bend[1] - from[1]);
        continue;
      }
      const key = `${bend}`;
      const trunk = trunks.get(key) ?? trunks.set(key, { from, bend, top: bend[1], bottom: bend[1] }).get(key);
      trunk.top = Math.min(trunk.top, turn[1]);
      trunk.bottom = Math.max(trunk.bottom, turn[1]);
      if (scale >= TEXT_FROM_SCALE / 4 || colour === 'running') c.fillRect(turn[0], turn[1] - width / 2, to[0] - turn[0], width);
    }
    for (const { from, bend, top, bottom } of trunks.values()) {
      c.fillRect(from[0], from[1] - width / 2, bend[0] - from[0], width);
      c.fillRect(bend[0] - width / 2, top - width / 2, width, bottom - top + width);
    }
  }

  #outline({ node, x, y, width, height }, margin) {
    this.#context.beginPath();
    this.#context.roundRect(x - margin, y - margin, width + 2 * margin, height + 2 * margin, (CORNERS[node.kind] ?? 3) + margin);
  }

  #halo(card, colour, margin, width) {
    this.#outline(card, margin);
    this.#context.strokeStyle = this.#style(colour);
    this.#context.lineWidth = width;
    this.#context.stroke();
  }

  // From afar, a running node is solid, a failed one has a solid end, and the rest are pale.
  #box({ node, x, y, width, height }) {
    const c = this.#context;
    const look = lookOf(node.change);
    c.fillStyle = this.#style(look.tone);
    c.globalAlpha = isRunning(node) ? 1 : 0.25;
    c.fillRect(x, y, width, height);
    c.globalAlpha = 1;
    if (look.tone === 'failure') c.fillRect(x, y, height * 0.6, height);
  }

  #card(card) {
    const c = this.#context;
    const { node, x, y, width, height } = card;
    const look = lookOf(node.change);
    const running = isRunning(node);
    const solid = running && (card.folded || node.children.length === 0);
    const middle = y + height / 2;

    this.#outline(card, 0);
    c.fillStyle = this.#style(solid ? 'running' : `${look.tone}-tint`);
    c.fill();
    c.strokeStyle = this.#style(look === IDLE ? 'edge' : look.tone);
    c.lineWidth = running ? 2 : 1;
    c.globalAlpha = running || look === IDLE ? 1 : 0.55;
    c.stroke();
    c.globalAlpha = 1;
    this.#icon(look, solid ? 'panel' : look.tone, x + 8, middle - 8);

    const room = width - TEXT_LEFT - TEXT_RIGHT;
    const label = card.folded && `+${node.end - node.index - 1}`;
    const top = node.subtitle ? y + 14 : middle + 0.5;
    this.#text(node.name, 'title', solid ? 'panel' : 'text', x + TEXT_LEFT, top, room - (label ? FOLD_LABEL_WIDTH : 0));
    if (node.subtitle) this.#text(node.subtitle, 'small', solid ? 'panel' : 'muted', x + TEXT_LEFT, y + 29, room);
    if (label) {
      c.textAlign = 'right';
      this.#text(label, 'small', solid ? 'panel' : 'muted', x + width - 8, top, WIDEST);
      c.textAlign = 'left';
    }
    const reason = node.change?.reason;
    if (reason && card.room > 60 && look.tone !== 'success') {
      this.#text(reason, 'reason', look.tone, x + width + 10, middle, Math.min(card.room - 10, LONGEST_REASON));
    }
  }

  #text(text, font, colour, x, y, width) {
    const shown = this.#fit(text, font, width);
    this.#context.font = this.#fonts[font];
    this.#context.fillStyle = this.#style(colour);
    this.#context.fillText(shown, x, y);
  }

  #icon({ shape }, colour, x, y) {
    const c = this.#context;
    if (!this.#shapes.has(shape)) this.#shapes.set(shape, new Path2D(shape));
    c.strokeStyle = this.#style(colour);
    c.lineWidth = 2;
    c.lineCap = c.lineJoin = 'round';
    c.translate(x, y);
    c.stroke(this.#shapes.get(shape));
    c.translate(-x, -y);
  }
}
