// Calls to a real service, with a key that may write the scopes that begin with SCOPE.

import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";

import * as errors from "pgrecall-client";
import { Client, type ClientOptions, userScope } from "pgrecall-client";

const { PGRECALL_URL: url, PGRECALL_KEY: key = "", SCOPE, USER_SCOPES = "" } = process.env;
const memory = new Client(url, { key });
const turns = [{ speaker: "Mira", text: "Hello." }];

let scopes = 0;
const newScope = () => `${SCOPE}-${scopes++}`;

type Change = (response: Response, signal: AbortSignal) => Response | Promise<Response>;

/** Passes each request to the service, and the first replies through `changes`. */
function meddled(changes: Change[], options: Partial<ClientOptions> = {}) {
  const sent: unknown[] = [];
  const meddling: typeof fetch = async (to, request) => {
    sent.push(request?.body);
    const response = await fetch(to, request);
    return changes.shift()?.(response, request!.signal!) ?? response;
  };
  return { memory: new Client(url, { key, fetch: meddling, ...options }), sent };
}

const lost: Change = () => Promise.reject(new TypeError("fetch failed"));
const limited = (seconds: number): Change => {
  return () => new Response("", { status: 429, headers: { "Retry-After": String(seconds) } });
};

async function refusal<E>(call: Promise<unknown>, kind: new () => E): Promise<E> {
  const error = await call.then(() => "no error").catch((thrown) => thrown);
  assert.ok(error instanceof kind, inspect(error));
  assert.ok(!inspect(error, { depth: null, showHidden: true }).includes(key));
  return error;
}

async function all<T>(iterable: AsyncIterable<T>): Promise<T[]> {
  const found = [];
  for await (const each of iterable) found.push(each);
  return found;
}

test("what is saved is found", async () => {
  const [scope, at] = [newScope(), new Date("2026-03-14T10:00:00Z")];
  await memory.remember({ subject: "Mira", predicate: "kayak_storage", object: "garage", at, scope });
  const content = [{ type: "text", text: "I bought a kayak." }, { type: "image", image: Buffer.alloc(2 ** 26) }];
  const saved = await memory.saveConversation({ path: "trip", turns: [{ role: "user", content, at }], scope });
  assert.deepEqual(saved.leftOut, { image: 1 });

  const { hits } = await memory.searchMemory({ query: "kayak", kind: "conversation", scope });
  assert.deepEqual(hits.map((hit) => [hit.notePath, hit.session_date]), [["trip", "2026-03-14"]]);
  assert.match((await memory.getContext({ query: "kayak", scope, format: "text" })).text, /garage/);
});

test("pages, items and an export are iterators", async () => {
  const scope = newScope();
  const ids = [];
  for (const number of [1, 2, 3, 4, 5]) ids.push((await memory.remember({ statement: `Ferry ${number}.`, scope })).id);
  const items = await all(memory.items(memory.listMemories, { scope, limit: 2 }));
  assert.deepEqual(items.map((item) => item.id).reverse(), ids);
  const pages = await all(memory.pages(memory.whatsNew, { scope, limit: 2 }));
  assert.deepEqual(pages.map((page) => page.changes.length), [2, 2, 1]);

  const lines = Buffer.concat(await all(memory.export({ scope }))).toString().trim().split("\n");
  assert.equal(lines.filter((line) => line.includes("Ferry")).length, 5);
  assert.equal(JSON.parse(lines.at(-1)!).kind, "end");
  await refusal(all(memory.export({ scope: "no such" })), errors.InvalidArgument);
});

test("an export that is cut short is an error", async () => {
  const cut: Change = () => new Response(new ReadableStream({ pull: (stream) => stream.error(new Error("cut")) }));
  const scope = newScope();
  await memory.remember({ statement: "Sail.", scope });
  await refusal(all(meddled([cut]).memory.export({ scope })), errors.Unreachable);
});

