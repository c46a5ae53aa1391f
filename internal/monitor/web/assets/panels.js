// The header, and the panels beside and below the tree.

import { age, button, byId, el, fill } from './dom.js';
import { badge, icon, legend, lookOf, urgencyOf } from './status.js';

const MOST_ROWS = 500;
const MOST_COMPANIONS = 3;
const PATH_ENDS = 3;

const baseName = (path) => path.split('/').at(-1);
const note = (text) => text && el('div', 'note', text);
const line = (left, right) => el('div', 'line', left, right);

export function showLegend() {
  fill(byId('legend'), ...legend.map((look) => el('span', '', icon(look), look.label)));
}

// showPanels draws them all. show(node) is what a click on a node's name does.
export function showPanels(model, show) {
  const link = (node, text, className) => {
    // Equal buttons are kept from one drawing to the next, even across a swap, so they go by index.
    const { index } = node;
    return Object.assign(button(className, () => show(model.nodes[index]), text), { value: index });
  };
  showHeader(model);
  showRunningPath(model.runningPath(), link);
  fill(byId('inspector'), ...inspector(model, link));
  fill(byId('announcement'), model.selected?.change?.text ?? model.selected?.name); // for screen readers

  const { time, inputs = [], blackboard = [], problems = [] } = model.values;
  byId('problems-panel').hidden = problems.length === 0;
  showList('problems', problems, (p) => el('div', `why ${urgencyOf(p).tone}`, `${p.level}: ${p.name}: ${p.reason}`));
  showList('goals', model.goals.toReversed(), (goal) => [
    el('div', 'aged',
      line(el('span', '', goal.leaf || goal.name), badge(lookOf(goal), goal.status)), el('span', 'note', age(time - goal.time))),
    note([goal.name, goal.value].filter(Boolean).join('  ')),
    note(goal.reason),
  ]);
  showList('inputs', inputs, (input) => [
    el('div', 'aged',
      line(el('span', '', input.name), input.status === 'unknown' ? badge(lookOf(input), 'unknown') : value(input)),
      el('span', 'note', input.kind && age(time - input.time))),
    note(input.reason),
  ]);
  showList('blackboard', blackboard, (entry) => line(el('span', '', entry.name), value(entry)));
}

function showList(id, rows, draw) {
  const items = rows.slice(0, MOST_ROWS).map((row) => el('div', 'item', ...[draw(row)].flat()));
  fill(byId(id), ...items, note(rows.length === 0 && 'None'), note(rows.length > MOST_ROWS && `and ${rows.length - MOST_ROWS} more`));
}

// value is brief, and a message opens to all of its fields.
function value(row) {
  if (!/^[[{]/.test(row.detail ?? '')) return el('span', 'value', row.value ?? '–');
  return el('details', 'value', el('summary', '', row.value), el('pre', 'value', JSON.stringify(JSON.parse(row.detail), null, 1)));
}

function showHeader({ tree, nodes, phase, values: { ticks } }) {
  document.title = tree ? `${tree.id} · bt_executor` : 'bt_executor';
  fill(byId('tree-name'), tree?.id || 'No tree');
  fill(byId('phase'), phase.status && badge(lookOf(phase), phase.status));
  fill(byId('phase-reason'), phase.reason);
  byId('phase-reason').title = phase.reason ?? '';
  fill(byId('figures'), [
    tree && baseName(tree.file),
    tree && `${nodes.length} nodes`,
    ticks && `${ticks.rate} Hz`,
    ticks && `${Math.ceil(ticks.meanSeconds * 1e6)} µs a tick`,
    ticks?.dropped && `${ticks.dropped} ticks dropped`,
  ].filter(Boolean).join('  ·  '));
}

// The path shows the nodes that someone has named, and the last.
function showRunningPath(path, link) {
  const named = path.filter((node) => node === path.at(-1) || node.name !== node.type || node.kind === 'subtree');
  const links = named.map((node) => link(node, node.name, 'link clipped'));
  if (links.length > 2 * PATH_ENDS) links.splice(PATH_ENDS, links.length - 2 * PATH_ENDS, el('span', '', '…'));
  const crumbs = links.flatMap((crumb, i) => [el('span', 'muted', i ? '›' : 'Running:'), crumb]);
  fill(byId('running'), ...crumbs, path.length === 0 && el('span', 'muted', 'Nothing is running'));
}

function inspector(model, link) {
  const node = model.selected;
  if (!node) return [el('h2', '', 'Why'), el('p', 'muted', 'Select a node to see why it last changed.')];
  const { change } = node;
  const look = lookOf(change);
  const companions = change && (!change.reason || change.status === 'HALTED') ? model.companions(node) : [];
  const failuresFirst = companions.toSorted((a, b) => (b.change.status === 'FAILURE') - (a.change.status === 'FAILURE'));
  const ports = Object.entries(node.attributes ?? {}).filter(([key]) => key !== 'name');
  return [
    el('div', '',
      line(el('h3', '', node.name), badge(look)),
      note([node.type !== node.name && node.type, node.kind, `${baseName(node.file)}:${node.line}`].filter(Boolean).join(' · '))),
    change && el('div', `why ${look.tone}`, el('p', '', change.text), note(`${change.date} · ${age(model.values.time - change.time)} ago`)),
    companions.length > 0 && el('div', '', el('h2', '', 'In the same tick'),
      ...failuresFirst.slice(0, MOST_COMPANIONS).map((other) => link(other, other.change.text, 'link item'))),
    ports.length > 0 && el('div', '', ...ports.map(([key, text]) => line(el('span', 'muted', key), el('span', 'value', text)))),
  ];
}
