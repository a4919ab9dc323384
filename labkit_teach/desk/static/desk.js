// The server renders every page. This script sends changes, and swaps pages in without reloading:
//   data-key    the key that presses this button, follows this link, opens this fold or enters this field
//   data-post   where a button or form sends its data-body, with the form's fields
//   data-slot   what it marks, and data-seen the mark that stood there when it was rendered
//   data-own    a fold that is about one student, and so is not remembered for the next
//   data-live   rendered anew after each change, unless someone is typing in it
// Keys and clicks are carried out strictly in order, so a quick marker never marks the wrong answer.

const $ = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const isField = (element) => element?.matches("input, textarea");
const fieldsOf = (element) => all("input, textarea", element);
const isChanged = (field) => field.value !== field.defaultValue;
const isEdited = (element) => fieldsOf(element).some(isChanged);
const editedForms = () => all("form").filter(isEdited);

const undoable = JSON.parse(sessionStorage.getItem("undoable") ?? "[]");
const unfolded = new Map();
let tasks = Promise.resolve();
let tasksWaiting = 0;
let keysWaiting = 0;
let failures = 0;
let typingTimer;
let typingIn = null; // the form whose saves so far make one step to undo

// A failure drops what was pressed after it, which was meant for a page that did not come.
function inTurn(task) {
  const failuresBefore = failures;
  tasksWaiting++;
  document.body.ariaBusy = "true";
  tasks = tasks
    .then(() => failures === failuresBefore && task())
    .catch(report)
    .finally(() => (document.body.ariaBusy = String(--tasksWaiting > 0)));
  return tasks;
}

function say(text, style = "") {
  Object.assign($("#status"), { textContent: text, className: style });
}

function report(error) {
  failures++;
  Object.assign($("#error"), { textContent: error.message, hidden: false });
}

async function ask(address, { wanted = "whole", ...options } = {}) {
  const headers = { "Content-Type": "application/json", "X-Desk": wanted };
  const response = await fetch(address, { headers, ...options }).catch(() => {
    throw new Error("The desk does not answer. Start labkit mark again and open its address; then try again here.");
  });
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({ error: `The desk refused this: ${response.statusText}.` }));
  throw Object.assign(new Error(refusal.error), refusal);
}

async function post(address, body) {
  say("Saving…", "waiting");
  try {
    const { ids } = await (await ask(address, { method: "POST", body: JSON.stringify(body) })).json();
    say(ids.length ? "✓ Saved" : "");
    $("#error").hidden = true;
    return ids;
  } catch (error) {
    say("Not saved", "failed");
    throw error;
  }
}

// Pages

async function fetchPage(address, wanted) {
  const response = await ask(address, { wanted });
  return [new DOMParser().parseFromString(await response.text(), "text/html"), response.url];
}

function restoreFolds() {
  for (const details of all("details[id]")) details.open = unfolded.get(details.id) ?? details.open;
}

function updateLiveParts(page) {
  const focused = document.activeElement;
  for (const part of all("[data-live]")) {
    const fresh = page.getElementById(part.id);
    const inUse = isEdited(part) || (isField(focused) && part.contains(focused));
    if (fresh && !inUse && !fresh.isEqualNode(part)) part.replaceWith(fresh);
  }
  restoreFolds();
  filterOffers();
  if (!focused.isConnected) (document.getElementById(focused.id) ?? $("main")).focus({ preventScroll: true });
}

async function update() {
  const [page] = await fetchPage(location.href, "live");
  // If the student has resubmitted meanwhile, the controls must not run ahead of the answer on the screen.
  const version = (root) => JSON.parse($("main [data-slot]", root)?.dataset.body ?? "{}").version;
  if (version(page) === version(document)) return updateLiveParts(page);
  if (!editedForms().length) await show(location.href, { remember: false });
  throw new Error("This student has just resubmitted. Look at the new version before you go on.");
}

async function show(address, { remember = true } = {}) {
  const [page, arrivedAt] = await fetchPage(address);
  const { hash } = new URL(address, location.href);
  if (remember && arrivedAt + hash !== location.href) history.pushState(null, "", arrivedAt + hash);
  document.title = page.title;
  for (const details of all("details[data-own]")) unfolded.delete(details.id);
  $("main").replaceWith($("main", page));
  updateLiveParts(page);
  $("main").focus({ preventScroll: true });
  $("#error").hidden = true;
  typingIn = null;
  scrollTo(0, 0);
  document.getElementById(hash.slice(1))?.scrollIntoView();
}

