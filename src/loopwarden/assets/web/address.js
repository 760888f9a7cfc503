// The view, its filters and the search are in the address, so that it can be bookmarked.
export function route() {
  const [path, query] = location.hash.slice(2).split("?");
  const [view, key] = path.split("/");
  return { path, view, key, params: new URLSearchParams(query) };
}

export function linkWith(changes) {
  const { path, params } = route();
  for (const [name, value] of Object.entries(changes)) {
    if (value) params.set(name, value);
    else params.delete(name);
  }
  return `#/${path}${params.size ? `?${params}` : ""}`;
}

export const linkToRun = (key, loop) => `#/run/${key}${loop == null ? "" : `?loop=${loop}`}`;
