package org.clustergym.internal.scenario.llm;

import org.clustergym.scenario.StateCopy;
import org.jspecify.annotations.Nullable;

/**
 * The blocks from the end of a shorter prefix up to {@code endBlock}. A prompt has all of them or
 * none, so a cache can keep them as one piece.
 */
final class Prefix implements StateCopy.Fixed {
  final @Nullable Prefix parent;
  final int endBlock;
  final int depth;
  private final int number;

  Prefix(@Nullable Prefix parent, int endBlock, int number) {
    this.parent = parent;
    this.endBlock = endBlock;
    this.number = number;
    depth = parent == null ? 0 : parent.depth + 1;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Prefix prefix && prefix.number == number;
  }

  @Override
  public int hashCode() {
    return number;
  }
}