// Changes

function rememberForUndo(ids, source) {
  if (!ids.length) return;
  if (source !== typingIn || !undoable.length) undoable.push({ address: location.href, saves: [] });
  undoable.at(-1).saves.push(ids);
  typingIn = source.contains(document.activeElement) && source.matches("form") ? source : null;
  storeUndoable();
}

function storeUndoable() {
  sessionStorage.setItem("undoable", JSON.stringify(undoable.slice(-200)));
  $("#undo").disabled = !undoable.length;
}

async function undo() {
  const step = undoable.at(-1);
  if (!step) return;
  try {
    while (step.saves.length) {
      await post("/undo", { ids: step.saves.at(-1) });
      step.saves.pop();
    }
  } catch (error) {
    if (error.error) step.saves = []; // refused, as opposed to unanswered: it can never be undone from here
    throw error;
  } finally {
    if (!step.saves.length) undoable.pop();
    storeUndoable();
  }
  await show(step.address);
  say("✓ Undone");
}

function choose(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true }));
}

async function send(source) {
  const { post: address, slot, seen } = source.dataset;
  const typed = fieldsOf(source).map((field) => [field, field.value]);
  const body = { ...JSON.parse(source.dataset.body), ...(slot && { seen }) };
  for (const [field, value] of typed) body[field.name] = value;
  let ids;
  try {
    ids = await post(address, body);
  } catch (error) {
    source.classList.add("refused");
    if (error.standing === undefined) throw error;
    return resolveConflict(source, error);
  }
  source.classList.remove("refused");
  for (const [field, value] of typed) {
    const now = field.value;
    field.defaultValue = value;
    if (field.value !== now) field.value = now;
  }
  for (const control of all("[data-slot]")) if (control.dataset.slot === slot) control.dataset.seen = ids[0];
  rememberForUndo(ids, source);
  await update();
}

async function resolveConflict(source, error) {
  failures++;
  $("#conflict p").textContent = error.message;
  const choice = await choose($("#conflict"));
  if (!choice) throw error;
  if (choice === "mine") {
    source.dataset.seen = error.standing;
    return send(source);
  }
  source.reset?.();
  document.activeElement.blur();
  say("");
  await update();
}

async function saveEdits() {
  clearTimeout(typingTimer);
  for (const form of editedForms()) await send(form);
}

// By the time that its turn comes, keys typed ahead may have begun a number. That is saved only once it is left.
function saveSoon(delay) {
  const halfTyped = (form) => all("input:focus", form).some(isChanged);
  const save = async () => {
    for (const form of editedForms()) if (!halfTyped(form)) await send(form);
  };
  clearTimeout(typingTimer);
  typingTimer = setTimeout(() => inTurn(save), delay);
}

// Earlier comments

function searchedFor(field) {
  return field.dataset.searching ? field.value.split("\n").at(-1).trim().toLowerCase() : "";
}

function filterOffers() {
  if (!$("#offers")) return;
  const search = searchedFor(document.getElementById($("#offers").dataset.field));
  let shown = 0;
  for (const offer of all("#offers button")) {
    const text = offer.dataset.comment.toLowerCase();
    const matches = text !== search && search.split(/\s+/).every((word) => text.includes(word));
    offer.hidden = search ? !matches || shown++ >= 8 : !offer.dataset.key;
  }
}

async function toggleComment(text) {
  const field = document.getElementById($("#offers").dataset.field);
  let lines = field.value.split("\n");
  if (searchedFor(field)) lines.pop();
  lines = lines.map((line) => line.trim()).filter(Boolean);
  const wanted = searchedFor(field) || !lines.includes(text);
  field.value = [...lines.filter((line) => line !== text), ...(wanted ? [text] : [])].join("\n");
  delete field.dataset.searching;
  $("main").focus({ preventScroll: true });
  await saveEdits();
}

