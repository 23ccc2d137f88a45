package org.clustergym.internal.trace;

/** Columns of {@link Table#TASKS}. The time is that of its submission. */
public final class CustomTask {
  public static final int MAX_RESOURCES = 8;
  public static final int MAX_ATTRIBUTES = 8;

  public static final int DURATION = 1;

  /** Any whole number; the highest goes first. */
  public static final int PRIORITY = 2;

  /** The digest of its job's name. */
  public static final int JOB = 3;

  /** The first of its requests, in the cluster's amounts. */
  public static final int REQUESTS = 4;

  public static final int WIDTH = REQUESTS + MAX_RESOURCES;

  private CustomTask() {}
}
