// How a status looks. Each has a shape as well as a colour; shapes are paths in a 16 by 16 box.

import { el } from './dom.js';

export const RUNNING = { label: 'running', tone: 'running', shape: 'M5 3.5 12 8 5 12.5ZM7 6.5V9.5L9 8Z' };
const SUCCESS = { label: 'success', tone: 'success', shape: 'M3 8.5 6.5 12 13 4.5' };
const FAILURE = { label: 'failure', tone: 'failure', shape: 'M4 4 12 12M12 4 4 12' };
const HALTED = { label: 'halted', tone: 'halted', shape: 'M4 4H12V12H4Z' };
const SKIPPED = { label: 'skipped', tone: 'idle', shape: 'M3 4 7 8 3 12M9 4 13 8 9 12' };
export const IDLE = { label: 'not ticked yet', tone: 'idle', shape: 'M8 8V8.1' };
const WAITING = { tone: 'halted', shape: 'M5.5 4V12M10.5 4V12' };
const WARNING = { tone: 'halted', shape: 'M8 3V9M8 13V13.1' };
const ERROR = { ...WARNING, tone: 'failure' };

export const legend = [RUNNING, SUCCESS, FAILURE, HALTED, SKIPPED];

// By the status of a node, goal, call, input or phase.
const looks = new Map(Object.entries({
  RUNNING, SUCCESS, FAILURE, HALTED, SKIPPED,
  running: RUNNING, sent: RUNNING, accepted: RUNNING,
  succeeded: SUCCESS, answered: SUCCESS, known: SUCCESS,
  failed: FAILURE, aborted: FAILURE, rejected: FAILURE, lost: FAILURE, error: ERROR,
  cancelled: HALTED, dropped: HALTED, stopped: HALTED,
  held: WAITING, cancelling: WAITING, waiting: WAITING, paused: WAITING, stopping: WAITING,
  unknown: WARNING,
}));

export const lookOf = (event) => looks.get(event?.status) ?? IDLE;

// urgencyOf is lookOf, unless the event is a warning or an error.
export function urgencyOf(event) {
  if (event.level === 'error') return ERROR;
  return event.level === 'warning' ? WARNING : lookOf(event);
}

export function icon(look) {
  const svgElement = (tag) => document.createElementNS('http://www.w3.org/2000/svg', tag);
  const svg = svgElement('svg');
  svg.setAttribute('viewBox', '0 0 16 16');
  svg.classList.add('icon', look.tone);
  svg.appendChild(svgElement('path')).setAttribute('d', look.shape);
  return svg;
}

export const badge = (look, label = look.label) => el('span', `badge ${look.tone}`, icon(look), label);