test("errors are typed, and never hold the key", async () => {
  const note = { path: "plan.md", markdown: "Sail.", scope: newScope() };
  const { id } = await memory.saveNote(note);
  const conflict = await refusal(memory.saveNote({ ...note, markdown: "Row.", if_current: "none" }), errors.Conflict);
  assert.deepEqual([conflict.currentId, conflict.status, conflict.code], [id, 409, "conflict"]);
  const missing = await refusal(memory.retireMemory({ ids: [id, "0"] }), errors.NotFound);
  assert.deepEqual([missing.field, missing.item], ["ids", 1]);
  await refusal(memory.remember({ statement: "Sail.", scope: "project:another" }), errors.Forbidden);
  await refusal(memory.remember({ statement: "a".repeat(9000), scope: note.scope }), errors.TooLarge);
  await refusal(new Client(url, { key: "pgr_unknown" }).memoryStatus(), errors.Unauthenticated);

  assert.ok(!(inspect(memory, { showHidden: true }) + JSON.stringify(memory)).includes(key));
  for (const [badUrl, badKey] of [["secret", key], ["http://a:secret@localhost", key], [url, "secret\nkey"], [url]]) {
    assert.throws(() => new Client(badUrl, { key: badKey }), /^TypeError: (url|key) (?!.*secret)/);
  }
});

test("what JSON would lose is refused", async () => {
  const [scope, at] = [newScope(), new Date("soon")];
  for (const odd of [NaN, at, new Set([1]), 1n, Promise.resolve(1), () => 1]) {
    await refusal(memory.remember({ statement: "Sail.", metadata: { odd }, scope }), errors.InvalidArgument);
  }
  await refusal(memory.saveConversation({ path: "chat", turns: [{ ...turns[0], at }], scope }), errors.InvalidArgument);
});

test("a write whose replies are lost lands once", async () => {
  const { memory, sent } = meddled([lost, () => new Response("Bad gateway", { status: 502 })]);
  const { id } = await memory.saveConversation({ path: "chat", turns, scope: newScope() });
  assert.deepEqual(sent, [sent[0], sent[0], sent[0]]);
  assert.equal((await memory.readMemory({ id })).turns?.length, 1);
});

test("a write that was given up can be sent again", async () => {
  const chat = { path: "chat", turns, scope: newScope() };
  const failed = await refusal(meddled([lost], { retries: 0 }).memory.saveConversation(chat), errors.Unreachable);
  const { id } = await memory.saveConversation({ ...chat, request_id: failed.requestId });
  assert.equal((await memory.readMemory({ id })).turns?.length, 1);
});

test("a read is retried, and a write that takes no request_id is not", async () => {
  const [{ memory, sent }, scope] = [meddled([lost, limited(0)]), newScope()];
  await refusal(memory.pruneImported({ origin: "notes", keep: [], scope }), errors.Unreachable);
  assert.equal(sent.length, 1);
  assert.deepEqual((await memory.listMemories({ scope })).items, []);
});

test("a long Retry-After is left to the caller", async () => {
  const { memory, sent } = meddled([limited(3600)]);
  const error = await refusal(memory.memoryStatus(), errors.RateLimited);
  assert.deepEqual([error.retryAfter, sent.length], [3600, 1]);
});

test("a short Retry-After is waited for, until the caller gives up", async () => {
  const signal = AbortSignal.timeout(400);
  const call = meddled([limited(59)]).memory.memoryStatus({}, { signal });
  assert.equal(await call.catch((thrown) => thrown), signal.reason);
});

test("a service that stands still is unreachable", async () => {
  const stalled: typeof fetch = (_, request) =>
    new Promise((_, reject) => request?.signal?.addEventListener("abort", () => reject(request.signal?.reason)));
  const memory = new Client(url, { key, fetch: stalled, timeoutMs: 1, retries: 0 });
  assert.match((await refusal(memory.memoryStatus(), errors.Unreachable)).message, /TimeoutError/);
  await refusal(all(memory.export({ scope: "*" })), errors.Unreachable);
});

test("a refusal throws, whatever its status or code", async () => {
  const { memory } = meddled([
    () => Response.json({ ok: false, error: "semantic-rebuilding", hits: [], message: "Wait." }),
    () => Response.json({ ok: false, error: "unpaid", message: "Pay." }, { status: 402 }),
    () => new Response("<html>"),
  ]);
  await refusal(memory.searchMemory({ query: "kayak" }), errors.SemanticUnavailable);
  assert.equal((await refusal(memory.memoryStatus(), errors.PgrecallError)).code, "unpaid");
  assert.match((await refusal(memory.memoryStatus(), errors.PgrecallError)).message, /not as pgrecall does/);
});

test("a user's id is encoded as the service encodes it", () => {
  for (const [id, scope] of JSON.parse(USER_SCOPES)) assert.equal(userScope(id), scope);
  assert.equal(userScope(2n ** 64n), "user:18446744073709551616");
  for (const noId of [undefined, null, true, 4.2, 2 ** 53, {}]) assert.throws(() => userScope(noId as any), TypeError);
});
