import { Call } from "./call.js";
import { type Methods, operations } from "./operations.js";
import type { Arguments, CallOptions, Operation } from "./types.js";

export interface ClientOptions {
  /** An agent's key. A missing one, such as an unset variable, is a TypeError. */
  key: string | undefined;
  /** For each try, or each piece of an export. Default: 60,000. */
  timeoutMs?: number;
  /** Default: 2. */
  retries?: number;
  /** For certificates or a proxy. Default: the global one. */
  fetch?: typeof fetch;
}

type Paged<Page> = (args: any, options?: CallOptions) => Promise<Page>;
type AnyPage = { nextCursor?: string; hasMore?: boolean };

// Beyond this, a timer fires at once.
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

export interface Client extends Methods {}

/** Calls a pgrecall service. Each operation is a method, so `search_memory` is `searchMemory`. */
export class Client {
  readonly #url: URL;
  readonly #key: string;
  readonly #timeoutMs: number;
  readonly #retries: number;
  readonly #fetch?: typeof fetch;

  constructor(url: string | URL | undefined, options: ClientOptions) {
    this.#url = serviceUrl(String(url));
    this.#key = options?.key?.trim() ?? "";
    // fetch would quote a malformed header, key and all, in its error.
    if (!/^[ -~]+$/.test(this.#key)) {
      throw new TypeError("key is empty or malformed. `pgrecall agent add NAME` prints one.");
    }
    this.#timeoutMs = Math.min(options.timeoutMs ?? 60_000, LONGEST_TIMEOUT_MS);
    this.#retries = options.retries ?? 2;
    this.#fetch = options.fetch;
    for (const [method, operation] of Object.entries(operations)) {
      const send = (args = {}, { signal }: CallOptions = {}) => this.#send(operation, args, signal);
      Object.assign(this, { [method]: send });
    }
  }

  /** Each reply of a method that takes a cursor, as in `memory.pages(memory.whatsNew, { scope: "*" })`. */
  async *pages<M extends Paged<AnyPage>>(method: M, ...[args, options]: Parameters<M>) {
    for (;;) {
      const page = await method(args, options);
      yield page as Awaited<ReturnType<M>>;
      // The feed of changes always has a cursor, and says with `hasMore` whether to follow it now.
      if (!page.nextCursor || page.hasMore === false) return;
      args = { ...args, cursor: page.nextCursor };
    }
  }

  /** Every item of a list, fetched a page at a time, as in `memory.items(memory.listMemories, { scope })`. */
  async *items<M extends Paged<AnyPage & { items: any[] }>>(
    method: M,
    ...call: Parameters<M>
  ): AsyncGenerator<Awaited<ReturnType<M>>["items"][number], void> {
    for await (const page of this.pages(method, ...call)) yield* page.items;
  }

  /** Everything in these scopes, in pieces of a file that `pgrecall import` loads. It is not tried again. */
  async *export(args: Arguments<"ExportArguments">, { signal }: CallOptions = {}): AsyncGenerator<Uint8Array, void> {
    const call = new Call(this.#url, { name: "export", retry: "never" }, args, 0);
    const request = new AbortController();
    try {
      const response = await this.#inTime(request, this.#post(call, request, signal));
      if (!response.ok) call.reply(response, await this.#inTime(request, response.text()));
      const reader = response.body!.getReader();
      for (;;) {
        const { done, value } = await this.#inTime(request, reader.read());
        if (done) return;
        yield value;
      }
    } catch (error) {
      signal?.throwIfAborted();
      throw call.failure(error);
    } finally {
      request.abort(); // If the caller stops early, this frees the service's snapshot.
    }
  }

  async #send(operation: Operation, args: object, signal?: AbortSignal): Promise<unknown> {
    const call = new Call(this.#url, operation, args, this.#retries);
    for (;;) {
      const request = new AbortController();
      try {
        const replied = this.#post(call, request, signal).then(async (sent) => call.reply(sent, await sent.text()));
        return await this.#inTime(request, replied);
      } catch (error) {
        signal?.throwIfAborted();
        await sleep(call.pauseAfter(call.failure(error)), signal);
      }
    }
  }

  #post(call: Call, request: AbortController, signal?: AbortSignal): Promise<Response> {
    return (this.#fetch ?? fetch)(call.url, {
      method: "POST",
      headers: { Authorization: `Bearer ${this.#key}`, "Content-Type": "application/json" },
      body: call.body,
      redirect: "manual", // Memory goes only to the address that was given.
      signal: signal ? AbortSignal.any([signal, request.signal]) : request.signal,
    });
  }

  async #inTime<T>(request: AbortController, step: Promise<T>): Promise<T> {
    const giveUp = () => request.abort(new DOMException(`${this.#timeoutMs} ms passed.`, "TimeoutError"));
    const timer = setTimeout(giveUp, this.#timeoutMs);
    return step.finally(() => clearTimeout(timer));
  }
}

/** The error never quotes it, since it may be a key that was given in the wrong place. */
function serviceUrl(written: string): URL {
  const url = /^https?:\/\//i.test(written) && URL.canParse(written) ? new URL(written) : undefined;
  if (!url || url.username || url.password) {
    throw new TypeError("url must be an http:// or https:// address with no password, as in http://127.0.0.1:8000.");
  }
  if (!url.pathname.endsWith("/")) url.pathname += "/";
  return url;
}

/** Ends early if the signal is aborted, which the next try then reports. */
function sleep(milliseconds: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const wake = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", wake);
      resolve();
    };
    const timer = setTimeout(wake, milliseconds);
    signal?.addEventListener("abort", wake);
  });
}
