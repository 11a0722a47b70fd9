/** Shows one error at a time, and marks the field that is to blame. */
const notice = {
  error: null,

  /** The sequel is a sentence on what the page does about it. */
  show(error, sequel = "") {
    this.unmark();
    this.error = error;
    keep($("error"), "textContent", `${error.message}\n${sequel}`.trim());
    $("notice").hidden = false;
    const field = error.field && $("setup").querySelector(`[name="${CSS.escape(error.field)}"]`);
    if (!field) return;
    field.setAttribute("aria-invalid", "true");
    field.setAttribute("aria-describedby", "error");
    field.closest("details")?.setAttribute("open", "");
    field.scrollIntoView({block: "nearest"});
  },

  /** Hides the error or, given one, only that one. */
  clear(error = this.error) {
    if (error !== this.error) return;
    this.unmark();
    this.error = null;
    $("notice").hidden = true;
  },

  unmark() {
    for (const field of document.querySelectorAll("[aria-invalid]")) {
      field.removeAttribute("aria-invalid");
      field.removeAttribute("aria-describedby");
    }
  },
};

/** Makes an event handler of something that the user does. It replaces the last error by its own, if any. */
const attempt = handle => async event => {
  if (!notice.error?.field && !notice.error?.temporary) notice.clear();
  try {
    await handle(event);
  } catch (error) {
    notice.show(error);
  }
};
