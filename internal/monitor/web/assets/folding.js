// Which nodes show their children. In a large tree a subtree is open only while it runs,
// or holds the selection, unless the user has said otherwise.

import { ancestors, isRunning } from './model.js';

const SMALL_TREE = 40; // nodes

export class Folding {
  expandAll = false;
  #model;
  #chosen = new Map();
  #lastWanted = new Map();

  constructor(model) {
    this.#model = model;
  }

  isOpen = (node) => this.#chosen.get(node) ?? (
    this.expandAll || node.kind !== 'subtree' || !node.parent || this.#model.nodes.length <= SMALL_TREE || this.#lastWanted.has(node));

  toggle(node) {
    this.#chosen.set(node, !this.isOpen(node));
  }

  toggleAll() {
    this.expandAll = !this.expandAll;
    this.#chosen.clear();
  }

  reveal(node) {
    for (const above of ancestors(node)) {
      this.#chosen.delete(above);
      this.#lastWanted.set(above, performance.now());
    }
  }

  // follow opens the subtrees that run, and closes the others once they have been idle for a while,
  // so that a restless tree does not make the picture jump. It reports whether anything changed.
  follow(lingerMs) {
    const now = performance.now();
    const selected = this.#model.selected?.index ?? -1;
    let changed = false;
    for (const node of this.#model.nodes) {
      if (node.kind !== 'subtree') continue;
      const wasWanted = this.#lastWanted.has(node);
      if (isRunning(node) || (selected > node.index && selected < node.end)) this.#lastWanted.set(node, now);
      else if (now - this.#lastWanted.get(node) >= lingerMs) this.#lastWanted.delete(node);
      changed ||= wasWanted !== this.#lastWanted.has(node);
    }
    return changed;
  }
}
