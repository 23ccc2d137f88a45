package org.clustergym.internal.scenario.log;

import java.util.Arrays;
import java.util.List;
import org.clustergym.internal.placement.loop.ColumnWriter;
import org.clustergym.internal.placement.loop.Simulator;
import org.clustergym.internal.placement.loop.SimulatorPlugin;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.trace.log.Attributes;
import org.clustergym.internal.trace.log.Attributes.Attribute;
import org.clustergym.scenario.Column;
import org.clustergym.scenario.ColumnTable;
import org.clustergym.scenario.Columns;
import org.clustergym.scenario.StateCopy;

/** Shows a log's attributes: each task's, each machine's, and those of what runs on a machine. */
final class AttributeColumns implements SimulatorPlugin.Holder, SimulatorPlugin.Observer {
  private static final int NONE = -1;

  private record Log(Attributes attributes, LogTasks tasks, Room room) implements StateCopy.Fixed {}

  private final Log log;
  private final Simulator simulator;
  private final int width;

  // The tasks of each machine, as a linked list.
  private final int[] first;
  private int[] next = {};

  /** By running task and attribute. A duration is kept as the second at which it runs out. */
  private double[] held = {};

  /** By machine and attribute, the largest of those. */
  private final double[] largest;

  AttributeColumns(Simulator simulator, Attributes attributes, LogTasks tasks, Room room) {
    this.simulator = simulator;
    log = new Log(attributes, tasks, room);
    width = attributes.ofTasks().size();
    first = new int[room.capacity.length];
    largest = new double[first.length * width];
  }

  @Override
  public void reset() {
    next = new int[simulator.workload().tasks()];
    held = new double[next.length * width];
    Arrays.fill(first, NONE);
  }

  private double value(int task, int attribute) {
    return log.tasks.attribute(simulator.workload().origin(task), attribute);
  }

  /** What a held value has lost by now. */
  private double runDown(int attribute) {
    return log.attributes.ofTasks().get(attribute).duration()
        ? Table.seconds(simulator.nowMicros())
        : 0;
  }

  @Override
  public void hold(int task, int machine, int sign) {
    if (sign > 0) {
      for (int attribute = 0; attribute < width; attribute++) {
        held[task * width + attribute] = value(task, attribute) + runDown(attribute);
      }
      next[task] = first[machine];
      first[machine] = task;
    }
    Arrays.fill(largest, machine * width, (machine + 1) * width, Double.NEGATIVE_INFINITY);
    for (int each = first[machine], before = NONE; each != NONE; each = next[each]) {
      if (sign > 0 || each != task) {
        for (int attribute = 0, at = machine * width; attribute < width; attribute++, at++) {
          largest[at] = Math.max(largest[at], held[each * width + attribute]);
        }
        before = each;
      } else if (before == NONE) {
        first[machine] = next[each];
      } else {
        next[before] = next[each];
      }
    }
  }

  private double shownLargest(int machine, int attribute) {
    double value = first[machine] == NONE ? 0 : largest[machine * width + attribute];
    return log.attributes.ofTasks().get(attribute).duration()
        ? Math.max(0, value - runDown(attribute))
        : value;
  }

  private static Column[] add(
      ColumnTable table, List<Attribute> attributes, String suffix, String meaning) {
    return attributes.stream()
        .map(
            each ->
                table.column(
                    "attribute." + each.name() + suffix,
                    each.duration() ? "s" : "",
                    meaning,
                    -Float.MAX_VALUE,
                    Float.MAX_VALUE))
        .toArray(Column[]::new);
  }

  @Override
  public ColumnWriter declare(Columns layout) {
    return new Writer(layout);
  }

  private final class Writer implements ColumnWriter {
    private final ColumnTable machines;
    private final Column[] ofTask;
    private final Column[] ofQueued;
    private final Column[] ofMachine;
    private final Column[] ofLargest;
    private final Column[] ofExcess;
    private final int[] following;

    Writer(Columns layout) {
      List<Attribute> ofTasks = log.attributes.ofTasks();
      machines = layout.choices();
      ofTask = add(layout.part("task"), ofTasks, "", "The task's value in the log.");
      ofQueued =
          add(layout.part("queue"), ofTasks, "", "The task's value in the log; 0 in the last row.");
      ofMachine = add(machines, log.attributes.ofMachines(), "", "The machine's value in the log.");
      ofLargest =
          add(
              machines,
              ofTasks,
              ".max",
              "The largest among its tasks, or 0 with none. Of a duration, what is left counts.");
      ofExcess = add(machines, ofTasks, ".excess", "The offered task's value, less that largest.");
      following = new int[layout.part("queue").rows() - 1];
    }

    @Override
    public void write(float[] values, boolean everything) {
      boolean done = simulator.done();
      int queued = done ? 0 : simulator.queue().following(simulator.offered(), following);
      for (int attribute = 0; attribute < width; attribute++) {
        double offered = done ? 0 : value(simulator.offered(), attribute);
        ofTask[attribute].set(0, offered);
        for (int row = 0; row < queued; row++) {
          ofQueued[attribute].set(row, value(following[row], attribute));
        }
        for (int machine = 0; machine < first.length; machine++) {
          double most = shownLargest(machine, attribute);
          ofLargest[attribute].set(machine, most);
          ofExcess[attribute].set(machine, offered - most);
        }
        machines.rewriteAll();
      }
      for (int machine = 0; everything && machine < first.length; machine++) {
        List<Double> own = log.attributes.machineValues().get(log.room.machines.origin(machine));
        for (int attribute = 0; attribute < ofMachine.length; attribute++) {
          ofMachine[attribute].set(machine, own.get(attribute));
        }
      }
    }
  }
}
