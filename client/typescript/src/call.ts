// One call, apart from its I/O: what is sent, what the reply means, and whether to try again.

import * as errors from "./errors.js";
import type { Operation } from "./types.js";

const ERRORS = new Map<string, typeof errors.PgrecallError>([
  ["invalid-argument", errors.InvalidArgument],
  ["unauthenticated", errors.Unauthenticated],
  ["forbidden", errors.Forbidden],
  ["not-found", errors.NotFound],
  ["conflict", errors.Conflict],
  ["too-large", errors.TooLarge],
  ["rate-limited", errors.RateLimited],
  ["database-unavailable", errors.DatabaseUnavailable],
  ["semantic-unavailable", errors.SemanticUnavailable],
  ["semantic-rebuilding", errors.SemanticUnavailable],
]);
// What a proxy answers for itself.
const PROXY_ERRORS = new Map<number, typeof errors.PgrecallError>([
  [413, errors.TooLarge],
  [429, errors.RateLimited],
  [502, errors.Unreachable],
  [503, errors.Unreachable],
  [504, errors.Unreachable],
]);
const TRANSIENT = [errors.Unreachable, errors.DatabaseUnavailable, errors.RateLimited];
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 8000;
const LONGEST_RETRY_AFTER_MS = 60_000;

export class Call {
  readonly url: URL;
  readonly body: string;
  readonly #requestId?: string;
  readonly #retries: number;
  #tries = 0;

  constructor(service: URL, { name, retry }: Operation, args: object, retries: number) {
    if (typeof args !== "object" || Array.isArray(args)) {
      throw new errors.InvalidArgument(`${name} takes its arguments as one object.`);
    }
    const sent: Record<string, unknown> = { ...args };
    if (retry === "with request_id") {
      sent.request_id = String(sent.request_id ?? "").trim() ? sent.request_id : randomId();
      this.#requestId = String(sent.request_id);
    }
    this.url = new URL(`v1/${name}`, service);
    this.#retries = retry === "never" ? 0 : retries;
    try {
      sent.turns &&= JSON.parse(JSON.stringify(sent.turns, withoutBytes));
      this.body = JSON.stringify(sent, losingNothing);
    } catch (error) {
      throw new errors.InvalidArgument(`An argument of ${name} is not JSON: ${(error as Error).message}.`);
    }
  }

  /** The reply in a response's text. Throws if it is a refusal. */
  reply(response: Response, text: string): unknown {
    const body = parsed(text);
    if (response.ok && body?.ok === true) return body;
    let error: errors.PgrecallError;
    if (body?.ok === false && typeof body.error === "string") {
      const { error: code, message = code, field, item, hint, currentId } = body;
      error = new (ERRORS.get(code) ?? errors.PgrecallError)(message);
      Object.assign(error, { code, field, item, hint, currentId });
    } else {
      const message = `${this.url.host} answered HTTP ${response.status}, and not as pgrecall does.`;
      error = new (PROXY_ERRORS.get(response.status) ?? errors.PgrecallError)(message);
    }
    error.status = response.status;
    const seconds = response.headers.get("Retry-After") ?? "";
    if (error instanceof errors.RateLimited && /^\d+$/.test(seconds)) error.retryAfter = Number(seconds);
    throw error;
  }

  /** Whatever went wrong, as one of our errors. */
  failure(cause: unknown): errors.PgrecallError {
    if (cause instanceof errors.PgrecallError) return Object.assign(cause, { requestId: this.#requestId });
    // Node says only "fetch failed", and keeps the reason in `cause`.
    const reason = (cause instanceof Error && cause.cause) || cause;
    return this.failure(new errors.Unreachable(`No reply from ${this.url.host}: ${reason}`, { cause }));
  }

  /** Milliseconds to wait before the next try. Throws the error if there is to be none. */
  pauseAfter(error: errors.PgrecallError): number {
    const asked = error instanceof errors.RateLimited ? (error.retryAfter ?? 0) * 1000 : 0;
    const isTransient = TRANSIENT.some((kind) => error instanceof kind);
    if (!(isTransient && this.#tries < this.#retries && asked <= LONGEST_RETRY_AFTER_MS)) throw error;
    const pause = Math.min(FIRST_PAUSE_MS * 2 ** this.#tries++, LONGEST_PAUSE_MS);
    return asked + pause * (0.5 + Math.random() / 2);
  }
}

// Browsers have crypto.randomUUID only on HTTPS pages.
function randomId(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

function parsed(text: string): any {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function isBytes(value: unknown): boolean {
  return value instanceof ArrayBuffer || ArrayBuffer.isView(value);
}

/** A chat message may hold an image's bytes, or a tool's result of any type. Neither would be saved anyway. */
function withoutBytes(this: Record<string, unknown>, key: string, value: unknown): unknown {
  // Bytes are replaced in the object that holds them, or a Buffer's toJSON would first make an array of them all.
  if (value && typeof value === "object" && !Array.isArray(value)) {
    return Object.fromEntries(Object.entries(value).map(([name, part]) => [name, isBytes(part) ? "bytes" : part]));
  }
  // The service refuses the text "Invalid Date", but would take null to mean now.
  return typeof value === "bigint" || (this[key] instanceof Date && value === null) ? String(this[key]) : value;
}

/** Left alone, JSON.stringify writes NaN and an invalid Date as null, which means the default, and a Set as {}. */
function losingNothing(this: Record<string, unknown>, key: string, value: unknown): unknown {
  const given = this[key];
  if ((typeof given === "number" || given instanceof Date) && !Number.isFinite(Number(given))) {
    throw new TypeError(`${key} is ${given}`);
  }
  if (given instanceof Map || given instanceof Set || given instanceof Promise || isBytes(given)) {
    throw new TypeError(`${key} is of the type ${Object(given).constructor.name}`);
  }
  if (typeof given === "function") throw new TypeError(`${key} is a function`);
  return value;
}
