// Sends chosen or dropped files to the API one at a time, each with a row that shows how it is going.
import { showStatus } from "./status.js";
import { Refusal, Transfer } from "./transfer.js";

const form = document.getElementById("upload");
const uploads = document.getElementById("uploads");
let queue = Promise.resolve();
let unsent = 0;

function details() {
  const chosen = new FormData(form);
  return { pen: chosen.get("pen") || null, recorded_at: chosen.get("recorded_at") || null, readers: chosen.getAll("readers") };
}

class Upload {
  constructor(file) {
    this.file = file;
    this.row = uploads.querySelector("template").content.firstElementChild.cloneNode(true);
    [this.link, this.note, this.status, this.again] = ["a", "p", ".clip-status", "button"].map((part) => this.row.querySelector(part));
    this.link.textContent = file.name;
    this.row.querySelector("progress").ariaLabel = `Progress of ${file.name}`;
    this.again.addEventListener("click", () => this.enqueue());
    this.row.addEventListener("clip-results", ({ detail }) => detail.error && (this.note.textContent = detail.error));
    uploads.querySelector("ul").append(this.row);
  }

  enqueue() {
    if (this.file.size > Number(form.dataset.limit)) return this.refuse(form.dataset.tooLarge, false);
    if (!this.file.size) return this.refuse("The file is empty.", false);
    const chosen = details();
    this.again.hidden = true;
    this.note.textContent = "";
    showStatus(this.status, { status: "queued", text: "Waiting to send" });
    unsent += 1;
    queue = queue.then(() => this.send(chosen)).finally(() => (unsent -= 1));
  }

  async send(chosen) {
    const show = (text, progress) => showStatus(this.status, { status: "sending", text, progress });
    const transfer = new Transfer(form.dataset, this.file, chosen, {
      onProgress: (share) => show(share < 1 ? `Sending, ${Math.floor(share * 100)}%` : "Checking the file", share),
      onWait: (share) => show(`Reconnecting at ${Math.floor(share * 100)}%`, share),
    });
    try {
      const { clip, duplicate } = await transfer.run();
      this.link.href = clip.page;
      if (duplicate) this.note.textContent = "Already here, so it is not counted again. Open it to change its pen or time.";
      showStatus(this.status, { status: "queued", text: "Sent" });
      this.status.dataset.watchClip = clip.id;
      document.dispatchEvent(new Event("watch-clips"));
    } catch (error) {
      if (error instanceof Refusal) this.refuse(error.message, error.isWorthRetrying);
      else this.refuse("The file could not be read from this device.", true);
    }
  }

  refuse(why, worthAnotherTry) {
    showStatus(this.status, { status: "failed", text: "Not stored" });
    this.note.textContent = why;
    this.again.hidden = !worthAnotherTry;
  }
}

function add(files) {
  if (!files.length) return;
  uploads.hidden = false;
  for (const file of files) new Upload(file).enqueue();
  uploads.querySelector("li:last-child").scrollIntoView({ block: "nearest" });
}

form.addEventListener("submit", (event) => event.preventDefault());
form.elements.file.addEventListener("change", (event) => {
  add([...event.target.files]);
  event.target.value = "";
});
document.addEventListener("dragover", (event) => {
  event.preventDefault();
  form.classList.add("dragging");
});
document.addEventListener("dragleave", () => form.classList.remove("dragging"));
document.addEventListener("drop", (event) => {
  event.preventDefault();
  form.classList.remove("dragging");
  add([...event.dataTransfer.files]);
});
addEventListener("beforeunload", (event) => unsent && event.preventDefault());
