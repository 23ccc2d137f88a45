package org.clustergym.internal.trace;

import java.util.Arrays;
import java.util.Locale;
import org.clustergym.internal.io.CsvRow;

/**
 * The tables that every format is read into. A row is a {@code long[]} that starts with a time in
 * microseconds; amounts are millionths of the trace's unit. Stores depend on these ids and layouts.
 */
public enum Table {
  MACHINE_EVENTS(1, MachineEvent.WIDTH),
  JOB_EVENTS(2, JobEvent.WIDTH),
  TASK_EVENTS(3, TaskEvent.WIDTH),
  MACHINE_ATTRIBUTES(4, MachineAttribute.WIDTH),
  TASK_CONSTRAINTS(5, TaskConstraint.WIDTH),
  TASK_USAGE(6, TaskUsage.WIDTH),
  GPU_NODES(7, GpuNode.WIDTH),
  GPU_PODS(8, GpuPod.WIDTH),
  TASKS(9, CustomTask.WIDTH),
  TASK_DETAILS(10, TaskDetail.WIDTH),
  /** The jobs of an SWF log that have no run time. */
  UNRUN_JOBS(11, TaskDetail.WIDTH),
  SLURM_JOBS(12, SlurmJob.WIDTH),
  /** The jobs of a Slurm log that were still waiting when it was exported. */
  PENDING_JOBS(13, TaskDetail.WIDTH + SlurmJob.WIDTH),
  /** For each of {@link #TASKS}, its time and the bits of each attribute as a double. */
  TASK_ATTRIBUTES(14, 1 + CustomTask.MAX_ATTRIBUTES);

  public static final int TIME = 0;

  /** A field that the trace left empty. */
  public static final long BLANK = CsvRow.BLANK;

  /** The time of an event after the trace's end, and the end of work that never ends. */
  public static final long NEVER = Long.MAX_VALUE;

  public static final long MICROS_PER_SECOND = 1_000_000;

  /** About three years. A later time is a wrong unit, or a date. */
  public static final long MAX_SECONDS = 100_000_000;

  /** Amounts per unit of the trace. */
  public static final long UNIT = 1_000_000;

  private final int id;
  private final int width;

  Table(int id, int width) {
    this.id = id;
    this.width = width;
  }

  public static double seconds(long micros) {
    return (double) micros / MICROS_PER_SECOND;
  }

  public int id() {
    return id;
  }

  public int width() {
    return width;
  }

  /** Whether its rows only add columns to others, or are counted as skipped. */
  public boolean isDetail() {
    return this == TASK_DETAILS
        || this == UNRUN_JOBS
        || this == SLURM_JOBS
        || this == TASK_ATTRIBUTES;
  }

  public String key() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** A new row with every field blank. */
  public long[] blankRow() {
    long[] row = new long[width];
    Arrays.fill(row, BLANK);
    return row;
  }

  /** The columns by which a store orders the rows. */
  public int[] sortColumns() {
    return switch (this) {
      case MACHINE_EVENTS -> new int[] {MachineEvent.MACHINE, TIME};
      case JOB_EVENTS -> new int[] {JobEvent.JOB, TIME};
      case TASK_EVENTS -> new int[] {TaskEvent.JOB, TaskEvent.INDEX, TIME};
      case MACHINE_ATTRIBUTES -> new int[] {MachineAttribute.MACHINE, TIME, MachineAttribute.NAME};
      case TASK_CONSTRAINTS -> new int[] {TaskConstraint.JOB, TaskConstraint.INDEX, TIME};
      case GPU_NODES, GPU_PODS -> new int[] {GpuPod.LIST};
      case TASKS, TASK_DETAILS, UNRUN_JOBS, SLURM_JOBS, PENDING_JOBS, TASK_ATTRIBUTES ->
          new int[] {TIME};
      case TASK_USAGE -> new int[] {TaskUsage.JOB, TaskUsage.INDEX, TIME};
    };
  }
}
