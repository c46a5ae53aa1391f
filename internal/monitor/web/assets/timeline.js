// The list of events below the tree.

import { button, el } from './dom.js';
import { icon, urgencyOf } from './status.js';

export class Timeline {
  #list;
  #onPick;
  #rows = new Map(); // by the event's content, since a whole frame brings the same events anew

  constructor(list, onPick) {
    this.#list = list;
    this.#onPick = onPick;
  }

  // show lists the events. Live, it stays at the end unless the user has scrolled up.
  // In a replay, at is the scrubber's place, and the list keeps that in view.
  show(events, at) {
    const list = this.#list;
    const atEnd = list.scrollHeight - list.scrollTop - list.clientHeight < 30;
    const rows = new Map();
    for (const event of events) {
      let key = JSON.stringify(event);
      while (rows.has(key)) key += '+';
      rows.set(key, this.#rows.get(key) ?? { event, element: this.#draw(event) });
    }
    for (const [key, { element }] of this.#rows) {
      if (!rows.has(key)) element.remove();
    }
    [...rows.values()].forEach(({ element }, i) => list.children[i] === element || list.insertBefore(element, list.children[i] ?? null));
    this.#rows = rows;

    if (at !== undefined) this.#mark(at);
    else if (atEnd) list.scrollTop = list.scrollHeight;
  }

  #mark(at) {
    const rows = [...this.#rows.values()];
    const placeOf = (row) => row?.event.at ?? 0;
    const present = rows.findLast((row) => placeOf(row) <= at);
    for (const row of rows) {
      row.element.classList.toggle('future', placeOf(row) > at);
      row.element.classList.toggle('present', placeOf(row) === placeOf(present));
    }
    const list = this.#list;
    const top = (present?.element.offsetTop ?? 0) - list.scrollTop;
    if (top < 0 || top > list.clientHeight - 24) list.scrollTop += top - list.clientHeight * 0.65;
  }

  #draw(event) {
    const look = urgencyOf(event);
    const urgent = event.level === 'warning' || event.level === 'error';
    const className = ['event', look.tone, urgent && event.level, event.kind === 'node' && event.level && 'important'];
    const row = button(className.filter(Boolean).join(' '), () => this.#onPick(event),
      el('time', '', event.date), icon(look), el('span', 'clipped', urgent && `${event.level}: `, event.text));
    row.title = event.text;
    return row;
  }
}
