package org.clustergym.internal.trace;

/**
 * Columns of {@link Table#SLURM_JOBS}, which has a row for each of {@link Table#TASKS}. A row of
 * {@link Table#PENDING_JOBS} is a {@link TaskDetail} followed by these. Names are symbols.
 */
public final class SlurmJob {
  public static final int ACCOUNT = 1;
  public static final int QOS = 2;
  public static final int RESERVATION = 3;

  /** 1 if it was running when the log was exported, or else 0. */
  public static final int RUNNING = 4;

  /**
   * What it takes of each node, as text. Where its largest share and its detail imply the others,
   * this is blank, or for a pending job only that share.
   */
  public static final int SHARES = 5;

  /** The id of its array; blank if it is in none. */
  public static final int ARRAY = 6;

  /** How many tasks of its array may run at once; blank if the log shows no such limit. */
  public static final int ARRAY_LIMIT = 7;

  /** How long before its arrival it was submitted, as it waited for another job or was held. */
  public static final int HELD = 8;

  /** The fewest nodes that it asked for, if its CPUs may be on any number of them; else blank. */
  public static final int LEAST_NODES = 9;

  /** Of a running job, Slurm's list of its nodes; blank if the export does not say. */
  public static final int NODE_LIST = 10;

  public static final int WIDTH = 11;

  private SlurmJob() {}
}
