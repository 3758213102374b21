// Sends a file in parts, and goes on from what the server has after a dropped connection or a reload.

const FIRST_PART = 2 ** 20;
const LARGEST_PART = 2 ** 26;
const SECONDS_A_PART = 5;
const STALLED_SECONDS = 60;
const LONGEST_WAIT_SECONDS = 30;

export class Refusal extends Error {
  constructor({ status, response }) {
    const signedOut = "You have been signed out. Reload the page, sign in, and choose the file again to go on.";
    super(status === 401 ? signedOut : (response?.file?.[0] ?? response?.detail ?? `The server answered with error ${status}.`));
    this.status = status;
    this.isWorthRetrying = !response?.file;
  }
}

function ask(method, address, { body = null, headers = {}, onSent } = {}) {
  return new Promise((resolve) => {
    const request = new XMLHttpRequest(); // fetch does not report upload progress
    let stall;
    const watch = () => {
      clearTimeout(stall);
      stall = setTimeout(() => request.abort(), STALLED_SECONDS * 1000);
    };
    request.open(method, address);
    request.responseType = "json";
    for (const header of Object.entries({ "X-CSRFToken": document.body.dataset.csrf, ...headers })) request.setRequestHeader(...header);
    request.upload.onprogress = (event) => {
      watch();
      onSent?.(event.loaded);
    };
    request.onloadend = () => {
      clearTimeout(stall);
      resolve(request);
    };
    watch();
    request.send(body);
  });
}

const asJson = (data) => ({ body: JSON.stringify(data), headers: { "Content-Type": "application/json" } });

// No answer, a proxy's word for none, or a part that arrived after all.
const isPassing = ({ status }) => [0, 408, 409, 502, 503, 504].includes(status);

function pause(seconds) {
  return new Promise((resolve) => {
    setTimeout(resolve, seconds * 1000);
    addEventListener("online", resolve, { once: true });
  });
}

function remember(key, address) {
  try {
    if (address === undefined) return localStorage.getItem(key);
    if (address) localStorage.setItem(key, address);
    else localStorage.removeItem(key);
  } catch {} // with storage switched off, only a reload starts afresh
  return address;
}

export class Transfer {
  constructor({ api, clips }, file, details, { onProgress, onWait }) {
    Object.assign(this, { api, clips, file, details, onProgress, onWait, part: FIRST_PART });
    this.key = `upload ${JSON.stringify([file.name, file.size, file.lastModified])}`;
    this.address = remember(this.key);
    this.isFromEarlier = Boolean(this.address);
  }

  // Resolves to the finished upload, which holds its clip.
  async run() {
    for (let failures = 0; ; failures += 1) {
      const before = this.offset;
      try {
        const upload = await this.attempt();
        remember(this.key, null);
        return upload;
      } catch (error) {
        if (!isPassing(error)) throw error;
      }
      if (this.offset > before) failures = 0;
      this.onWait((this.offset ?? 0) / this.file.size);
      await pause(Math.min(2 ** failures, LONGEST_WAIT_SECONDS));
    }
  }

  async attempt() {
    const upload = await this.state();
    for (this.offset = upload.offset; this.offset < this.file.size; ) await this.sendPart();
    const whole = await this.state();
    if (this.isFromEarlier && !whole.duplicate) await this.correct(whole.clip);
    return whole;
  }

  // An upload keeps the pen and time that it began with, unless others were chosen since.
  async correct(clip) {
    const chosen = Object.entries(this.details).filter(([, value]) => value?.length);
    if (!chosen.length) return;
    const reply = await ask("PATCH", `${this.clips}${clip.id}/`, asJson(Object.fromEntries(chosen)));
    if (reply.status !== 200) throw new Refusal(reply);
  }

  async state() {
    let reply = this.address && (await ask("GET", this.address));
    if (!reply || reply.status === 404) {
      reply = await ask("POST", this.api, asJson({ ...this.details, name: this.file.name.slice(-255), size: this.file.size }));
      if (reply.status === 201) this.address = remember(this.key, `${this.api}${reply.response.id}/`);
    }
    if (!reply.response?.id) throw new Refusal(reply);
    return reply.response;
  }

  async sendPart() {
    const body = this.file.slice(this.offset, this.offset + this.part);
    // A file that cannot be read would look like a broken connection for ever.
    await body.slice(0, 1).arrayBuffer();
    const started = performance.now();
    const reply = await ask("PATCH", this.address, {
      body,
      headers: { "Content-Type": "application/offset+octet-stream", "Upload-Offset": this.offset },
      onSent: (bytes) => this.onProgress((this.offset + bytes) / this.file.size),
    });
    if (reply.status !== 204) {
      this.part = FIRST_PART;
      throw new Refusal(reply);
    }
    this.offset += body.size;
    if (performance.now() - started < SECONDS_A_PART * 500) this.part = Math.min(this.part * 2, LARGEST_PART);
  }
}
