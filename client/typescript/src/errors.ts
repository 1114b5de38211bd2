/** The base of the others. Thrown itself for a code that this client does not know. */
export class PgrecallError extends Error {
  override name = "PgrecallError";
  /** The reply's `error`. */
  declare code?: string;
  /** The HTTP status, if there was a reply. */
  declare status?: number;
  /** The argument at fault. With `item`, one of that item's, or else the list. */
  declare field?: string;
  /** The place, from 0, of the list's item that was refused. */
  declare item?: number;
  /** A command that mends it, or shows how to. */
  declare hint?: string;
  /** What a write was sent with. Send it again with this `request_id`, and it is applied at most once. */
  declare requestId?: string;
}

/** An argument is missing or malformed. `field` names it. */
export class InvalidArgument extends PgrecallError {
  override name = "InvalidArgument";
}

/** The key is unknown, expired or revoked. */
export class Unauthenticated extends PgrecallError {
  override name = "Unauthenticated";
}

/** The key lacks the right. */
export class Forbidden extends PgrecallError {
  override name = "Forbidden";
}

/** There is no such thing where the key may read. */
export class NotFound extends PgrecallError {
  override name = "NotFound";
}

/** Another write came first. */
export class Conflict extends PgrecallError {
  override name = "Conflict";
  /** The version that is current, if another won. */
  declare currentId?: string;
}

/** The request is past a limit. The message names it. */
export class TooLarge extends PgrecallError {
  override name = "TooLarge";
}

/** The agent has made too many calls. */
export class RateLimited extends PgrecallError {
  override name = "RateLimited";
  /** Seconds to wait. */
  declare retryAfter?: number;
}

/** The service could not use its database. A write may have landed. */
export class DatabaseUnavailable extends PgrecallError {
  override name = "DatabaseUnavailable";
}

/** No embedding model can serve. `searchText` and `getContext` still answer. */
export class SemanticUnavailable extends PgrecallError {
  override name = "SemanticUnavailable";
}

/** No reply came from the service. A write may have landed. */
export class Unreachable extends PgrecallError {
  override name = "Unreachable";
}
