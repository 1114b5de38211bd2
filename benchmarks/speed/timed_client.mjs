// Makes the call on each line of its input with the TypeScript client, and prints the milliseconds that it took.
import { createInterface } from "node:readline";
import { Client } from "../../client/typescript/dist/index.js";

const client = new Client(process.env.PGRECALL_URL, { key: process.env.PGRECALL_KEY });
for await (const line of createInterface({ input: process.stdin })) {
  const [operation, sent] = JSON.parse(line);
  const began = performance.now();
  await client[operation.replace(/_(.)/g, (_, letter) => letter.toUpperCase())](sent);
  console.log(performance.now() - began);
}
