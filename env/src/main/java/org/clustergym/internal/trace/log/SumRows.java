package org.clustergym.internal.trace.log;

import org.clustergym.internal.io.CsvRow;
import org.clustergym.internal.io.NumberStyle;
import org.clustergym.internal.io.Times;

/** Tells a job named Total from a row that sums every column, the submit times too. */
public final class SumRows {
  private long jobs;
  private double submitMicros;
  private double durationMicros;

  public void add(long submit, long duration) {
    jobs++;
    submitMicros += (double) submit;
    durationMicros += (double) duration;
  }

  public boolean isSum(CsvRow row) {
    return row.isNamedTotal()
        && jobs > 1
        && holds(row, "submit", submitMicros)
        && holds(row, "duration", durationMicros);
  }

  private static boolean holds(CsvRow row, String name, double sumMicros) {
    int column = row.column(name);
    return (name.equals("duration") || NumberStyle.isNumber(row.peek(column)))
        && Math.abs((double) row.value(column, Times::duration) - sumMicros) <= 1e-6 * sumMicros;
  }
}
