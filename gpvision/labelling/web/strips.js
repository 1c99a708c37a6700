// Rows of buttons that follow the server's state. An element is kept for as long as its key is, and so is the focus.

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function keepInStep(parent, items, keyOf, create, update) {
  const earlier = new Map([...parent.children].map(child => [child.dataset.item, child]));
  const children = items.map((item, index) => {
    const key = String(keyOf(item, index)), child = earlier.get(key) ?? create(item, index);
    child.dataset.item = key;
    update(child, item, index);
    return child;
  });
  if (children.length === earlier.size && children.every((child, index) => child === parent.children[index])) return;
  const focused = document.activeElement;
  parent.replaceChildren(...children);
  if (parent.contains(focused)) focused.focus({ preventScroll: true });
}

export function thumbnail(src, onclick) {
  return element("button", { onclick }, element("img", { loading: "lazy", alt: "", src }), element("span"));
}
