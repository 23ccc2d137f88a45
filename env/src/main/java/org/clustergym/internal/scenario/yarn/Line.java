package org.clustergym.internal.scenario.yarn;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** Applications that wait their turn. Each is in one line at most, and links to the next. */
final class Line {
  private @Nullable Application first;
  private @Nullable Application last;

  boolean isEmpty() {
    return first == null;
  }

  Application first() {
    return requireNonNull(first);
  }

  void add(Application application) {
    application.nextInLine = null;
    if (first == null) {
      first = application;
    } else {
      requireNonNull(last).nextInLine = application;
    }
    last = application;
  }

  void removeFirst() {
    first = first().nextInLine;
  }
}
