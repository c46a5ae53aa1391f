// A left-to-right layout. Two things keep it compact: an only child sits right below its parent
// rather than beside it, and a very long row of siblings wraps into columns.
//
// A stack is such a pile of cards. A branch is a stack with all that hangs from it.

export const GAP_X = 36;
const GAP_Y = 10;
const GAP_AFTER_FAMILY = 8;
const GAP_IN_STACK = 5;
const WRAP_FROM = 24; // siblings
const WRAPPED_ASPECT = 1.7;

// layOut places the nodes that are not folded away. It works without recursion, since trees can be deep.
// It gives cards as {node, x, y, width, height, folded, room}, where room is the free width to the right,
// and edges as {to, points}.
export function layOut(root, isOpen, sizeOf) {
  const branches = [branchAt(root, isOpen, sizeOf)];
  for (const branch of branches) {
    const last = branch.stack.at(-1);
    branch.children = last.folded ? [] : last.node.children.map((child) => branchAt(child, isOpen, sizeOf));
    const width = branch.children.reduce((widest, child) => Math.max(widest, child.stackWidth), 0);
    for (const child of branch.children) {
      child.stackWidth = width;
      branches.push(child);
    }
  }
  branches.toReversed().forEach(measure);

  const scene = { cards: new Map(), edges: [], width: branches[0].width, height: branches[0].height };
  Object.assign(branches[0], { x: 0, y: 0, right: Infinity });
  for (const branch of branches) place(branch, scene);
  return scene;
}

function branchAt(first, isOpen, sizeOf) {
  const branch = { stack: [], stackWidth: 0, stackHeight: -GAP_IN_STACK };
  for (let node = first; node;) {
    const card = { node, ...sizeOf(node), folded: node.children.length > 0 && !isOpen(node) };
    branch.stack.push(card);
    branch.stackWidth = Math.max(branch.stackWidth, card.width);
    branch.stackHeight += card.height + GAP_IN_STACK;
    node = !card.folded && node.children.length === 1 ? node.children[0] : null;
  }
  return branch;
}

// entry is where a branch's edge arrives, from its top.
const entry = (branch) => branch.stackTop + branch.stack[0].height / 2;

// measure gives a branch its size, and its children their offsets, once they have been measured.
function measure(branch) {
  const { children } = branch;
  Object.assign(branch, { stackTop: 0, width: branch.stackWidth, height: branch.stackHeight });
  if (children.length === 0) return;

  const columns = intoColumns(children);
  const exit = branch.stackHeight - branch.stack.at(-1).height / 2;
  let top = exit + GAP_Y; // wrapped columns hang from a rail at the height of the exit
  if (columns.length === 1) {
    const last = children.at(-1);
    const middle = (entry(children[0]) + columnHeight(children) - last.height + entry(last)) / 2;
    branch.stackTop = Math.max(middle - exit, 0);
    top = Math.max(exit - middle, 0);
  }
  for (const column of columns) {
    const left = branch.width + GAP_X;
    branch.width = left + widest(column);
    let y = top;
    for (const child of column) {
      child.offset = { x: left, y, right: column === columns.at(-1) ? Infinity : branch.width };
      y += child.height + GAP_Y;
    }
    branch.height = Math.max(branch.height, branch.stackTop + branch.stackHeight, y - GAP_Y);
  }
  if (children.every((child) => child.children.length === 0)) branch.height += GAP_AFTER_FAMILY;
}

const columnHeight = (column) => column.reduce((sum, branch) => sum + branch.height + GAP_Y, -GAP_Y);
const widest = (column) => column.reduce((most, branch) => Math.max(most, branch.width), 0);

function intoColumns(children) {
  if (children.length < WRAP_FROM) return [children];
  const tallest = Math.sqrt(columnHeight(children) * (widest(children) + GAP_X) / WRAPPED_ASPECT);
  const columns = [];
  let height = Infinity;
  for (const child of children) {
    if (height >= tallest) {
      columns.push([]);
      height = 0;
    }
    columns.at(-1).push(child);
    height += child.height + GAP_Y;
  }
  return columns;
}

function place(branch, scene) {
  const width = branch.stackWidth;
  let y = branch.y + branch.stackTop;
  for (const card of branch.stack) {
    Object.assign(card, { x: branch.x, y, width, room: branch.children.length ? 0 : branch.right - branch.x - width });
    scene.cards.set(card.node, card);
    if (card !== branch.stack[0]) {
      scene.edges.push({ to: card.node, points: [[card.x + 15, y - GAP_IN_STACK], [card.x + 15, y]] });
    }
    y += card.height + GAP_IN_STACK;
  }
  const last = branch.stack.at(-1);
  const from = [last.x + width, last.y + last.height / 2];
  for (const child of branch.children) {
    const { offset } = child;
    Object.assign(child, { x: branch.x + offset.x, y: branch.y + offset.y, right: Math.min(branch.right, branch.x + offset.right) });
    const trunk = child.x - GAP_X / 2;
    const arrival = child.y + entry(child);
    scene.edges.push({ to: child.stack[0].node, points: [from, [trunk, from[1]], [trunk, arrival], [child.x, arrival]] });
  }
}
