// The scrubber, which asks the server for the moment that it points at.

import { onKey } from './controls.js';
import { byId, el, fill } from './dom.js';
import { urgencyOf } from './status.js';

const PLAY_STEP_MS = 100;

const fetchJSON = async (url) => (await fetch(url)).json();

// startReplay calls onMoment(moment, at) and onConnection, and returns seek(at), which resolves once it is shown.
export async function startReplay(model, { onMoment, onConnection }) {
  const { start, length, marks = [] } = await fetchJSON('outline');
  const slider = byId('position');
  let wanted = 0;
  let moment = null;
  let loading = null;
  let player = null;

  // One request at a time: a fast drag skips the places in between.
  async function load() {
    try {
      for (let at; at !== wanted;) {
        at = wanted;
        moment = await fetchJSON(`moment?${new URLSearchParams({ at, tree: model.treeKey })}`);
        byId('clock').value = moment.date;
        onMoment(moment, at);
      }
      onConnection('replay');
    } catch (error) {
      onConnection('ended');
      console.error(error);
    }
    loading = null;
  }

  function seek(at) {
    slider.value = wanted = Math.min(at, length);
    loading ??= load();
    return loading;
  }

  function play(on) {
    clearInterval(player);
    byId('play').textContent = on ? 'Pause' : 'Play';
    if (on && wanted === length) seek(0);
    player = on ? setInterval(() => (wanted < length ? seek(wanted + PLAY_STEP_MS * byId('speed').value) : play(false)), PLAY_STEP_MS) : null;
  }

  const stopAt = (at) => {
    play(false);
    return seek(at);
  };
  for (const [id, key] of [['previous', '['], ['next', ']']]) {
    const step = () => stopAt(moment[id]);
    byId(id).addEventListener('click', step);
    onKey(key, step);
  }
  byId('play').addEventListener('click', () => play(!player));
  slider.addEventListener('input', () => seek(slider.valueAsNumber));

  slider.max = length;
  fill(byId('marks'), ...marks.map((event) => drawMark(event, length)));
  byId('scrubber').hidden = false;
  await seek(start);
  return stopAt;
}

function drawMark(event, length) {
  const mark = el('span', `${urgencyOf(event).tone} ${event.level === 'warning' ? 'warning' : ''}`);
  mark.style.left = `${100 * (event.at ?? 0) / (length || 1)}%`;
  mark.title = `${event.date}  ${event.text}`;
  return mark;
}
