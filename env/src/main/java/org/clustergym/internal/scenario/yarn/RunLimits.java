package org.clustergym.internal.scenario.yarn;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.Map;
import org.clustergym.internal.trace.hadoop.UserSpec;
import org.jspecify.annotations.Nullable;

/** Holds applications back while their user, their queue or one above it runs as many as it may. */
final class RunLimits {
  static final class User {
    /** By leaf queue. If the first of a line must wait, so must the rest. */
    private final Map<Queue, Line> held = new HashMap<>();

    /** How many more applications may run. */
    private int room;
  }

  private final UserSpec spec;
  private final Map<String, User> users = new HashMap<>();

  /** The lines that are not empty. */
  private final ArrayList<Line> lines = new ArrayList<>(1);

  private int knownLines;

  RunLimits(UserSpec spec) {
    this.spec = spec;
  }

  /** Makes ready for an application that will come, and returns its user. */
  User expect(String name, Queue queue) {
    User user = users.get(name);
    if (user == null) {
      user = new User();
      user.room = spec.maxRunning(name);
      users.put(name, user);
    }
    if (!user.held.containsKey(queue)) {
      user.held.put(queue, new Line());
      lines.ensureCapacity(++knownLines);
    }
    return user;
  }

  /** Returns whether it may run now. If not, {@link #release} gives it later. */
  boolean enter(Application application) {
    if (mayRun(application)) {
      application.user.room--;
      return true;
    }
    Line line = requireNonNull(application.user.held.get(application.queue));
    if (line.isEmpty()) {
      lines.add(line);
    }
    line.add(application);
    return false;
  }

  void leave(Application application) {
    application.user.room++;
  }

  /**
   * The earliest held application that may now run, or null. Give it to its queue before asking
   * again.
   */
  @Nullable Application release() {
    Line earliest = null;
    for (int i = 0; i < lines.size(); i++) {
      Application head = lines.get(i).first();
      if ((earliest == null || head.order < earliest.first().order) && mayRun(head)) {
        earliest = lines.get(i);
      }
    }
    if (earliest == null) {
      return null;
    }
    Application first = earliest.first();
    earliest.removeFirst();
    if (earliest.isEmpty()) {
      lines.remove(earliest);
    }
    first.user.room--;
    return first;
  }

  private static boolean mayRun(Application application) {
    return application.user.room > 0 && application.queue.mayRunMore();
  }
}
