// Makes what is shown look like a fresh drawing, and touches only what differs. Focus, selection and a click that is
// under way all belong to nodes, so they last as long as the nodes do.

const HANDLERS = ["onclick", "onchange"];

export function patch(shown, drawn) {
  const focused = document.activeElement;
  const { anchorNode, anchorOffset, focusNode, focusOffset, isCollapsed } = getSelection();
  patchChildren(shown, drawn, isCollapsed ? null : getSelection().getRangeAt(0));
  // A node that moves loses both.
  if (document.activeElement !== focused) focused.focus({ preventScroll: true });
  const isSelectionThere = !isCollapsed && anchorNode.isConnected && focusNode.isConnected;
  if (isSelectionThere && getSelection().isCollapsed) {
    const within = (node, offset) => [node, Math.min(offset, node.length ?? node.childNodes.length)];
    getSelection().setBaseAndExtent(...within(anchorNode, anchorOffset), ...within(focusNode, focusOffset));
  }
}

// Siblings of one identity are matched in their order.
function identityOf(node) {
  return `${node.nodeName} ${node.id || node.dataset?.key || node.classList?.[0] || ""}`;
}

function patchChildren(shown, drawn, selected) {
  const spare = Map.groupBy(shown.childNodes, identityOf);
  const children = [...drawn.childNodes].map((fresh) => {
    const kept = spare.get(identityOf(fresh))?.shift();
    if (kept) patchNode(kept, fresh, selected);
    return kept ?? fresh;
  });
  for (const node of [...spare.values()].flat()) node.remove();
  let next = shown.firstChild;
  for (const child of children) {
    if (child === next) next = next.nextSibling;
    else shown.insertBefore(child, next);
  }
}

function patchNode(kept, fresh, selected) {
  if (kept.nodeType === Node.TEXT_NODE) {
    // An error's text can change with each round, and waits while the person is copying it.
    if (kept.data !== fresh.data && !selected?.intersectsNode(kept)) kept.data = fresh.data;
    return;
  }
  const choice = fresh.value;
  patchAttributes(kept, fresh);
  patchChildren(kept, fresh, selected);
  for (const name of HANDLERS) kept[name] = fresh[name];
  if (kept.nodeName === "SELECT" && kept.value !== choice) kept.value = choice;
}

function patchAttributes(kept, fresh) {
  for (const name of kept.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) kept.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (kept.getAttribute(name) === value) continue;
    if (name === "style")
      kept.style.cssText = value; // the page's policy refuses it as an attribute
    else kept.setAttribute(name, value);
  }
}
