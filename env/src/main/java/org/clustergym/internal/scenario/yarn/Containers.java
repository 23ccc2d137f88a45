package org.clustergym.internal.scenario.yarn;

import org.clustergym.internal.util.LongRows;

/** An episode's containers, by number. Each is one run of a task on a node. */
final class Containers {
  private static final int TASK = 0;
  private static final int NODE = 1;
  private static final int END_MICROS = 2;
  private static final int FAILED = 3;

  /** Its place among its application's running containers; -1 once it is released. */
  private static final int POSITION = 4;

  private final LongRows rows = new LongRows(POSITION + 1);

  void clear() {
    rows.truncate(0);
  }

  int add(int task, int node, long endMicros) {
    int container = rows.add();
    rows.set(container, TASK, task);
    rows.set(container, NODE, node);
    rows.set(container, END_MICROS, endMicros);
    return container;
  }

  int task(int container) {
    return (int) rows.get(container, TASK);
  }

  int node(int container) {
    return (int) rows.get(container, NODE);
  }

  long endMicros(int container) {
    return rows.get(container, END_MICROS);
  }

  /** Makes it exit with an error. */
  void fail(int container, long now) {
    rows.set(container, FAILED, 1);
    rows.set(container, END_MICROS, now);
  }

  boolean failed(int container) {
    return rows.get(container, FAILED) == 1;
  }

  int position(int container) {
    return (int) rows.get(container, POSITION);
  }

  void setPosition(int container, int position) {
    rows.set(container, POSITION, position);
  }

  /** Whether the resource manager still counts it. The node may run it for a while after. */
  boolean live(int container) {
    return position(container) >= 0;
  }
}
