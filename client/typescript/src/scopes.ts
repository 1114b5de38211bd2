const ENCODED: Record<string, string> = { "%": "%25", ",": "%2C", "*": "%2A" };

/** The scope of one end user. A comma or a star in the id is encoded, so no id can name a second scope. */
export function userScope(userId: string | number | bigint): string {
  // Past 2^53, two users' ids can round to the same number.
  if (typeof userId !== "string" && typeof userId !== "bigint" && !Number.isSafeInteger(userId)) {
    throw new TypeError("A user's id is a string, a bigint or a safe integer.");
  }
  return `user:${String(userId).replace(/[%,*]/g, (found) => ENCODED[found])}`;
}
