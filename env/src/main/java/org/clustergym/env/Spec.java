package org.clustergym.env;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.clustergym.InputException;
import org.clustergym.internal.util.Names;
import org.clustergym.scenario.ColumnTable;
import org.clustergym.scenario.StateCopy;

/**
 * The shapes and bounds of an environment's observations and actions.
 *
 * @param resources names, in the order in which amounts are indexed
 * @param choices the name of the part whose rows the actions choose among
 * @param rows the rows of that part: all machines of a slice, the candidates of a cell, or in the
 *     batch and DAG scenarios the work on offer
 * @param actions one per row; one more if {@code defers}; then, with {@code actions.devices}, one
 *     for each device of each row
 * @param defers whether the action {@code rows} leaves the task waiting
 * @param devices the most GPUs that a machine has; 0 in a scenario without
 * @param parts the parts of {@link Observation#values()}, in order
 * @param hidden the parts that {@code observation.parts} leaves out, which are all zeros
 */
public record Spec(
    List<String> resources,
    String choices,
    @JsonProperty("machines") int rows,
    int actions,
    boolean defers,
    int devices,
    List<Part> parts,
    List<String> hidden)
    implements StateCopy.Fixed {
  /** In place of a device: leaves the choice to the scenario's rule. */
  public static final int ANY_DEVICE = -1;

  /**
   * A column of an observation part, with the bounds of its values.
   *
   * @param unit empty for a count or a bare number
   * @param meaning a sentence
   */
  public record Column(String name, float low, float high, String unit, String meaning) {
    static Column of(org.clustergym.scenario.Column column) {
      var declared = column.declared();
      return new Column(
          declared.name(), declared.low(), declared.high(), declared.unit(), declared.meaning());
    }
  }

  /**
   * A named part of the observation, stored row by row from {@code offset}.
   *
   * @param shape the number of columns, after the number of rows if the part is a table
   */
  public record Part(String name, int offset, List<Integer> shape, List<Column> columns) {
    static Part of(ColumnTable table) {
      return new Part(
          table.name(),
          table.start(0),
          table.shape(),
          table.columns().stream().map(Column::of).toList());
    }

    /** How many values it takes up: its rows times its columns. */
    public int size() {
      return shape.size() == 1 ? shape.get(0) : Math.multiplyExact(shape.get(0), shape.get(1));
    }

    /** In the order in which a row holds them. */
    public List<String> columnNames() {
      return columns.stream().map(Column::name).toList();
    }

    /** The position of the named column within a row. */
    public int column(String name) {
      if (!columnNames().contains(name)) {
        throw Names.unknown("column", name, columnNames());
      }
      return columnNames().indexOf(name);
    }
  }

  /** Where one column's values lie: look it up once, and read it at each step. */
  public record Field(int offset, int stride) {
    /**
     * The column's present value in a row, from 0. The row is not checked against the part's shape.
     */
    public float of(Observation seen, int row) {
      return seen.values()[offset + row * stride];
    }

    /** For a field from {@link Spec#amounts}. */
    public float of(Observation seen, int row, int resource) {
      return seen.values()[offset + row * stride + resource];
    }
  }

  /**
   * How many machines the actions choose among.
   *
   * @throws InputException if the rows are something else, such as jobs
   */
  public int machines() {
    if (!choices.equals("machines")) {
      throw new InputException(
          "this scenario's actions choose among %s, not machines. Call Spec.rows()"
              .formatted(choices));
    }
    return rows;
  }

  /**
   * Looks a column up by name, which is too slow for each step.
   *
   * @throws InputException if there is no such part or column
   */
  public Field field(String part, String column) {
    Part found = part(part);
    return new Field(found.offset() + found.column(column), found.columns().size());
  }

  /** The columns of one kind for each resource, such as "allocated". */
  public Field amounts(String part, String kind) {
    return field(part, kind + "_" + resources.get(0));
  }

  /** Whether there are actions that name a device. */
  public boolean namesDevices() {
    return actions > firstDeviceAction();
  }

  int firstDeviceAction() {
    return rows + (defers ? 1 : 0);
  }

  /** The action that puts a task of one GPU, or a share, on this device. */
  public int action(int machine, int device) {
    if (devices > 0 && !namesDevices()) {
      throw new InputException("no action names a device here. Set actions.devices=true");
    }
    if (machine < 0 || machine >= rows || device < 0 || device >= devices) {
      throw new InputException(
          "there is no device %d on machine %d: this scenario has %d machines of up to %d devices"
              .formatted(device, machine, rows, devices));
    }
    return firstDeviceAction() + machine * devices + device;
  }

  /** The row that an action chooses; {@link #rows} for the one that defers. */
  public int machineOf(int action) {
    return action < firstDeviceAction() ? action : (action - firstDeviceAction()) / devices;
  }

  /** The device that an action names; -1 if none. */
  public int deviceOf(int action) {
    return action < firstDeviceAction() ? ANY_DEVICE : (action - firstDeviceAction()) % devices;
  }

  /** True also for a part that is {@link #hidden}. */
  public boolean hasPart(String name) {
    return parts.stream().anyMatch(part -> part.name().equals(name));
  }

  /**
   * Looks a part up by name.
   *
   * @throws InputException if there is none. The message lists those that there are
   */
  public Part part(String name) {
    return parts.stream()
        .filter(part -> part.name().equals(name))
        .findFirst()
        .orElseThrow(
            () -> Names.unknown("observation part", name, parts.stream().map(Part::name).toList()));
  }

  /** Refuses a policy that would choose badly from the zeros of a part that is left out. */
  public void requireShown(String part, String policy) {
    if (hidden.contains(part)) {
      throw new InputException(
          "%s needs the observation's part '%s', which observation.parts leaves out. Add it there"
              .formatted(policy, part));
    }
  }

  /** The length of {@link Observation#values()}. */
  public int size() {
    return parts.stream().mapToInt(Part::size).sum();
  }
}
