package org.clustergym.internal.trace.kubernetes;

import java.util.HashMap;
import java.util.Map;

/** Keeps one of each equal value. Replicas are alike in nearly all that is read of them. */
final class Shared {
  private final Map<Object, Object> values = new HashMap<>();

  @SuppressWarnings("unchecked") // Only values of one type are equal.
  <T> T of(T value) {
    return (T) values.computeIfAbsent(value, first -> first);
  }
}
