package org.clustergym.internal.placement.features;

import org.clustergym.env.Spec;

/**
 * For those who read the columns that every placing scenario has. The first six are amounts, with a
 * value for each resource.
 *
 * @param queued a waiting task's request; in the last row, that of the whole queue per machine
 */
public record CommonFields(
    Spec.Field request,
    Spec.Field queued,
    Spec.Field capacity,
    Spec.Field allocated,
    Spec.Field recent,
    Spec.Field load,
    Spec.Field priority,
    Spec.Field queuedCount,
    Spec.Field time,
    int wholeQueueRow) {
  public static CommonFields of(Spec spec) {
    return new CommonFields(
        spec.amounts("task", "request"),
        spec.amounts("queue", "request"),
        spec.amounts("machines", "capacity"),
        spec.amounts("machines", "allocated"),
        spec.amounts("machines", "recent"),
        spec.amounts("cluster", "load"),
        spec.field("task", "priority"),
        spec.field("queue", "count"),
        spec.field("cluster", "time"),
        spec.part("queue").shape().get(0) - 1);
  }
}
