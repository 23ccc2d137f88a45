package org.clustergym.internal.placement;

import java.util.Arrays;
import java.util.stream.Stream;
import org.clustergym.internal.placement.loop.ColumnWriter;
import org.clustergym.internal.placement.loop.Scheduler;
import org.clustergym.internal.placement.loop.Simulator;
import org.clustergym.internal.placement.queue.TaskQueue;
import org.clustergym.internal.placement.state.Cluster;
import org.clustergym.internal.placement.state.MachineList;
import org.clustergym.internal.placement.state.Resource;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.scenario.ColumnTable;
import org.clustergym.scenario.Columns;

/**
 * The parts of the observation that every placing scenario has. Machines that did not change are
 * skipped.
 */
final class CommonColumns implements ColumnWriter {
  private static final String AMOUNT = Resource.SHOWN_IN;

  private final Simulator simulator;
  private final Workload workload;
  private final Cluster cluster;
  private final TaskQueue queue;
  private final int[] machineOfRow;
  private final boolean rowsChangeMachine;
  private final double[] perAmount;
  private final double perMachine;
  private final boolean prioritiesSoFar;

  /** The tasks in the queue's rows. */
  private final int[] following;

  private final ColumnTable taskGrid;
  private final ColumnTable queueGrid;
  private final ColumnTable machineGrid;
  private final ColumnTable clusterGrid;

  /** A row of the queue is like that of the task. */
  private record TaskColumns(int request, int priority, int waited, int recent, int count) {
    TaskColumns(ColumnTable grid) {
      this(
          grid.amounts(
              "request",
              AMOUNT,
              "What the task asks for. In the queue's last row, the whole queue's request per machine."),
          grid.share(
                  "priority",
                  "Its priority, as a share of the highest. In your own log, between the lowest and highest so far.")
              .place(),
          grid.share("waited", "Its wait so far, as a share of the horizon.").place(),
          grid.flag("recent", "1 if it arrived in this episode.").place(),
          grid.column(
                  "count",
                  "",
                  "1 for a task. In the queue's last row, the waiting tasks per machine.")
              .place());
    }
  }

  private record MachineColumns(int capacity, int allocated, int recent, int running, int up) {
    MachineColumns(ColumnTable grid) {
      this(
          grid.amounts("capacity", AMOUNT, "What the machine has, after overcommit."),
          grid.amounts("allocated", AMOUNT, "What its tasks hold."),
          grid.amounts(
              "recent", AMOUNT, "The part of that held by tasks that arrived in this episode."),
          grid.column("running", "", "How many tasks it runs.").place(),
          grid.flag("up", "1 if it is in the cluster and has not failed.").place());
    }
  }

  private record ClusterColumns(int load, int running, int time) {
    ClusterColumns(ColumnTable grid) {
      this(
          grid.amounts("load", "share", "What is allocated, over the cluster's capacity."),
          grid.column("running", "", "The running tasks per machine.").place(),
          grid.share("time", "The clock, as a share of the horizon.").place());
    }
  }

  private final TaskColumns ofTask;
  private final MachineColumns ofMachine;
  private final ClusterColumns ofCluster;

  /** The sum of each capacity column, which holds while {@link #summed} is set. */
  private final float[] capacities;

  private boolean summed;
  private float[] written = {};
  private long lowestPriority;
  private double perPriority;
  private double perMicro;
  private boolean openEnded;
  private int slotsInUse;

  CommonColumns(
      Columns layout, Simulator simulator, long[] units, int maxPriority, int[] machineOfRow) {
    this.simulator = simulator;
    this.machineOfRow = machineOfRow;
    workload = simulator.workload();
    cluster = simulator.cluster();
    queue = simulator.queue();
    rowsChangeMachine = simulator.roles().scheduler.candidates().isPresent();
    perAmount = Arrays.stream(units).mapToDouble(unit -> 1.0 / (double) unit).toArray();
    capacities = new float[units.length];
    perMachine = 1.0 / workload.machines();
    prioritiesSoFar = maxPriority == PlacementSource.PRIORITIES_SO_FAR;
    perPriority = 1.0 / Math.max(1, maxPriority);
    taskGrid = layout.row("task", ColumnTable.Use.REQUIRED);
    following = new int[layout.settings().integer("observation.queue", 1, 1024)];
    queueGrid = layout.table("queue", following.length + 1, ColumnTable.Use.OPTIONAL);
    machineGrid = layout.table("machines", machineOfRow.length, ColumnTable.Use.CHOICES);
    clusterGrid = layout.row("cluster", ColumnTable.Use.OPTIONAL);
    ofTask = Stream.of(taskGrid, queueGrid).map(TaskColumns::new).toList().get(0);
    ofMachine = new MachineColumns(machineGrid);
    ofCluster = new ClusterColumns(clusterGrid);
  }

