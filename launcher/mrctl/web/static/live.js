// Keeps the page up to date. The server renders it anew, and only what differs is changed here.

const EVERY_MS = 2000;
const main = document.querySelector("main");
const gone = document.getElementById("gone");
let timer, asking;

// Whether the user's selection or focus would go with this node.
function isHeld(node) {
  const selection = getSelection();
  const selected = !selection.isCollapsed && selection.getRangeAt(0).intersectsNode(node);
  const focused = document.activeElement;
  return selected || (node.contains(focused) && focused.matches(":focus-visible") && !focused.closest("[data-fleeting]"));
}

const keyOf = (node) => `${node.nodeName}#${node.id ?? ""}`;

// Returns false if something had to stay as it was.
function morph(old, fresh) {
  if (old.isEqualNode(fresh)) return true;
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (isHeld(old)) return false;
    old.nodeValue = fresh.nodeValue;
    return true;
  }
  if (old.matches("input")) return true;
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  return morphChildren(old, fresh);
}

function morphChildren(old, fresh) {
  const spare = Map.groupBy(old.childNodes, keyOf);
  const pairs = [...fresh.childNodes].map((node) => [spare.get(keyOf(node))?.shift(), node]);
  const leaving = new Set([...spare.values()].flat());
  let whole = true;
  for (const node of leaving) {
    if (isHeld(node)) whole = false;
    else node.remove();
  }
  let next = old.firstChild;
  for (const [kept, node] of pairs) {
    while (leaving.has(next)) next = next.nextSibling;
    // Moving an element would cost it the focus, so the text between elements is what gives way.
    if (kept && kept !== next && isHeld(kept)) next = kept;
    if (kept && kept === next) next = next.nextSibling;
    else old.insertBefore(kept ?? node, next);
    if (kept) whole = morph(kept, node) && whole;
  }
  return whole;
}

async function refresh() {
  clearTimeout(timer);
  asking?.abort();
  const { signal } = (asking = new AbortController());
  let again = true;
  try {
    const answer = await fetch(location.href, { signal });
    const fresh = new DOMParser().parseFromString(await answer.text(), "text/html");
    const freshMain = fresh.querySelector("main");
    gone.hidden = freshMain !== null;
    if (freshMain) {
      document.title = fresh.title;
      again = !morph(main, freshMain) || "live" in main.dataset;
    }
  } catch (error) {
    if (signal.aborted) return;
    gone.hidden = false;
  }
  if (again) later();
}

function later(ms = EVERY_MS) {
  clearTimeout(timer);
  timer = setTimeout(() => document.hidden || refresh(), ms);
}

function filter(form) {
  const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  history.replaceState(null, "", location.pathname + (query.size ? `?${query}` : ""));
  asking?.abort();
  later(120);
}

function step(by) {
  const links = [...main.querySelectorAll("a.row-link")];
  const at = links.indexOf(document.activeElement);
  links[Math.max(0, Math.min(at + by, links.length - 1))]?.focus();
}

document.addEventListener("visibilitychange", () => document.hidden || refresh());
document.addEventListener("input", ({ target }) => target.form?.role === "search" && filter(target.form));
document.addEventListener("submit", (event) => {
  if (event.target.role !== "search") return;
  event.preventDefault();
  step(1);
});
document.addEventListener("click", ({ target }) => {
  const opener = target.closest("[data-opens]");
  if (opener) document.getElementById(opener.dataset.opens).showModal();
});
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, dialog")) return;
  const action = {
    "/": () => main.querySelector("input[type=search]")?.focus(),
    j: () => step(1),
    k: () => step(-1),
  }[event.key];
  if (!action) return;
  event.preventDefault();
  action();
});

if ("live" in main.dataset) later(500);
