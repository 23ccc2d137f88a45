package org.clustergym.internal.bridge;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/** The calls that a {@link SharedMemoryChannel} can carry, each under a number above 0. */
final class Commands {
  private final Map<Integer, Supplier<String>> byNumber = new ConcurrentHashMap<>();
  private final AtomicInteger last = new AtomicInteger();

  /** A command's answer is text, and mostly empty. */
  int add(Supplier<String> command) {
    int number = last.incrementAndGet();
    byNumber.put(number, command);
    return number;
  }

  void remove(int number) {
    byNumber.remove(number);
  }

  String run(int number) {
    Supplier<String> command = byNumber.get(number);
    if (command == null) {
      throw new IllegalStateException("the environment is closed");
    }
    return command.get();
  }
}
