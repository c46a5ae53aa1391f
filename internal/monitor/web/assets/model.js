// What the page knows: the tree with each node's last change, and the rest of the latest frame.

const TIMELINE_LENGTH = 300;
// Changes this close together, in seconds, came from one tick.
const SAME_TICK = 0.002;

export const isRunning = (node) => node.change?.status === 'RUNNING';

export function* ancestors(node) {
  for (let above = node.parent; above; above = above.parent) yield above;
}

export class Model {
  tree = null;
  treeKey = '';
  nodes = []; // depth first, so a node's descendants are those up to its end
  phase = {};
  goals = [];
  timeline = [];
  values = { time: 0 };
  selected = null;

  // apply takes in a frame, and reports whether it brought another tree.
  apply(frame) {
    const swapped = frame.treeKey !== this.treeKey;
    if (swapped) this.#load(frame);
    if (frame.whole) {
      this.timeline = [];
      for (const node of this.nodes) node.change = null;
    }
    for (const change of frame.nodes ?? []) this.nodes[change.node].change = change;
    this.phase = frame.phase;
    this.goals = frame.goals ?? [];
    this.timeline = this.timeline.concat(frame.timeline ?? []).slice(-TIMELINE_LENGTH);
    return swapped;
  }

  #load({ tree, treeKey }) {
    this.tree = tree ?? null;
    this.treeKey = treeKey;
    this.selected = null;
    this.nodes = (tree?.nodes ?? []).map((node, index) => ({
      ...node, index, end: index + 1, parentIndex: node.parent, parent: null, children: [], change: null,
    }));
    for (const node of this.nodes.slice(1)) {
      node.parent = this.nodes[node.parentIndex];
      node.parent.children.push(node);
    }
    for (const node of this.nodes.slice(1).reverse()) node.parent.end = Math.max(node.parent.end, node.end);
  }

  // nodeOf finds the node that a line of the timeline is about, if its tree is still loaded.
  nodeOf(event) {
    return event.kind === 'node' && event.treeKey === this.treeKey ? this.nodes[event.node] : undefined;
  }

  // runningPath leads from the root to the first node that runs with nothing running below it.
  runningPath() {
    const path = [];
    for (let node = this.nodes.slice(0, 1).find(isRunning); node; node = node.children.find(isRunning)) path.push(node);
    return path;
  }

  // companions are the nodes that turned with a reason in the same tick as this one.
  // They explain why a branch was entered or left.
  companions(node) {
    return this.nodes.filter((other) => other !== node && other.change?.reason && other.change.status !== 'HALTED'
      && Math.abs(other.change.time - node.change.time) <= SAME_TICK);
  }

  search(query) {
    const wanted = query.trim().toLowerCase();
    const holds = (text) => text.toLowerCase().includes(wanted);
    return wanted ? this.nodes.filter((node) => [node.name, node.type, ...Object.values(node.attributes ?? {})].some(holds)) : [];
  }
}
