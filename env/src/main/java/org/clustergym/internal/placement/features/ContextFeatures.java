package org.clustergym.internal.placement.features;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.clustergym.env.Features;
import org.clustergym.env.InputSet;
import org.clustergym.env.Observation;
import org.clustergym.env.Spec;
import org.clustergym.scenario.Column;

/**
 * Inputs for a scenario that adds its own columns: a row for each legal machine, and one for
 * deferring if that is allowed.
 */
public final class ContextFeatures extends Features {

  private final int resources;
  private final int machines;
  private final boolean defers;
  private final CommonFields fields;
  private final Spec.Field[] own;
  private final Spec.Field[] extras;
  private final Column[] inRequest;
  private final Column[] inLoad;
  private final Column[] inOwn;
  private final Column[] inLeast;
  private final Column[] inMost;
  private final Column[] inShareLeft;
  private final Column[] inExtra;
  private final Column[] inOverLeast;
  private final Column inQueueLength;
  private final Column inLegalShare;
  private final Column inDefers;

  private final float[] least;
  private final float[] most;

  /**
   * Over the columns that a scenario adds to the machines, less some, and over its own part of one
   * row.
   */
  public static InputSet over(String part, List<String> unused) {
    return new InputSet(
        "context",
        List.of("queue", "cluster", part),
        spec ->
            Stream.concat(
                    QueueFeatures.addedColumns(spec).stream()
                        .filter(name -> !unused.contains(name)),
                    spec.part(part).columnNames().stream().map(name -> part + "." + name))
                .toList(),
        ContextFeatures::new);
  }

  /** A column is one of the machines', or is written "part.column". */
  private ContextFeatures(Spec spec, List<String> columns) {
    super(spec.rows() + 1);
    List<String> ofPart = columns.stream().filter(name -> name.contains(".")).toList();
    List<String> ofMachine = columns.stream().filter(name -> !name.contains(".")).toList();
    resources = spec.resources().size();
    machines = spec.rows();
    defers = spec.defers();
    fields = CommonFields.of(spec);
    own =
        ofPart.stream()
            .map(
                name ->
                    spec.field(
                        StringUtils.substringBefore(name, '.'),
                        StringUtils.substringAfter(name, '.')))
            .toArray(Spec.Field[]::new);
    extras =
        ofMachine.stream().map(name -> spec.field("machines", name)).toArray(Spec.Field[]::new);
    inDefers = column("defers", "Marks the row that defers.");
    inRequest = new Column[resources];
    inLoad = new Column[resources];
    inShareLeft = new Column[resources];
    for (int resource = 0; resource < resources; resource++) {
      String name = spec.resources().get(resource);
      inRequest[resource] = shared("request_" + name, "What the task asks for.");
      inLoad[resource] = shared("load_" + name, "The share of the cluster that is allocated.");
      inShareLeft[resource] =
          column("share_left_" + name, "The share of the machine that would be left.");
    }
    inQueueLength = shared("queue_length", "The waiting tasks per machine, compressed.");
    inLegalShare =
        shared("legal_share", "The share of the machines that the task may take, compressed.");
    inOwn =
        ofPart.stream()
            .map(name -> shared(name, "That column, compressed."))
            .toArray(Column[]::new);
    inLeast = new Column[extras.length];
    inMost = new Column[extras.length];
    inExtra = new Column[extras.length];
    inOverLeast = new Column[extras.length];
    for (int extra = 0; extra < extras.length; extra++) {
      String name = ofMachine.get(extra);
      inLeast[extra] =
          shared("least_" + name, "The least of that column among the legal machines.");
      inMost[extra] = shared("most_" + name, "The most of that column among them.");
      inExtra[extra] = column(name, "The machine's column of that name, compressed.");
      inOverLeast[extra] = column(name + "_over_least", "How far it is above the least.");
    }
    least = new float[extras.length];
    most = new float[extras.length];
  }

  @Override
  protected void write(Observation observation) {

    Arrays.fill(least, Float.MAX_VALUE);
    Arrays.fill(most, 0);
    int count = 0;
    for (int machine = observation.nextLegal(0);
        machine != Observation.NONE;
        machine = observation.nextLegal(machine + 1)) {
      count = add(machine) + 1;
      for (int extra = 0; extra < extras.length; extra++) {
        float value = extras[extra].of(observation, machine);
        least[extra] = value < least[extra] ? value : least[extra];
        most[extra] = value > most[extra] ? value : most[extra];
      }
    }
    for (int row = 0; row < count; row++) {
      readMachine(observation, action(row), row);
    }
    readShared(observation, count);
    if (defers) {
      inDefers.set(addZeros(machines), 2);
    }
  }

  private void readMachine(Observation seen, int machine, int row) {
    inDefers.set(row, 0);
    for (int resource = 0; resource < resources; resource++) {
      float capacity = fields.capacity().of(seen, machine, resource);
      inShareLeft[resource].set(
          row,
          2
                  * (capacity
                      - fields.allocated().of(seen, machine, resource)
                      - fields.request().of(seen, 0, resource))
                  / (capacity + 1e-9f)
              - 0.5f);
    }
    for (int extra = 0; extra < extras.length; extra++) {
      float value = extras[extra].of(seen, machine);
      inExtra[extra].set(row, 2 * value / (value + 0.25f));
      inOverLeast[extra].set(row, 2 * squash(value - least[extra]));
    }
  }

  private void readShared(Observation seen, int legal) {
    for (int resource = 0; resource < resources; resource++) {
      inRequest[resource].set(0, 3 * fields.request().of(seen, 0, resource) - 0.7f);
      inLoad[resource].set(0, 3 * (fields.load().of(seen, 0, resource) - 0.7f));
    }
    inQueueLength.set(0, squash(fields.queuedCount().of(seen, fields.wholeQueueRow())) - 0.5f);
    inLegalShare.set(0, 2 * squash((float) legal / machines) - 0.7f);
    for (int i = 0; i < own.length; i++) {
      inOwn[i].set(0, squash(own[i].of(seen, 0)) - 0.5f);
    }
    for (int extra = 0; extra < extras.length; extra++) {
      inLeast[extra].set(0, squash(least[extra]) - 0.5f);
      inMost[extra].set(0, 2 * most[extra] / (most[extra] + 0.25f) - 1);
    }
  }

  /** Tells small values apart, and keeps large ones below 4. */
  private static float squash(float value) {
    float root = (float) Math.sqrt(value);
    return 4 * root / (root + 3);
  }

  @Override
  public boolean defers() {
    return defers;
  }
}