  @Override
  public void write(float[] values, boolean everything) {
    written = values;
    MachineList changed = cluster.changed();
    if (everything || rowsChangeMachine) {
      for (int row = 0; row < machineOfRow.length; row++) {
        writeMachine(values, row, machineOfRow[row]);
      }
    } else {
      for (int i = 0; i < changed.size(); i++) {
        writeMachine(values, changed.get(i), changed.get(i));
      }
    }
    changed.clear();
    if (prioritiesSoFar && queue.size() > 0) {
      lowestPriority = queue.lowestPriority();
      perPriority = 1.0 / (double) Math.max(1, queue.highestPriority() - lowestPriority);
    }
    openEnded = workload.scaleMicros() > 0;
    perMicro = 1.0 / (double) (openEnded ? workload.scaleMicros() : workload.horizonMicros());
    writeTasks(values);
    writeQueueTotals(values, queueGrid.start(following.length));
    writeCluster(values, clusterGrid.start(0));
  }

  private void writeTasks(float[] values) {
    int slots = 0;
    if (simulator.done()) {
      taskGrid.clear(0, 1);
    } else {
      writeTask(values, taskGrid.start(0), simulator.offered());
      slots = queue.following(simulator.offered(), following);
    }
    for (int slot = 0; slot < slots; slot++) {
      writeTask(values, queueGrid.start(slot), following[slot]);
    }
    if (slots < slotsInUse) {
      queueGrid.clear(slots, slotsInUse);
    }
    slotsInUse = slots;
  }

  private void writeTask(float[] values, int at, int task) {
    for (int resource = 0; resource < perAmount.length; resource++) {
      values[at + ofTask.request + resource] =
          shown((double) workload.request(task, resource), resource);
    }
    values[at + ofTask.priority] =
        (float) ((double) (workload.priority(task) - lowestPriority) * perPriority);
    values[at + ofTask.waited] =
        time((double) (simulator.nowMicros() - workload.queuedAtMicros(task)) * perMicro);
    values[at + ofTask.recent] = workload.carriedOver(task) ? 0 : 1;
    values[at + ofTask.count] = 1;
  }

  private void writeQueueTotals(float[] values, int at) {
    for (int resource = 0; resource < perAmount.length; resource++) {
      values[at + ofTask.request + resource] =
          (float) (shown(queue.totalRequest(resource), resource) * perMachine);
    }
    double perTask = 1.0 / Math.max(1, queue.size());
    double priorities = queue.totalPriority() - (double) lowestPriority * queue.size();
    double waitedMicros =
        (double) simulator.nowMicros() * queue.size() - queue.totalQueuedAtMicros();
    values[at + ofTask.priority] =
        (float) Math.min(1, Math.max(0, priorities) * perTask * perPriority);
    values[at + ofTask.waited] = time(Math.max(0, waitedMicros) * perTask * perMicro);
    values[at + ofTask.recent] = (float) (queue.totalRecent() * perTask);
    values[at + ofTask.count] = (float) (queue.size() * perMachine);
  }

  private void writeMachine(float[] values, int row, int machine) {
    int at = machineGrid.rewrite(row);
    if (machine == Scheduler.EMPTY) {
      machineGrid.clear(row, row + 1);
      summed = false;
      return;
    }
    for (int resource = 0; resource < perAmount.length; resource++) {
      long capacity = cluster.capacity(machine, resource);
      float shown = shown((double) capacity, resource);
      summed &= values[at + ofMachine.capacity + resource] == shown;
      values[at + ofMachine.capacity + resource] = shown;
      values[at + ofMachine.allocated + resource] =
          shown((double) (capacity - cluster.free(machine, resource)), resource);
      values[at + ofMachine.recent + resource] =
          shown((double) cluster.recent(machine, resource), resource);
    }
    values[at + ofMachine.running] = cluster.running(machine);
    values[at + ofMachine.up] = 1;
  }

  /** It is above 0, so that it can be divided by. */
  float shownCapacity(int resource) {
    for (int each = 0; !summed && each < capacities.length; each++) {
      capacities[each] = 1e-9f;
      for (int row = 0; row < machineOfRow.length; row++) {
        capacities[each] += written[machineGrid.start(row) + ofMachine.capacity + each];
      }
    }
    summed = true;
    return capacities[resource];
  }

  private void writeCluster(float[] values, int at) {
    for (int resource = 0; resource < perAmount.length; resource++) {
      values[at + ofCluster.load + resource] =
          (float) cluster.totalAllocated(resource)
              / (float) Math.max(1, cluster.totalCapacity(resource));
    }
    values[at + ofCluster.running] = (float) (cluster.totalRunning() * perMachine);
    values[at + ofCluster.time] = time((double) simulator.nowMicros() * perMicro);
  }

  private float shown(double amount, int resource) {
    return (float) (amount * perAmount[resource]);
  }

  /** With no horizon to measure by, time nears 1 and never passes it. */
  private float time(double share) {
    return (float) (openEnded ? share / (1 + share) : share);
  }
}
