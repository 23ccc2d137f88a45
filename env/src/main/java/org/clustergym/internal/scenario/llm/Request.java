package org.clustergym.internal.scenario.llm;

import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.clustergym.internal.trace.llm.RequestLog;
import org.clustergym.scenario.StateCopy;
import org.jspecify.annotations.Nullable;

/**
 * A request as its log has it.
 *
 * @param row its place in the log, from 0
 * @param path the prefixes that it shares, the shortest first, and then all the rest as its own
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Request(int row, long arrivalMicros, int promptTokens, int outputTokens, Prefix[] path)
    implements StateCopy.Fixed {
  static final int BLOCK_TOKENS = 16;

  static int blocksFor(int tokens) {
    return (tokens + BLOCK_TOKENS - 1) / BLOCK_TOKENS;
  }

  /** The blocks that it holds at its last step. The last token needs none. */
  int peakBlocks() {
    return blocksFor(promptTokens + outputTokens - 1);
  }

  int sharedBlocks() {
    return path.length == 1 ? 0 : path[path.length - 2].endBlock;
  }

  static List<Request> allOf(RequestLog log) {
    @Nullable Prefix[] prefixes = prefixesOf(log);
    return IntStream.range(0, log.prefix().length)
        .mapToObj(
            row -> {
              Prefix own = new Prefix(at(prefixes, log.prefix()[row]), Integer.MAX_VALUE, ~row);
              Prefix[] path = new Prefix[own.depth + 1];
              for (Prefix each = own; each != null; each = each.parent) {
                path[each.depth] = each;
              }
              return new Request(
                  row,
                  log.arrivalMicros()[row],
                  log.promptTokens()[row],
                  log.outputTokens()[row],
                  path);
            })
        .toList();
  }

  /** The log's prefixes in whole blocks. One that adds no whole block is its parent. */
  private static @Nullable Prefix[] prefixesOf(RequestLog log) {
    int[] tokens = log.prefixTokens();
    // A prompt's last token is never a hit. Where it ends a block, that block must stand alone.
    BitSet endsPrompt = new BitSet();
    for (int row = 0; row < log.prefix().length; row++) {
      int node = log.prefix()[row];
      if (node != RequestLog.NONE && tokens[node] == log.promptTokens()[row]) {
        endsPrompt.set(node, tokens[node] % BLOCK_TOKENS == 0);
      }
    }
    @Nullable Prefix[] prefixes = new Prefix[tokens.length];
    IntStream.range(0, tokens.length)
        .boxed()
        .sorted(Comparator.comparingInt(node -> tokens[node]))
        .forEachOrdered(
            node -> {
              int end = tokens[node] / BLOCK_TOKENS;
              Prefix parent = at(prefixes, log.prefixParent()[node]);
              Prefix before = endsPrompt.get(node) ? extend(parent, end - 1, 2 * node + 1) : parent;
              prefixes[node] = extend(before, end, 2 * node);
            });
    return prefixes;
  }

  private static @Nullable Prefix at(@Nullable Prefix[] prefixes, int node) {
    return node == RequestLog.NONE ? null : prefixes[node];
  }

  private static @Nullable Prefix extend(@Nullable Prefix parent, int endBlock, int number) {
    return endBlock > (parent == null ? 0 : parent.endBlock)
        ? new Prefix(parent, endBlock, number)
        : parent;
  }
}
