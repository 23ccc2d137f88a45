package org.clustergym.internal.scenario.yarn;

import java.util.Arrays;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.internal.trace.hadoop.YarnJob;

/** An application's containers of one stage and size that wait, counted by where their input is. */
final class Request {
  private static final int[] NONE = {};

  final Application application;
  final YarnPlan.Group group;
  final long[] size;
  private final YarnPlan plan;
  private final int nodes;
  private int[] waiting = NONE;
  private int count;
  private int withInput;
  private int[] onNode = NONE;
  private int[] onRack = NONE;

  Request(Application application, YarnPlan.Group group, YarnPlan plan, Workload workload) {
    this.application = application;
    this.group = group;
    this.plan = plan;
    nodes = workload.machines();
    size = new long[workload.resources()];
    Arrays.setAll(size, resource -> workload.request(group.firstTask(), resource));
  }

  void add(int task) {
    waiting = waiting.length == 0 ? new int[group.tasks()] : waiting;
    waiting[count++] = task;
    tally(task, 1);
  }

  /**
   * As a master does with a container that it is given: takes the task that is nearest its input.
   */
  int take(Node node) {
    YarnRules.Locality best = locality(node);
    int at = count - 1;
    // With no input near, a task that has none loses nothing.
    boolean anyTask = best == YarnRules.Locality.ANY && withInput == count;
    while (!anyTask
        && locality(waiting[at], node)
            != (best == YarnRules.Locality.ANY ? YarnRules.Locality.NODE : best)) {
      at--;
    }
    int task = waiting[at];
    waiting[at] = waiting[--count];
    tally(task, -1);
    return task;
  }

  private void tally(int task, int sign) {
    if (!hasInput(task)) {
      return;
    }
    if (onNode.length == 0) {
      onNode = new int[nodes];
      onRack = new int[plan.racks()];
    }
    withInput += sign;
    for (int copy = 0; copy < YarnPlan.HOSTS; copy++) {
      if (plan.inputNode(task, copy) != YarnPlan.NOWHERE) {
        onNode[plan.inputNode(task, copy)] += sign;
      }
      if (plan.inputRack(task, copy) != YarnPlan.NOWHERE) {
        onRack[plan.inputRack(task, copy)] += sign;
      }
    }
  }

  boolean hasInput(int task) {
    return plan.inputRack(task, 0) != YarnPlan.NOWHERE;
  }

  /** A task with no input is at home anywhere. */
  YarnRules.Locality locality(int task, Node node) {
    YarnRules.Locality locality = hasInput(task) ? YarnRules.Locality.ANY : YarnRules.Locality.NODE;
    for (int copy = 0; copy < YarnPlan.HOSTS; copy++) {
      if (plan.inputNode(task, copy) == node.index) {
        return YarnRules.Locality.NODE;
      }
      locality = plan.inputRack(task, copy) == node.rack ? YarnRules.Locality.RACK : locality;
    }
    return locality;
  }

  /** The nearest that a waiting task's input is to a node. */
  private YarnRules.Locality locality(Node node) {
    if (onNode(node) > 0) {
      return YarnRules.Locality.NODE;
    }
    return onRack(node) > 0 ? YarnRules.Locality.RACK : YarnRules.Locality.ANY;
  }

  boolean accepts(Node node) {
    return application.plan.nodes().get(node.index)
        && (plan.rules().widest() == YarnRules.Locality.ANY
            || locality(node).distance <= plan.rules().widest().distance
            || (withInput < count && locality(node) == YarnRules.Locality.ANY));
  }

  int onNode(Node node) {
    return withInput == 0 ? 0 : onNode[node.index];
  }

  int onRack(Node node) {
    return withInput == 0 ? 0 : onRack[node.rack];
  }

  int count() {
    return count;
  }

  int withInput() {
    return withInput;
  }

  int waiting(int position) {
    return waiting[position];
  }

  boolean isMaster() {
    return group.stage() == YarnJob.MASTER;
  }
}
