package org.clustergym.internal.scenario.batch;

import java.util.stream.Stream;
import org.clustergym.internal.trace.Table;

/**
 * What is known of each user: how their jobs that have ended in this episode ran, and their use.
 */
final class Users {
  /** Slurm's default for how soon past use is forgotten. */
  private static final double HALF_LIFE_MICROS = 7 * 86_400e6;

  static final class User {
    int ended;
    int waiting;
    double runningProcessors;
    float lastRunSeconds;
    float secondRunSeconds;
    long lastEstimate;
    int lastProcessors;

    /** A running mean of run time over estimate, in which later jobs count for more. */
    double accuracy = 1;

    private boolean seen;
    private double use;
    private double useMicros;
    private float fairShare;
    private long fairShareVersion;

    /** Processor time, less what is forgotten. */
    private double useAt(long nowMicros) {
      double kept = Halving.after(((double) nowMicros - useMicros) / HALF_LIFE_MICROS);
      return use * kept + runningProcessors * (1 - kept);
    }

    private void settle(double useNow, long nowMicros) {
      use = useNow;
      useMicros = (double) nowMicros;
    }
  }

  private User[] users = {};
  private User all = new User();
  private int[] stale = {};

  /** Rises when the clock moves or a user is first seen. Use does not change within an instant. */
  private long version;

  private long versionMicros;
  private double total;
  private int seen;
  private boolean tracksUse;

  /** Use is only followed if {@code withUse}, since that is slow. */
  void reset(int count, boolean withUse) {
    users = Stream.generate(User::new).limit(count).toArray(User[]::new);
    all = new User();
    stale = new int[count + 1];
    versionMicros = -1;
    seen = 0;
    tracksUse = withUse;
  }

  User of(int user) {
    return users[user];
  }

  void submit(int user) {
    if (!users[user].seen) {
      seen++;
      versionMicros = -1;
    }
    users[user].seen = true;
    users[user].waiting++;
  }

  void start(Jobs jobs, int job, long nowMicros) {
    users[jobs.user[job]].waiting--;
    hold(users[jobs.user[job]], jobs.processors[job], nowMicros);
  }

  void end(Jobs jobs, int job, long nowMicros) {
    User user = users[jobs.user[job]];
    hold(user, -jobs.processors[job], nowMicros);
    double accuracy =
        Math.min(1, (double) jobs.run[job] / (double) Math.max(1, jobs.estimate[job]));
    user.accuracy = user.ended == 0 ? accuracy : 0.7 * user.accuracy + 0.3 * accuracy;
    float seconds = (float) Table.seconds(jobs.run[job]);
    user.secondRunSeconds = user.ended++ == 0 ? seconds : user.lastRunSeconds;
    user.lastRunSeconds = seconds;
    user.lastEstimate = jobs.estimate[job];
    user.lastProcessors = jobs.processors[job];
  }

  private void hold(User user, int processors, long nowMicros) {
    if (tracksUse) {
      versionAt(nowMicros);
      user.settle(user.useAt(nowMicros), nowMicros);
      all.settle(total, nowMicros);
    }
    user.runningProcessors += processors;
    all.runningProcessors += processors;
  }

  /** Slurm's classic factor with equal shares: 1 for no use, and a half for exactly one's share. */
  float fairShare(int number, long nowMicros) {
    User user = users[number];
    if (tracksUse && user.fairShareVersion != versionAt(nowMicros)) {
      user.fairShareVersion = version;
      user.fairShare = shareOf(user.useAt(nowMicros));
    }
    return user.fairShare;
  }

  /** Works out the shares of some jobs' users with no branch, so that the calculations overlap. */
  void prepareShares(Jobs all, int[] jobs, int count, long nowMicros) {
    if (!tracksUse) {
      return;
    }
    long current = versionAt(nowMicros);
    int found = 0;
    for (int i = 0; i < count; i++) {
      stale[found] = all.user[jobs[i]];
      User user = users[stale[found]];
      found += Long.signum(current - user.fairShareVersion);
      user.fairShareVersion = current;
    }
    for (int i = 0; i < found; i++) {
      users[stale[i]].fairShare = shareOf(users[stale[i]].useAt(nowMicros));
    }
  }

  private long versionAt(long nowMicros) {
    if (versionMicros != nowMicros) {
      versionMicros = nowMicros;
      total = all.useAt(nowMicros);
      version++;
    }
    return version;
  }

  private float shareOf(double use) {
    return total == 0 ? 1 : (float) Halving.after(use / total * seen);
  }
}
