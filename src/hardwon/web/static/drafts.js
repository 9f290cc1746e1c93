// What has been typed into an editor and not saved. It outlasts a reload and a sign-in, but not the tab: it is not yet
// redacted, and so must not stay on the disk. A form's `data-draft` is the name of the person who is typing.
"use strict";

const draftKey = (form) => `draft ${form.dataset.draft} ${location.pathname}${location.search}`;
const hasDraft = (form) => Boolean(form && sessionStorage.getItem(draftKey(form)));
const dropDraft = (form) => sessionStorage.removeItem(draftKey(form));

// The hidden fields go with it, since they say which version of the text it began from.
function keepDraft(form) {
  const values = [...new FormData(form)].filter(([name]) => name !== "csrf");
  try {
    sessionStorage.setItem(draftKey(form), JSON.stringify(values));
  } catch {
    // The storage is full. An older draft must not come back in place of this one.
    dropDraft(form);
  }
}

function restoreDraft(form) {
  if (!hasDraft(form)) return false;
  for (const [name, value] of JSON.parse(sessionStorage.getItem(draftKey(form)))) {
    if (form.elements[name]) form.elements[name].value = value;
  }
  return true;
}

// The rows that were unticked in a list for a bulk action stay so until it is sent, also after a visit to an editor.
const ticksKey = () => `unticked ${location.pathname}${location.search}`;
const tickBoxes = () => [...document.querySelectorAll(".ticked > input")];
const dropTicks = () => sessionStorage.removeItem(ticksKey());

function keepTicks() {
  const rows = tickBoxes().filter((box) => !box.checked).map((box) => box.parentElement.id);
  sessionStorage.setItem(ticksKey(), JSON.stringify(rows));
}

function restoreTicks() {
  const rows = JSON.parse(sessionStorage.getItem(ticksKey()) ?? "[]");
  for (const box of tickBoxes()) box.checked = !rows.includes(box.parentElement.id);
}
