// Building the page. Strings always become text nodes, so nothing from a robot is ever markup.

export const byId = (id) => document.getElementById(id);

export function el(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children.filter(Boolean));
  return element;
}

export function button(className, onClick, ...children) {
  const element = el('button', className, ...children);
  element.addEventListener('click', onClick);
  return element;
}

// fill changes only what differs, which keeps the focus, a selected text and a click under way.
export function fill(parent, ...children) {
  const wanted = children.filter(Boolean).map((child) => (typeof child === 'string' ? new Text(child) : child));
  wanted.forEach((child, i) => {
    const old = parent.childNodes[i];
    if (!old) {
      parent.append(child);
    } else if (old.matches?.('div, details') && old.nodeName === child.nodeName && old.className === child.className) {
      fill(old, ...child.childNodes);
    } else if (!old.isEqualNode(child)) {
      old.replaceWith(child);
    }
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
}

export function age(seconds) {
  if (seconds < 60) return `${Math.max(seconds, 0).toFixed(1)} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min`;
  return `${(seconds / 3600).toFixed(1)} h`;
}
