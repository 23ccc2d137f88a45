package org.clustergym.internal.trace.llm;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A row of a log of requests.
 *
 * @param ids one for each {@code tokensPerId} of the prompt, from its start. They may end early
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record LoggedRequest(
    long arrivalMicros, int promptTokens, int outputTokens, long[] ids, int tokensPerId) {
  private static final Comparator<LoggedRequest> BY_PROMPT =
      Comparator.comparingInt(LoggedRequest::tokensPerId)
          .thenComparing(LoggedRequest::ids, Arrays::compare)
          .thenComparingInt(LoggedRequest::promptTokens);

  private int tokensSharedWith(LoggedRequest other) {
    int mismatch = Arrays.mismatch(ids, other.ids);
    long equalIds = tokensPerId != other.tokensPerId ? 0 : mismatch < 0 ? ids.length : mismatch;
    return (int) Math.min(equalIds * tokensPerId, Math.min(promptTokens, other.promptTokens));
  }

  /**
   * The log of these requests, which are in order of arrival. Once prompts are sorted as words are,
   * each shares most with a neighbour, and one pass makes their radix tree.
   */
  public static RequestLog log(List<LoggedRequest> requests) {
    List<Integer> sorted =
        IntStream.range(0, requests.size())
            .boxed()
            .sorted(Comparator.comparing(requests::get, BY_PROMPT))
            .toList();
    int[] prefix = new int[requests.size()];
    int[] parents = new int[requests.size()];
    int[] lengths = new int[requests.size()];
    int nodes = 0;
    // The prefixes of the request in hand, the longest on top.
    Deque<Integer> open = new ArrayDeque<>();
    for (int i = 0; i < sorted.size(); i++) {
      int shared =
          i + 1 == sorted.size()
              ? 0
              : requests.get(sorted.get(i)).tokensSharedWith(requests.get(sorted.get(i + 1)));
      int longest = open.isEmpty() ? RequestLog.NONE : open.peek();
      int closed = RequestLog.NONE;
      while (!open.isEmpty() && lengths[open.peek()] > shared) {
        closed = open.pop();
      }
      if (shared > (open.isEmpty() ? 0 : lengths[open.peek()])) {
        parents[nodes] = open.isEmpty() ? RequestLog.NONE : open.peek();
        lengths[nodes] = shared;
        if (closed == RequestLog.NONE) {
          longest = nodes;
        } else {
          parents[closed] = nodes;
        }
        open.push(nodes++);
      }
      prefix[sorted.get(i)] = longest;
    }
    long first = requests.get(0).arrivalMicros;
    return new RequestLog(
        requests.stream().mapToLong(each -> each.arrivalMicros - first).toArray(),
        requests.stream().mapToInt(LoggedRequest::promptTokens).toArray(),
        requests.stream().mapToInt(LoggedRequest::outputTokens).toArray(),
        prefix,
        Arrays.copyOf(parents, nodes),
        Arrays.copyOf(lengths, nodes));
  }
}