// Each line is offered again by itself, so a further comment gets its own. That alone is no edit.
function startLine(field) {
  if (field.value === field.defaultValue) field.value = field.defaultValue = field.value.replace(/(?<=.)$/, "\n");
  field.setSelectionRange(field.value.length, field.value.length);
}

function stopSearching() {
  for (const field of all("[data-searching]")) delete field.dataset.searching;
  filterOffers();
}

// Keys and clicks

async function activate(control) {
  if (isField(control)) {
    control.focus();
    return control.matches("input") ? control.select() : startLine(control);
  }
  if (control.dataset.comment) return toggleComment(control.dataset.comment);
  await saveEdits();
  control = document.getElementById(control.id) ?? control; // saving may have rendered it anew
  if (control.dataset.command === "undo") await undo();
  else if (control.dataset.command === "help") $("#help").showModal();
  else if (control.dataset.command === "zoom" || control.matches("img")) $("main").classList.toggle("zoomed");
  else if (control.matches("summary")) control.click();
  else if (control.dataset.post) await send(control);
  else if (control.href) await show(control.href);
}

const leavesField = (key, shift) => key === "Escape" || (key === "Enter" && !shift);

async function leaveField(field, key) {
  const next = fieldsOf(field.form).find((other) => other !== field && !other.value);
  if (key === "Enter" && next && field.name === "points" && field.value) return next.focus();
  try {
    await saveEdits();
  } catch (error) {
    if (key !== "Escape") throw error;
    field.form.reset();
    $("#error").hidden = true;
    say("");
  }
  $("main").focus({ preventScroll: true });
  stopSearching();
  await update();
}

async function press(key, shift) {
  const field = document.activeElement;
  if (!isField(field)) {
    const control = all("[data-key]").find((one) => [key, key.toLowerCase()].includes(one.dataset.key));
    return control && activate(control);
  }
  if (leavesField(key, shift)) return leaveField(field, key);
  // Typed ahead, before the field had the focus.
  const { selectionStart: start, selectionEnd: end } = field;
  if (key === "Backspace") field.setRangeText("", start === end ? Math.max(0, start - 1) : start, end, "end");
  else if (key.length === 1 || key === "Enter") field.setRangeText(key === "Enter" ? "\n" : key, start, end, "end");
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

addEventListener("keydown", (event) => {
  const { key, shiftKey } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || $("dialog[open]")) return;
  const typing = isField(document.activeElement);
  const shortcut = (key.length === 1 && key !== " ") || key === "ArrowLeft" || key === "ArrowRight";
  const typedAhead = keysWaiting && (key.length === 1 || ["Enter", "Escape", "Backspace"].includes(key));
  if (!typedAhead && !(typing ? leavesField(key, shiftKey) : shortcut)) return;
  event.preventDefault();
  if (event.repeat && !typing && tasksWaiting) return;
  keysWaiting++;
  inTurn(() => press(key, shiftKey)).finally(() => keysWaiting--);
});

addEventListener("click", (event) => {
  const control = event.target.closest("button, a[href^='/'], img:not(a img)");
  if (!control || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (control.closest("dialog")) control.closest("dialog").close(control.value);
  else inTurn(() => activate(control));
});

addEventListener("input", ({ target }) => {
  say("Typing…", "waiting");
  clearTimeout(typingTimer);
  if (!target.matches("textarea")) return;
  target.dataset.searching = "yes";
  filterOffers();
  saveSoon(700);
});

addEventListener("focusout", ({ target, relatedTarget }) => {
  if (!isField(target) || target.form.contains(relatedTarget) || $("dialog[open]")) return;
  if (relatedTarget?.closest("#offers")) return;
  stopSearching();
  // A button or a link saves the edits itself, and rendering it anew under the pointer would lose the click.
  saveSoon(relatedTarget?.matches("button, a") ? 700 : 0);
});

addEventListener("toggle", ({ target }) => {
  if (target.matches("details[id]")) unfolded.set(target.id, target.open);
}, { capture: true });

addEventListener("submit", (event) => event.preventDefault());
addEventListener("popstate", () => inTurn(() => saveEdits().then(() => show(location.href, { remember: false }))));
addEventListener("focus", () => $("[data-slot]") && inTurn(update));
addEventListener("beforeunload", (event) => editedForms().length && event.preventDefault());
storeUndoable();
