package org.clustergym.internal.core;

import java.util.ArrayList;
import java.util.List;

/** Gathers what a step tells a reward. */
public final class StepLog {
  public record Task(
      int id, long job, int user, double waitSeconds, double size, boolean restarted) {}

  public final List<Task> started = new ArrayList<>();
  public final List<Task> ended = new ArrayList<>();
  public double waitingShareSeconds;
  public double busyShareSeconds;
  public double nowSeconds;
  public double energyKwh;

  public void clear() {
    started.clear();
    ended.clear();
    waitingShareSeconds = 0;
    busyShareSeconds = 0;
  }
}
