// Every page works without this script. It keeps the reader's place after an action, and adds live search,
// the editor's preview, the theme switch and a few keys. drafts.js is loaded before it.
"use strict";

const root = document.documentElement;
const find = (selector) => document.querySelector(selector);
if (localStorage.theme) root.dataset.theme = localStorage.theme;

const UNREACHABLE = "The server did not answer. Nothing on this page is lost: start it and try again.";
// A form without fields leads to "/compile?", which is the same place as "/compile".
const placeOf = (url) => url.split("#")[0].replace(/\?$/, "");
const fields = (form, submitter) => new URLSearchParams(new FormData(form, submitter));
let unsaved = false;
let shownAt = placeOf(location.href);

function moveTo(url, method) {
  history[method](null, "", url);
  shownAt = placeOf(location.href);
}

function complain(message, signedOut = false) {
  const box = find("#complaint").content.cloneNode(true);
  box.querySelector("span").textContent = message;
  const link = box.querySelector("[data-sign-in]");
  link.href = `/sign-in?${new URLSearchParams({ next: location.pathname + location.search })}`;
  link.hidden = !signedOut;
  find("#toast").replaceChildren(box);
}

// A failure comes as JSON, and is shown over the page so that nothing typed is lost.
async function pageOf(response) {
  const text = await response.text();
  if (response.headers.get("content-type") !== "application/json") return new DOMParser().parseFromString(text, "text/html");
  complain(JSON.parse(text).error.message, response.status === 401);
}

// A form is tied to the sign-in that it was drawn for. After a new one, it takes that one's proof and is sent again.
async function send(url, form, submitter, signal) {
  const attempt = () => fetch(url, { method: "POST", body: fields(form, submitter), signal });
  const response = await attempt();
  if (response.status !== 403 || (await response.clone().json()).error.details.field !== "csrf") return response;
  const proof = (await pageOf(await fetch("/projects", { signal })))?.querySelector("[name=csrf]");
  if (!proof) return response;
  for (const field of document.querySelectorAll("[name=csrf]")) field.value = proof.value;
  return attempt();
}

// Scrolls an editor's text to the first of the lines that two people changed.
function showFirstMarker(textarea) {
  const text = textarea.value;
  const place = text.search(/^<{7}/m);
  if (place < 0) return;
  textarea.value = text.slice(0, place);
  const depth = textarea.scrollHeight > textarea.clientHeight ? textarea.scrollHeight - 60 : 0;
  textarea.value = text;
  textarea.setSelectionRange(place, place);
  textarea.scrollTop = depth;
}

function showPage(page, url) {
  const samePlace = placeOf(url) === placeOf(location.href);
  const focused = document.activeElement.closest("li[id]")?.id;
  find("#page").replaceWith(page.querySelector("#page"));
  // The live region stays in the document, or a screen reader would not announce what enters it.
  find("#toast").replaceChildren(...page.querySelector("#toast").childNodes);
  document.title = page.title;
  if (!samePlace) {
    moveTo(url, "pushState");
    scrollTo(0, 0);
  }
  restoreTicks();
  countTicks();
  const alert = find("main [role=alert]");
  if (alert) {
    document.querySelectorAll("textarea").forEach(showFirstMarker);
    scrollTo(0, 0);
    return alert.focus();
  }
  const place = (focused && document.getElementById(focused)?.querySelector("a")) || find("main");
  place.focus({ preventScroll: true });
}

async function post(form, submitter) {
  if (form.hasAttribute("aria-busy")) return;
  form.setAttribute("aria-busy", "true");
  try {
    const response = await send(submitter?.getAttribute("formaction") ?? form.getAttribute("action"), form, submitter);
    const page = await pageOf(response);
    if (!page) return;
    if (response.redirected && form.dataset.draft) dropDraft(form);
    if (response.redirected && form.querySelector(".ticked")) dropTicks();
    showPage(page, response.redirected ? response.url : location.href);
    unsaved = !response.redirected;
  } catch {
    complain(UNREACHABLE);
  } finally {
    form.removeAttribute("aria-busy");
  }
}

// Runs `work` once typing pauses, and abandons the run before, so that a slow answer cannot replace a newer one.
function afterPause(work) {
  let timer, running;
  return (form) => {
    clearTimeout(timer);
    running?.abort();
    const { signal } = (running = new AbortController());
    timer = setTimeout(() => work(form, signal).catch(() => signal.aborted || complain(UNREACHABLE)), 140);
  };
}

