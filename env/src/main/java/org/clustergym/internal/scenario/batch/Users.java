package org.clustergym.internal.scenario.batch;

import java.util.stream.Stream;

/**
 * What is known of each user: how their jobs that have ended in this episode ran, and their use.
 */
final class Users {
  /** Slurm's default for how soon past use is forgotten. */
  private static final double HALF_LIFE_MICROS = 7 * 86_400e6;

  static final class User {
    int ended;
    int waiting;
    long runningProcessors;
    long lastRun;
    long secondRun;
    long lastEstimate;
    int lastProcessors;

    /** A running mean of run time over estimate, in which later jobs count for more. */
    double accuracy = 1;

    private boolean seen;
    private double use;
    private long useMicros;
    private float fairShare;
    private int fairShareUsers;
    private long fairShareMicros = -1;

    /** Processor time, less what is forgotten. */
    private double useAt(long nowMicros) {
      if (nowMicros == useMicros) {
        return use;
      }
      double kept = Halving.after((double) (nowMicros - useMicros) / HALF_LIFE_MICROS);
      return use * kept + (double) runningProcessors * (1 - kept);
    }

    private void settle(long nowMicros) {
      use = useAt(nowMicros);
      useMicros = nowMicros;
    }
  }

  private User[] users = {};
  private User all = new User();
  private int seen;
  private boolean tracksUse;

  /** Use is only followed if {@code withUse}, since that is slow. */
  void reset(int count, boolean withUse) {
    users = Stream.generate(User::new).limit(count).toArray(User[]::new);
    all = new User();
    seen = 0;
    tracksUse = withUse;
  }

  User of(int user) {
    return users[user];
  }

  void submit(int user) {
    seen += users[user].seen ? 0 : 1;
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
    user.secondRun = user.ended++ == 0 ? jobs.run[job] : user.lastRun;
    user.lastRun = jobs.run[job];
    user.lastEstimate = jobs.estimate[job];
    user.lastProcessors = jobs.processors[job];
  }

  private void hold(User user, int processors, long nowMicros) {
    if (tracksUse) {
      user.settle(nowMicros);
      all.settle(nowMicros);
    }
    user.runningProcessors += processors;
    all.runningProcessors += processors;
  }

  /** Slurm's classic factor with equal shares: 1 for no use, and a half for exactly one's share. */
  float fairShare(int number, long nowMicros) {
    User user = users[number];
    // Each of a user's rows asks at each pick, and use does not change within an instant.
    if (tracksUse && (user.fairShareMicros != nowMicros || user.fairShareUsers != seen)) {
      double total = all.useAt(nowMicros);
      user.fairShare = total == 0 ? 1 : (float) Halving.after(user.useAt(nowMicros) / total * seen);
      user.fairShareMicros = nowMicros;
      user.fairShareUsers = seen;
    }
    return user.fairShare;
  }
}
