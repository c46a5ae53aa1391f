// Mouse, touch, keyboard and toolbar, turned into calls on the tree view.

import { byId } from './dom.js';

const CLICK_SLACK = 5; // pixels
const ZOOM_STEP = 1.3;

export function connectControls(view, model) {
  connectPointer(byId('tree'), view);
  connectArrows(byId('tree'), view, model);
  for (const [id, key, act] of [
    ['follow', 'f', () => view.follow(!view.following)],
    ['fit', '0', () => view.fit()],
    ['expand', 'e', () => view.toggleAll()],
    ['zoom-in', '+', () => view.zoom(ZOOM_STEP)],
    ['zoom-out', '-', () => view.zoom(1 / ZOOM_STEP)],
  ]) {
    byId(id).addEventListener('click', act);
    onKey(key, act);
  }
}

export function onKey(key, act) {
  document.addEventListener('keydown', (event) => {
    if (event.key !== key || event.ctrlKey || event.metaKey || event.target === byId('search')) return;
    event.preventDefault();
    act();
  });
}

// connectSearch returns a function that searches again, for when the tree has changed.
export function connectSearch(view, model) {
  const field = byId('search');
  let matches = [];
  const search = () => {
    matches = model.search(field.value);
    view.highlight(matches);
    byId('matches').textContent = field.value.trim() && `${matches.length} found`;
  };
  field.addEventListener('input', search);
  field.addEventListener('keydown', (event) => {
    if (event.key !== 'Enter' || matches.length === 0) return;
    const current = matches.indexOf(model.selected);
    const next = event.shiftKey ? (current > 0 ? current : matches.length) - 1 : (current + 1) % matches.length;
    view.show(matches[next]);
    view.highlight(matches);
    byId('matches').textContent = `${next + 1} of ${matches.length}`;
  });
  onKey('/', () => field.select());
  return search;
}

function connectPointer(canvas, view) {
  const pointers = new Map();
  let travelled = 0;
  canvas.addEventListener('pointerdown', (event) => {
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
    travelled = 0;
  });
  canvas.addEventListener('pointermove', ({ pointerId, offsetX: x, offsetY: y }) => {
    if (!pointers.has(pointerId)) {
      const node = view.nodeAt(x, y);
      canvas.style.cursor = node ? 'pointer' : '';
      canvas.title = node?.children.length ? `${node.name}\nDouble-click to fold or unfold` : node?.name ?? '';
      return;
    }
    const [lastX, lastY] = pointers.get(pointerId);
    const other = [...pointers].find(([id]) => id !== pointerId)?.[1];
    pointers.set(pointerId, [x, y]);
    travelled += Math.hypot(x - lastX, y - lastY);
    if (other) view.zoom(Math.hypot(x - other[0], y - other[1]) / (Math.hypot(lastX - other[0], lastY - other[1]) || 1), ...other);
    else if (travelled > CLICK_SLACK) view.pan(x - lastX, y - lastY);
  });
  canvas.addEventListener('lostpointercapture', (event) => pointers.delete(event.pointerId));
  canvas.addEventListener('click', (event) => travelled <= CLICK_SLACK && view.select(view.nodeAt(event.offsetX, event.offsetY)));
  canvas.addEventListener('dblclick', (event) => view.toggle(view.nodeAt(event.offsetX, event.offsetY)));
  canvas.addEventListener('wheel', (event) => {
    event.preventDefault();
    // A pinch on a touchpad comes as small steps of the wheel, with Ctrl.
    view.zoom(Math.exp(-event.deltaY * (event.ctrlKey ? 0.01 : 0.002)), event.offsetX, event.offsetY);
  }, { passive: false });
}

function connectArrows(canvas, view, model) {
  const sibling = (node, step) => node.parent?.children[node.parent.children.indexOf(node) + step];
  const moves = {
    ArrowLeft: (node) => node.parent,
    ArrowRight: (node) => node.children[0],
    ArrowUp: (node) => sibling(node, -1) ?? node.parent,
    ArrowDown: (node) => sibling(node, 1) ?? node.children[0],
  };
  canvas.addEventListener('keydown', (event) => {
    const { selected, nodes } = model;
    if (event.key in moves) {
      event.preventDefault();
      const next = selected ? moves[event.key](selected) : nodes[0];
      if (next) view.show(next);
    } else if (event.key === 'Enter') {
      view.toggle(selected);
    } else if (event.key === 'Escape') {
      view.select(null);
    }
  });
}
