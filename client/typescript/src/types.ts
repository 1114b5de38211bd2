import type { components } from "./schemas.js";

/** Every reply and part of one, by its name in the OpenAPI document, as in `Schemas["Hit"]`. */
export type Schemas = components["schemas"];

/** What an operation takes, as in `Arguments<"SearchArguments">`. */
export type Arguments<Name extends keyof Schemas> = Sendable<Schemas[Name]>;

// A caller may also give a read-only array, an interface for free-form JSON, and a Date for an instant.
type Sendable<T> = T extends (infer Item)[]
  ? readonly Sendable<Item>[]
  : T extends object
    ? string extends keyof T
      ? Record<string, any>
      : { [Key in keyof T]: Sendable<T[Key]> | (Key extends "at" | "as_of" | `${string}_at` ? Date : never) }
    : T;

export interface CallOptions {
  /** Ends the call and its retries. The promise rejects with the signal's reason. */
  signal?: AbortSignal;
}

// The arguments may be left out if none is required.
type Given<Sent> = {} extends Sent ? [args?: Sent, options?: CallOptions] : [args: Sent, options?: CallOptions];

export type Method<Sent extends keyof Schemas, Reply extends keyof Schemas> = (
  ...call: Given<Arguments<Sent>>
) => Promise<Schemas[Reply]>;

/** With `format: "text"`, the reply has only `text`. */
export interface MethodWithFormat<Sent extends keyof Schemas, Reply extends keyof Schemas> {
  (...call: Given<Arguments<Sent> & { format?: "json" }>): Promise<Schemas[Reply]>;
  (...call: Given<Arguments<Sent> & { format: "text" }>): Promise<Schemas["PlainReply"]>;
  (...call: Given<Arguments<Sent>>): Promise<Schemas[Reply | "PlainReply"]>;
}

export interface Operation {
  name: string;
  /** When it is safe to send twice. */
  retry: "always" | "with request_id" | "never";
}
