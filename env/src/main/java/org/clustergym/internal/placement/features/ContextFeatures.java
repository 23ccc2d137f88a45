package org.clustergym.internal.placement.features;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.clustergym.env.Observation;
import org.clustergym.env.Spec;
import org.clustergym.scenario.Features;
import org.clustergym.scenario.InputSet;

/**
 * Inputs for a scenario that adds its own columns: a row for each legal machine, and one for
 * deferring if that is allowed.
 */
public final class ContextFeatures implements Features {

  private final int resources;
  private final int machines;
  private final boolean defers;
  private final CommonFields fields;
  private final Spec.Field[] own;
  private final Spec.Field[] extras;
  private final List<String> sharedNames;
  private final List<String> rowNames;
  private final int width;
  private final float[] shared;
  private final float[] rows;
  private final int[] actions;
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
    List<String> ofPart = columns.stream().filter(name -> name.contains(".")).toList();
    List<String> ofMachine = columns.stream().filter(name -> !name.contains(".")).toList();
    resources = spec.resources().size();
    machines = spec.machines();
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
    sharedNames =
        Stream.of(
                InputSet.perResource(spec, "request", "load").stream(),
                Stream.of("queue_length", "legal_share"),
                ofPart.stream(),
                ofMachine.stream().flatMap(name -> Stream.of("least_" + name, "most_" + name)))
            .flatMap(names -> names)
            .toList();
    rowNames =
        Stream.of(
                Stream.of("defers"),
                InputSet.perResource(spec, "share_left").stream(),
                ofMachine.stream().flatMap(name -> Stream.of(name, name + "_over_least")))
            .flatMap(names -> names)
            .toList();
    width = rowNames.size();
    shared = new float[sharedNames.size()];
    rows = new float[(machines + 1) * width];
    actions = new int[machines + 1];
    least = new float[extras.length];
    most = new float[extras.length];
  }

  @Override
  public List<String> sharedNames() {
    return sharedNames;
  }

  @Override
  public List<String> rowNames() {
    return rowNames;
  }

  @Override
  public int read(Observation observation) {

    Arrays.fill(least, Float.MAX_VALUE);
    Arrays.fill(most, 0);
    int count = 0;
    for (int machine = observation.nextLegal(0);
        machine != Observation.NONE;
        machine = observation.nextLegal(machine + 1)) {
      actions[count++] = machine;
      for (int extra = 0; extra < extras.length; extra++) {
        float value = extras[extra].of(observation, machine);
        least[extra] = value < least[extra] ? value : least[extra];
        most[extra] = value > most[extra] ? value : most[extra];
      }
    }
    for (int row = 0; row < count; row++) {
      readMachine(observation, actions[row], row * width);
    }
    readShared(observation, count);
    if (defers) {
      Arrays.fill(rows, count * width, (count + 1) * width, 0);
      rows[count * width] = 2;
      actions[count++] = machines;
    }
    return count;
  }

  /** The first input marks the row for deferring. */
  private void readMachine(Observation seen, int machine, int i) {
    rows[i++] = 0;
    for (int resource = 0; resource < resources; resource++) {
      float capacity = fields.capacity().of(seen, machine, resource);
      rows[i++] =
          2
                  * (capacity
                      - fields.allocated().of(seen, machine, resource)
                      - fields.request().of(seen, 0, resource))
                  / (capacity + 1e-9f)
              - 0.5f;
    }
    for (int extra = 0; extra < extras.length; extra++) {
      float value = extras[extra].of(seen, machine);
      rows[i++] = 2 * value / (value + 0.25f);
      rows[i++] = 2 * squash(value - least[extra]);
    }
  }

  private void readShared(Observation seen, int legal) {
    int i = 0;
    for (int resource = 0; resource < resources; resource++) {
      shared[i++] = 3 * fields.request().of(seen, 0, resource) - 0.7f;
      shared[i++] = 3 * (fields.load().of(seen, 0, resource) - 0.7f);
    }
    shared[i++] = squash(fields.queuedCount().of(seen, fields.wholeQueueRow())) - 0.5f;
    shared[i++] = 2 * squash((float) legal / machines) - 0.7f;
    for (Spec.Field field : own) {
      shared[i++] = squash(field.of(seen, 0)) - 0.5f;
    }
    for (int extra = 0; extra < extras.length; extra++) {
      shared[i++] = squash(least[extra]) - 0.5f;
      shared[i++] = 2 * most[extra] / (most[extra] + 0.25f) - 1;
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

  @Override
  public float[] shared() {
    return shared;
  }

  @Override
  public float[] rows() {
    return rows;
  }

  @Override
  public int action(int row) {
    return actions[row];
  }
}
