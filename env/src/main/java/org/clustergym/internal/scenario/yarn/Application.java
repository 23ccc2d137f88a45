package org.clustergym.internal.scenario.yarn;

import org.clustergym.internal.util.IntList;
import org.jspecify.annotations.Nullable;

/** An application of the episode: its master first, then its maps, then its reduces. */
final class Application extends Claimant {
  final YarnPlan.Application plan;
  final Queue queue;
  final Tenant tenant;
  final RunLimits.User user;

  /** The master's, then the others in order of stage. */
  final Request[] requests;

  final IntList running;

  @Nullable Application nextInLine;
  int attempts;
  int failures;
  @Nullable Node reservation;

  /**
   * The first request that has not been made yet, and the containers before it that are unfinished.
   */
  int nextRequest = 1;

  int unfinished;

  /** When it first had to wait for its next container, or -1. */
  long offeredAtMicros = -1;

  YarnRules.Locality lastLocality = YarnRules.Locality.NODE;

  Application(
      int number, YarnPlan.Application plan, Queue queue, RunLimits limits, Request.Shared shared) {
    super(queue.used.length, number);
    this.queue = queue;
    this.plan = plan;
    eligible = false;
    tenant = queue.expect(plan.user());
    user = limits.expect(plan.user(), queue);
    requests = new Request[plan.groups().size()];
    int tasks = 0;
    for (int i = 0; i < requests.length; i++) {
      requests[i] = new Request(this, plan.groups().get(i), shared);
      tasks += requests[i].group.tasks();
    }
    running = new IntList(tasks);
  }

  /** What it asks for next. Call only while it {@link #asked} for something. */
  Request next() {
    int at = 0;
    while (requests[at].count() == 0) {
      at++;
    }
    return requests[at];
  }

  @Override
  double weight() {
    return 1;
  }

  @Override
  long minimum(int resource) {
    return 0;
  }
}
