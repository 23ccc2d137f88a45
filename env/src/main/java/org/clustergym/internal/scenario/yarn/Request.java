package org.clustergym.internal.scenario.yarn;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.internal.trace.hadoop.YarnJob;

/** An application's containers of one stage and size that wait, counted by where their input is. */
final class Request {
  /** The arrays that the requests of one episode after another use. */
  static final class Shared {
    private final YarnPlan plan;
    private final Workload workload;

    /** Counts by node and then by rack. They are all 0. */
    private final List<int[]> spareCounts = new ArrayList<>();

    private final int[] noCounts;

    /** A request has the places of its own tasks. */
    private int[] waiting = {};

    private Request[] ofTask = {};

    Shared(YarnPlan plan, Workload workload) {
      this.plan = plan;
      this.workload = workload;
      noCounts = new int[workload.machines() + plan.racks()];
    }

    void reset() {
      waiting = new int[workload.tasks()];
      ofTask = new Request[workload.tasks()];
    }

    Request of(int task) {
      return ofTask[task];
    }
  }

  final Application application;
  final YarnPlan.Group group;
  final long[] size;
  private final Shared shared;
  private final YarnPlan plan;
  private final int nodes;
  private int count;
  private int withInput;

  /** The waiting containers that have input on each node, and then in each rack. */
  private int[] counts;

  Request(Application application, YarnPlan.Group group, Shared shared) {
    this.application = application;
    this.group = group;
    this.shared = shared;
    plan = shared.plan;
    nodes = shared.workload.machines();
    counts = shared.noCounts;
    size = new long[shared.workload.resources()];
    Arrays.setAll(size, resource -> shared.workload.request(group.firstTask(), resource));
    Arrays.fill(shared.ofTask, group.firstTask(), group.firstTask() + group.tasks(), this);
  }

  void add(int task) {
    shared.waiting[group.firstTask() + count++] = task;
    tally(task, 1);
  }

  /**
   * As a master does with a container that it is given: takes the task that is nearest its input.
   */
  int take(Node node) {
    YarnRules.Locality best = locality(node);
    int at = count - 1;
    // With no input near, a task that has none loses nothing.
    if (best == YarnRules.Locality.RACK) {
      while (!plan.readsRack(waiting(at), node.rack)) {
        at--;
      }
    } else if (best == YarnRules.Locality.NODE || withInput < count) {
      while (hasInput(waiting(at)) && !plan.readsNode(waiting(at), node.index)) {
        at--;
      }
    }
    return takeAt(at);
  }

  int takeLast() {
    return takeAt(count - 1);
  }

  private int takeAt(int at) {
    int task = waiting(at);
    shared.waiting[group.firstTask() + at] = waiting(--count);
    tally(task, -1);
    return task;
  }

  private void tally(int task, int sign) {
    if (!hasInput(task)) {
      return;
    }
    List<int[]> spare = shared.spareCounts;
    if (withInput == 0) {
      counts = spare.isEmpty() ? new int[counts.length] : spare.remove(spare.size() - 1);
    }
    withInput += sign;
    for (int copy = 0; copy < YarnPlan.HOSTS; copy++) {
      if (plan.inputNode(task, copy) != YarnPlan.NOWHERE) {
        counts[plan.inputNode(task, copy)] += sign;
      }
      if (plan.inputRack(task, copy) != YarnPlan.NOWHERE) {
        counts[nodes + plan.inputRack(task, copy)] += sign;
      }
    }
    if (withInput == 0) {
      spare.add(counts);
      counts = shared.noCounts;
    }
  }

  boolean hasInput(int task) {
    return plan.inputRack(task, 0) != YarnPlan.NOWHERE;
  }

  /** A task with no input is at home anywhere. */
  YarnRules.Locality locality(int task, Node node) {
    if (!hasInput(task) || plan.readsNode(task, node.index)) {
      return YarnRules.Locality.NODE;
    }
    return plan.readsRack(task, node.rack) ? YarnRules.Locality.RACK : YarnRules.Locality.ANY;
  }

  /** The nearest that a waiting task's input is to a node. */
  private YarnRules.Locality locality(Node node) {
    if (onNode(node) > 0) {
      return YarnRules.Locality.NODE;
    }
    return onRack(node) > 0 ? YarnRules.Locality.RACK : YarnRules.Locality.ANY;
  }

  boolean accepts(Node node) {
    return (application.plan.nodes()[node.index >> 6] >>> node.index & 1) != 0
        && (plan.rules().widest() == YarnRules.Locality.ANY
            || locality(node).distance <= plan.rules().widest().distance
            || (withInput < count && locality(node) == YarnRules.Locality.ANY));
  }

  /** By node and then by rack. The caller must not change it. */
  int[] counts() {
    return counts;
  }

  private int onNode(Node node) {
    return counts[node.index];
  }

  private int onRack(Node node) {
    return counts[nodes + node.rack];
  }

  int count() {
    return count;
  }

  int withInput() {
    return withInput;
  }

  int waiting(int position) {
    return shared.waiting[group.firstTask() + position];
  }

  boolean isMaster() {
    return group.stage() == YarnJob.MASTER;
  }
}
