package org.clustergym.internal.scenario.yarn;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.clustergym.internal.util.LongRows;
import org.clustergym.scenario.StateCopy;
import org.jspecify.annotations.Nullable;

/** A YARN episode's nodes, applications and faults. Each container is a task of the workload. */
final class YarnPlan implements StateCopy.Fixed {
  /** The most places of one container's input that count. */
  public static final int HOSTS = 3;

  /** A column of {@link #hosts} that names nothing. */
  public static final int NOWHERE = -1;

  /** Containers of one stage and size: a run of task numbers. */
  public record Group(int stage, int firstTask, int tasks) {}

  /**
   * An application.
   *
   * @param queue its position among the leaf queues
   * @param nodes a bit for each that its label allows
   * @param groups its master, then the others in order of stage
   */
  @SuppressWarnings("ArrayRecordComponent") // Nothing changes or compares it.
  public record Application(
      String user, int queue, long[] nodes, long submitMicros, List<Group> groups)
      implements StateCopy.Fixed {}

  private final YarnRules rules;
  private final int[] rackOf;
  private final int racks;
  final List<Application> applications = new ArrayList<>();
  final LongRows hosts = new LongRows(2 * HOSTS);
  @Nullable Supplier<Fault.Series> faults;

  YarnPlan(YarnRules rules, int[] rackOf) {
    this.rules = rules;
    this.rackOf = rackOf;
    racks = Arrays.stream(rackOf).max().orElseThrow() + 1;
  }

  public YarnRules rules() {
    return rules;
  }

  public int racks() {
    return racks;
  }

  public int rackOf(int node) {
    return rackOf[node];
  }

  /** In order of submission. */
  public List<Application> applications() {
    return applications;
  }

  /** A new series, at its first fault. */
  public Fault.Series faults() {
    return requireNonNull(faults).get();
  }

  /** One of the different nodes that hold a task's input, or {@link #NOWHERE}. */
  public int inputNode(int task, int copy) {
    return (int) hosts.get(task, copy);
  }

  /** One of the different racks that do. The first is {@link #NOWHERE} only with no input. */
  public int inputRack(int task, int copy) {
    return (int) hosts.get(task, HOSTS + copy);
  }

  boolean readsNode(int task, int node) {
    return lists(task, 0, node);
  }

  boolean readsRack(int task, int rack) {
    return lists(task, HOSTS, rack);
  }

  /** A product, since a branch for each copy would often be mispredicted. */
  private boolean lists(int task, int column, int place) {
    long product = 1;
    for (int copy = 0; copy < HOSTS; copy++) {
      product *= hosts.get(task, column + copy) - place;
    }
    return product == 0;
  }
}
