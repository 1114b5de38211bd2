// Only compiled. Ordinary calls need no cast, and each mistake marked below must be an error.

import type { ModelMessage, UIMessage } from "ai";
import { type Arguments, Client, type Schemas } from "pgrecall-client";

interface Ticket {
  number: number;
}
declare const memory: Client, ticket: Ticket, shown: UIMessage[], sent: ModelMessage[];

const hits: Schemas["Hit"][] = (await memory.searchMemory({ query: "kayak" })).hits;
const path: string | undefined = hits[0].notePath;
const text: string = (await memory.searchMemory({ query: "kayak", format: "text" })).text;
const facts: Schemas["Hit"][] = (await memory.getContext()).facts;
const agent: string = (await memory.memoryStatus()).agent;

declare const either: Arguments<"SearchArguments">;
const reply = await memory.searchMemory(either);
const count: number = "hits" in reply ? reply.hits.length : reply.text.length;

const kinds = ["fact", "entry"] as const;
await memory.searchText({ query: "kayak", kind: "fact", writer: "ada", as_of: new Date() });
await memory.searchText({ query: "kayak", kind: kinds, writer: ["ada"], where: { number: { $gt: 1 } } });
await memory.remember({ statement: "Sail.", replaces: "id", paths: "src/**", metadata: ticket });
await memory.rememberMany({ items: [{ statement: "Sail.", expires_at: new Date() }] });
await memory.retireMemory({ ids: "id" });
await memory.addAgent({ name: "app", write: "user:*" });

await memory.saveConversation({ path: "chat", turns: [{ role: "user", content: "Hi.", at: new Date() }] });
await memory.saveConversation({ path: "chat", turns: [{ speaker: "Mira", text: "Hi." }, ["human", "Hi."]] });
await memory.saveConversation({ path: "chat", turns: shown });
await memory.saveConversation({ path: "chat", turns: sent });

for await (const key of memory.items(memory.listKeys)) key.agent.length;
for await (const page of memory.pages(memory.whatsNew, { scope: "*" })) page.changes[0].id.length;

// The OpenAPI document's own types, as anyone who runs openapi-typescript gets them.
const plain: Schemas["SearchArguments"] = { query: "kayak", kind: "fact" };
declare const answer: Schemas["SearchReply"] | Schemas["SearchRefusal"] | Schemas["ErrorReply"];
const said: string = answer.ok ? answer.hits[0].text : answer.message;

// @ts-expect-error: query is required.
await memory.searchMemory({});
// @ts-expect-error: so are the arguments.
await memory.searchMemory();
// @ts-expect-error: it is top_k.
await memory.searchMemory({ query: "kayak", topK: 5 });
// @ts-expect-error: there is no such kind.
await memory.searchMemory({ query: "kayak", kind: "note" });
// @ts-expect-error: a reply in text has no hits.
(await memory.searchMemory({ query: "kayak", format: "text" })).hits;
// @ts-expect-error: content is misspelt.
await memory.saveConversation({ path: "chat", turns: [{ role: "user", contnet: "Hi." }] });
// @ts-expect-error: scope is misspelt.
memory.items(memory.listMemories, { scpoe: "*" });
// @ts-expect-error: an item has its own type.
for await (const key of memory.items(memory.listKeys)) key.text;
// @ts-expect-error: the feed has changes, not items.
memory.items(memory.whatsNew);
