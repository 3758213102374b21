// A frame's labels while someone edits them: undo, and saving as they go.

const SAVE_AFTER_MS = 500;
const RETRY_AFTER_MS = 5000;

export class Draft {
  #steps;
  #at = 0;
  #saved;
  #timer;
  #sending = Promise.resolve();

  constructor(labels, address, tell) {
    Object.assign(this, { labels, address, tell });
    this.#saved = JSON.stringify(labels);
    this.#steps = [this.#saved];
  }

  get canUndo() { return this.#at > 0; }
  get canRedo() { return this.#at < this.#steps.length - 1; }
  get unsaved() { return this.#steps[this.#at] !== this.#saved; }

  // Makes the edits since the last call one step.
  commit() {
    const now = JSON.stringify(this.labels);
    if (now === this.#steps[this.#at]) return;
    this.#steps.splice(++this.#at, Infinity, now);
    this.#saveIn(SAVE_AFTER_MS);
  }

  // Goes back or forward by steps. By none, it drops what has not been committed.
  travel(steps) {
    this.#at = Math.min(Math.max(this.#at + steps, 0), this.#steps.length - 1);
    this.labels = JSON.parse(this.#steps[this.#at]);
    if (steps) this.#saveIn(SAVE_AFTER_MS);
  }

  // Resolves to whether it was stored. One request at a time, so that an old one cannot land last.
  save(status) {
    clearTimeout(this.#timer);
    return (this.#sending = this.#sending.then(() => this.#send(status)));
  }

  #saveIn(milliseconds) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.save(), milliseconds);
  }

  async #send(status) {
    const labels = this.#steps[this.#at];
    try {
      const reply = await fetch(this.address, {
        method: "PATCH",
        headers: { "Content-Type": "application/json", "X-CSRFToken": document.body.dataset.csrf },
        body: JSON.stringify({ labels: JSON.parse(labels), status }),
      });
      if (reply.ok) this.#saved = labels;
      this.tell(reply.ok ? "Saved" : `Not saved. ${(await reply.json()).detail}`, !reply.ok);
      return reply.ok;
    } catch {
      this.tell("Not saved yet: Bellwether cannot be reached. Trying again…", true);
      this.#saveIn(RETRY_AFTER_MS);
      return false;
    }
  }
}
