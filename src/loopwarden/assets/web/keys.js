// `actions` has what each key does, beside j and k.
export function onKeys(actions) {
  const plain = { ...actions, j: () => moveFocus(1), k: () => moveFocus(-1) };
  addEventListener("keydown", (event) => {
    const isTyping = event.target.matches("input, select");
    const isModified = event.ctrlKey || event.metaKey || event.altKey;
    let action = isTyping || isModified ? null : plain[event.key];
    if (isModified && event.key === "k") action = plain["/"];
    if (isTyping && (event.key === "Escape" || event.key === "Enter")) event.target.blur();
    if (!action) return;
    event.preventDefault();
    action();
  });
}

// From the item that holds the focus, or else to the first that is in sight.
function moveFocus(step) {
  const items = [...document.querySelectorAll("main [data-item]")];
  const focused = document.activeElement;
  const isAtOrBeforeFocus = (item) =>
    item === focused || item.compareDocumentPosition(focused) & Node.DOCUMENT_POSITION_FOLLOWING;
  const current = focused.closest("main") ? items.findLastIndex(isAtOrBeforeFocus) : -1;
  const next = current < 0 ? items.find((item) => item.getBoundingClientRect().top >= 0) : items[current + step];
  next?.focus();
}
