// Every page works without this. It adds keys and small conveniences.
"use strict";

// A key presses the control that names it in data-key, or moves to it if it takes text.
const TAKES_TEXT = "textarea, select, input:not([type=checkbox], [type=radio], [type=submit])";
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || event.target.matches(TAKES_TEXT)) return;
  const control = document.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
  if (!control) return;
  event.preventDefault();
  if (control.matches(TAKES_TEXT)) control.focus();
  else control.click();
});

for (const time of document.querySelectorAll("time[datetime*=T]")) {
  time.title = new Date(time.dateTime).toLocaleString(undefined, { dateStyle: "full", timeStyle: "long" });
}

// On a phone, a problem may be a few screens down, or in a part that is folded away.
const problem = document.querySelector("[role=alert]");
if (problem) {
  problem.closest("details")?.setAttribute("open", "");
  problem.parentElement.querySelector(":scope > [aria-invalid]")?.focus({ preventScroll: true });
}
// A field that takes the focus would scroll a notice away. It has done so by the first frame.
const news = problem ?? document.querySelector("[role=status]");
addEventListener("load", () => requestAnimationFrame(() => news?.scrollIntoView({ block: "center" })));

// Memories
document.querySelector(".finder")?.addEventListener("formdata", ({ formData }) => {
  for (const [name, value] of [...formData]) if (value === "") formData.delete(name);
});

for (const form of document.querySelectorAll(".selecting")) {
  const rows = [...form.querySelectorAll("[name=id]")];
  const page = form.querySelector("[data-tick-page]");
  const all = form.querySelector("[name=all]");
  const show = () => {
    const ticked = rows.filter((row) => row.checked).length;
    page.checked = ticked === rows.length;
    page.indeterminate = ticked > 0 && !page.checked;
    page.nextElementSibling.textContent = ticked && !all?.checked ? `${ticked} selected` : "This page";
    if (all && !page.checked) all.checked = false;
    for (const button of form.querySelectorAll("button")) button.disabled = !ticked;
  };
  form.addEventListener("change", ({ target }) => {
    if (target === page || target === all) for (const row of rows) row.checked = target.checked;
    if (all && rows.includes(target)) all.checked = false;
    show();
  });
  // Enter on a checkbox would press the first button.
  form.addEventListener("keydown", (event) => event.key === "Enter" && event.target.matches("input") && event.preventDefault());
  page.parentElement.hidden = false;
  addEventListener("pageshow", show);
}

// Review and admin

// A second press before the next page comes would decide the same pair again, or issue a second key.
for (const form of document.querySelectorAll("form[data-once]")) {
  let sent = false;
  form.addEventListener("submit", (event) => {
    if (sent) event.preventDefault();
    sent = true;
  });
  window.addEventListener("pageshow", () => (sent = false));
}

// Reloading a page that answered a form, such as a new key's, would post that form again.
const reloadsAs = document.querySelector("[data-reloads-as]")?.dataset.reloadsAs;
if (reloadsAs) history.replaceState(null, "", reloadsAs);

const copyKey = document.getElementById("copy-key");
if (copyKey && navigator.clipboard) {
  copyKey.hidden = false;
  copyKey.addEventListener("click", async () => {
    await navigator.clipboard.writeText(document.getElementById("key").textContent);
    copyKey.textContent = "Copied";
  });
}
