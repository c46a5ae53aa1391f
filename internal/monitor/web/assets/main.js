// Wires the page to a running executor or to a recording.

import { connectControls, connectSearch } from './controls.js';
import { byId, fill } from './dom.js';
import { watchLive } from './live.js';
import { Model } from './model.js';
import { showLegend, showPanels } from './panels.js';
import { startReplay } from './replay.js';
import { badge, lookOf } from './status.js';
import { Timeline } from './timeline.js';
import { TreeView } from './tree-view.js';

// Live, a subtree stays open this long after it has stopped running.
const LINGER_MS = 1500;

const CONNECTIONS = {
  live: { label: 'Live', status: 'known' },
  replay: { label: 'Replay', status: 'SKIPPED' },
  silent: { label: 'No answer: this may be out of date', status: 'unknown', stale: true },
  lost: { label: 'Disconnected, retrying', status: 'lost', stale: true },
  ended: { label: 'The replay has been stopped', status: 'lost', stale: true },
};

const model = new Model();
const view = new TreeView(byId('tree'), model, refreshPanels);
const searchAgain = connectSearch(view, model);
let seek = async () => {};
const timeline = new Timeline(byId('timeline'), async (event) => {
  await seek(event.at ?? 0);
  const node = model.nodeOf(event);
  if (node) view.show(node);
});

function refreshPanels() {
  showPanels(model, (node) => view.show(node));
  byId('follow').ariaPressed = view.following;
  byId('expand').ariaPressed = view.expanded;
}

function onFrame(frame, at) {
  const swapped = model.apply(frame);
  view.update(swapped);
  if (swapped) searchAgain();
  if (frame.whole || frame.timeline) timeline.show(model.timeline, at);
  refreshPanels();
}

function onValues(values) {
  model.values = values;
  if (view.following) view.update(false);
  refreshPanels();
}

function onMoment({ frame, values }, at) {
  model.values = values;
  onFrame(frame, at);
}

function onConnection(state) {
  const connection = CONNECTIONS[state];
  fill(byId('connection'), badge(lookOf(connection), connection.label));
  document.body.classList.toggle('stale', Boolean(connection.stale));
}

connectControls(view, model);
showLegend();
refreshPanels();
if (await (await fetch('mode')).json() === 'replay') {
  byId('blackboard-panel').hidden = true; // it is not recorded
  fill(byId('inputs-title'), 'Inputs, as last recorded');
  seek = await startReplay(model, { onMoment, onConnection });
} else {
  view.lingerMs = LINGER_MS;
  watchLive({ onFrame, onValues, onConnection });
}
