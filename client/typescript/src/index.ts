export { Client, type ClientOptions } from "./client.js";
export * from "./errors.js";
export { userScope } from "./scopes.js";
export type { Arguments, CallOptions, Schemas } from "./types.js";
