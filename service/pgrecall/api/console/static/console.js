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

document.querySelector("[aria-invalid]")?.focus();

// Memories

// A memory's page

// Review and admin

// Reads