async function replacePart(selector, response) {
  const page = await pageOf(response);
  if (page) find(selector)?.replaceChildren(...page.querySelector(selector).childNodes);
}

const search = afterPause(async (form, signal) => {
  const query = new URLSearchParams([...fields(form)].filter(([, value]) => value));
  const url = form.getAttribute("action") + (query.size ? `?${query}` : "");
  await replacePart("#results", await fetch(url, { signal }));
  moveTo(url, "replaceState");
});

const preview = afterPause(async (form, signal) => {
  await replacePart("#preview", await send(form.dataset.preview, form, null, signal));
});

function countTicks() {
  const boxes = tickBoxes();
  const ticked = boxes.filter((box) => box.checked).length;
  if (!find("[data-ticked]")) return;
  find("[data-ticked]").textContent = ticked;
  find("[data-tick-all]").checked = ticked === boxes.length;
}

async function copy(button) {
  const source = document.getElementById(button.dataset.copy);
  getSelection().selectAllChildren(source);
  // There is no clipboard on plain HTTP beyond this machine, and the text then stays selected.
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(source.textContent);
  button.textContent = "Copied";
}

function step(direction) {
  const stops = [...document.querySelectorAll("[data-stop]")];
  const here = stops.findIndex((stop) => stop.closest("li")?.contains(document.activeElement));
  stops[Math.max(0, here + direction)]?.focus();
}

function discard(form, leave) {
  if (unsaved && !confirm("Throw away what you have not saved?")) return;
  dropDraft(form);
  unsaved = false;
  leave();
}

document.addEventListener("DOMContentLoaded", () => {
  restoreTicks();
  countTicks();
  const form = find("[data-draft]");
  if (!form || !restoreDraft(form)) return;
  unsaved = true;
  find("[data-restored]").hidden = false;
  if (form.dataset.preview) preview(form);
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post" || "reload" in form.dataset) return;
  event.preventDefault();
  if (!form.dataset.confirm || confirm(form.dataset.confirm)) post(form, event.submitter);
});

document.addEventListener("input", ({ target }) => {
  const form = target.form;
  if (target.matches("[data-tick-all]")) for (const box of tickBoxes()) box.checked = target.checked;
  if (form?.querySelector(".ticked")) keepTicks();
  countTicks();
  if (form?.matches("[data-editor]")) unsaved = true;
  if (form?.dataset.draft) keepDraft(form);
  if (form?.matches("[data-preview]")) preview(form);
  if (form?.matches("[role=search]")) search(form);
});

document.addEventListener("click", (event) => {
  const target = event.target;
  if (target.closest("[data-close]")) find("#toast").replaceChildren();
  if (target.closest("[data-copy]")) copy(target);
  // The draft is restored on the way back.
  if (target.closest("[data-sign-in]") && hasDraft(find("[data-draft]"))) unsaved = false;
  if (target.closest("[data-discard]")) discard(target.form, () => location.reload());
  if (target.closest("[data-cancel]")) {
    event.preventDefault();
    discard(target.closest("form"), () => location.assign(target.href));
  }
  if (target.closest("[data-theme-switch]")) {
    const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    localStorage.theme = root.dataset.theme = dark ? "light" : "dark";
  }
});

const KEYS = {
  "/": () => (find("[type=search]") ? find("[type=search]").select() : find("#to-entries")?.click()),
  j: () => step(1),
  k: () => step(-1),
  u: () => find("#undo")?.click(),
};

document.addEventListener("keydown", (event) => {
  const command = event.ctrlKey || event.metaKey;
  if (event.key === "Escape") {
    find("#toast").replaceChildren();
  } else if (command && ["s", "Enter"].includes(event.key) && find("[data-editor]")) {
    event.preventDefault();
    find("[data-editor]").requestSubmit();
  } else if (event.key === "ArrowDown" && event.target.matches("[type=search]")) {
    event.preventDefault();
    step(1);
  } else if (KEYS[event.key] && !command && !event.altKey && !event.target.matches("input, textarea, select")) {
    event.preventDefault();
    KEYS[event.key]();
  }
});

addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
addEventListener("popstate", () => placeOf(location.href) === shownAt || location.reload());
