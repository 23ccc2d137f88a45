package org.clustergym.internal.placement.features;

import java.util.List;
import java.util.stream.Stream;
import org.clustergym.env.Expression;
import org.clustergym.env.Features;
import org.clustergym.env.InputSet;
import org.clustergym.env.Observation;
import org.clustergym.env.Scalar;
import org.clustergym.env.Spec;

/**
 * Inputs for a scenario that adds its own columns: a row for each legal machine, and one for
 * deferring if that is allowed.
 */
public final class ContextFeatures extends Features {
  private final Scalar legalShare = new Scalar();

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
    super(spec);
    deferral("defers", "Marks the row that defers.");
    for (String name : spec.resources()) {
      Expression request = observed("task", "request_" + name);
      Expression capacity = observed("machines", "capacity_" + name);
      Expression left = capacity.minus(observed("machines", "allocated_" + name)).minus(request);
      shared("request_" + name, "What the task asks for.", request.times(3).minus(0.7f));
      shared(
          "load_" + name,
          "The share of the cluster that is allocated.",
          observed("cluster", "load_" + name).minus(0.7f).times(3));
      column(
          "share_left_" + name,
          "The share of the machine that would be left.",
          left.times(2).over(capacity.plus(1e-9f)).minus(0.5f));
    }
    CommonFields fields = CommonFields.of(spec);
    shared(
        "queue_length",
        "The waiting tasks per machine, compressed.",
        squash(Expression.of(fields.queuedCount(), fields.wholeQueueRow())).minus(0.5f));
    shared(
        "legal_share",
        "The share of the machines that the task may take, compressed.",
        squash(legalShare).times(2).minus(0.7f));
    for (String name : columns) {
      String[] path = name.split("\\.", 2);
      if (path.length == 2) {
        shared(name, "That column, compressed.", squash(observed(path[0], path[1])).minus(0.5f));
      }
    }
    columns.stream().filter(name -> !name.contains(".")).forEach(this::declareExtra);
  }

  private void declareExtra(String name) {
    Expression value = observed("machines", name);
    Expression least = value.least();
    shared(
        "least_" + name,
        "The least of that column among the legal machines.",
        squash(least).minus(0.5f));
    shared("most_" + name, "The most of that column among them.", saturate(value.most()).minus(1));
    column(name, "The machine's column of that name, compressed.", saturate(value));
    column(
        name + "_over_least",
        "How far it is above the least.",
        squash(value.minus(least)).times(2));
  }

  /** Rises from 0 towards 2, and is 1 at a quarter. */
  private static Expression saturate(Expression value) {
    return value.times(2).over(value.plus(0.25f));
  }

  /** Tells small values apart, and keeps large ones below 4. */
  private static Expression squash(Expression value) {
    Expression root = value.sqrt();
    return root.times(4).over(root.plus(3));
  }

  @Override
  protected void write(Observation seen) {
    legalShare.set((float) seen.legalCount() / seen.spec().rows());
  }
}
