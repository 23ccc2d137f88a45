package org.clustergym.internal.scenario.dag;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** What some executors are to do next, in order. Null stands for nothing. */
final class Promises {
  private static final class Link {
    DagJob.@Nullable Stage stage;
    int count;
    @Nullable Link next;
  }

  /** The links that an episode's queues share. An executor has one promise at most. */
  static final class Pool {
    private @Nullable Link free;

    Pool(int executors) {
      for (int i = 0; i < executors; i++) {
        put(new Link());
      }
    }

    private void put(Link link) {
      link.next = free;
      free = link;
    }

    private Link take() {
      Link link = free == null ? new Link() : free;
      free = link.next;
      link.next = null;
      return link;
    }
  }

  private final Pool pool;
  private @Nullable Link first;
  private @Nullable Link last;

  Promises(Pool pool) {
    this.pool = pool;
  }

  boolean isEmpty() {
    return first == null;
  }

  void add(DagJob.@Nullable Stage stage, int count) {
    Link link = pool.take();
    link.stage = stage;
    link.count = count;
    append(link);
  }

  private void append(Link link) {
    if (first == null) {
      first = link;
    } else {
      requireNonNull(last).next = link;
    }
    last = link;
  }

  DagJob.@Nullable Stage removeFirst() {
    Link link = requireNonNull(first);
    if (--link.count == 0) {
      first = link.next;
      pool.put(link);
    }
    return link.stage;
  }

  void removeThoseTo(DagJob job) {
    Link next = first;
    first = null;
    while (next != null) {
      Link link = next;
      next = link.next;
      link.next = null;
      if (link.stage != null && link.stage.job.equals(job)) {
        pool.put(link);
      } else {
        append(link);
      }
    }
  }
}
