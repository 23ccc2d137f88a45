package org.clustergym.internal.scenario.yarn;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.clustergym.internal.placement.state.Workload;

/** An application that has been submitted: its master first, then its maps, then its reduces. */
final class Application extends Claimant {
  final YarnPlan.Application plan;
  final Queue queue;
  final Tenant tenant;

  /** The master's, then the others in order of stage. */
  final List<Request> requests = new ArrayList<>();

  final List<Container> running = new ArrayList<>();

  /** The nodes that must clean up after it. */
  final BitSet nodesUsed = new BitSet();

  int attempts;
  int failures;
  boolean holdsReservation;

  /**
   * The first request that has not been made yet, and the containers before it that are unfinished.
   */
  int nextRequest = 1;

  int unfinished;

  /** When it first had to wait for its next container, or -1. */
  long offeredAtMicros = -1;

  YarnRules.Locality lastLocality = YarnRules.Locality.NODE;

  Application(int number, YarnPlan yarn, Queue queue, Workload workload) {
    super(workload.resources(), number);
    this.queue = queue;
    plan = yarn.applications().get(number);
    tenant = queue.tenants.of(plan.user());
    plan.groups().forEach(group -> requests.add(new Request(this, group, yarn, workload)));
  }

  /** What it asks for next. Call only while it {@link #asked} for something. */
  Request next() {
    int at = 0;
    while (requests.get(at).count() == 0) {
      at++;
    }
    return requests.get(at);
  }

  void add(Container container) {
    container.position = running.size();
    running.add(container);
    nodesUsed.set(container.node.index);
  }

  void remove(Container container) {
    Container last = running.remove(running.size() - 1);
    if (container.position < running.size()) {
      running.set(container.position, last);
      last.position = container.position;
    }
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
