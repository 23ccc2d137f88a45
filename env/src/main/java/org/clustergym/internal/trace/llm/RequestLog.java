package org.clustergym.internal.trace.llm;

/**
 * Requests to a language model, in order of arrival, and the tree of the prefixes that they share.
 *
 * @param arrivalMicros from the first arrival
 * @param prefix for each request, the longest of its prefixes in the tree, or {@link #NONE}
 * @param prefixParent for each prefix, the next shorter one that it begins with, or {@link #NONE}
 * @param prefixTokens the length of each prefix
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record RequestLog(
    long[] arrivalMicros,
    int[] promptTokens,
    int[] outputTokens,
    int[] prefix,
    int[] prefixParent,
    int[] prefixTokens) {
  public static final String ROWS = "requests";
  public static final int NONE = -1;
  public static final int MAX_REQUESTS = 2_000_000;

  /** The limit on a prompt, and on an output. */
  public static final int MAX_TOKENS = 4_000_000;
}
