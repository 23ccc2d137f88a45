package org.clustergym.internal.scenario.batch;

import java.util.Arrays;
import org.clustergym.env.Step;
import org.clustergym.internal.sim.JobLog;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.util.Search;
import org.jspecify.annotations.Nullable;

/** A batch system at one moment of an episode: who waits, who runs where, and the clock. */
final class BatchState {
  static final long NOT_YET = -1;

  /** The shortest run that a slowdown is taken over. */
  private static final double BOUND_MICROS = 10e6;

  final int processors;

  /** Null where the processors are all alike, and any may go to any job. */
  final @Nullable Nodes nodes;

  final Users users = new Users();
  final JobList waiting = new JobList();

  /** In order of start plus estimate. */
  final JobList running = new JobList();

  Jobs jobs = new Jobs(0);
  int first;
  int end;
  long nowMicros;
  int freeProcessors;

  /** By node and resource; empty without nodes. */
  long[][] free = {};

  /** How many jobs have ended, and so how often the room has grown. */
  int releases;

  long waitingProcessors;
  double slowdowns;
  @Nullable JobLog log;

  private int arrived;
  private int started;
  private long[] starts = {};
  private int[][] placed = {};

  BatchState(int processors, @Nullable Nodes nodes) {
    this.processors = processors;
    this.nodes = nodes;
  }

  void load(Jobs newJobs, int newFirst, int count) {
    jobs = newJobs;
    first = newFirst;
    end = first + count;
    starts = starts.length == count ? starts : new long[count];
    placed = nodes == null ? placed : new int[count][];
  }

  void reset(boolean tracksUse) {
    Arrays.fill(starts, NOT_YET);
    users.reset(jobs.users, tracksUse);
    waiting.clear();
    running.clear();
    nowMicros = jobs.submit[first];
    freeProcessors = processors;
    free = nodes == null ? free : nodes.empty();
    arrived = first;
    started = 0;
    releases = 0;
    waitingProcessors = 0;
    slowdowns = 0;
    if (log != null) {
      log.clear();
    }
  }

  long nextArrivalMicros() {
    return arrived < end ? jobs.submit[arrived] : Long.MAX_VALUE;
  }

  void arrive() {
    waiting.insert(waiting.size(), arrived);
    waitingProcessors += jobs.processors[arrived];
    users.submit(jobs.user[arrived++]);
  }

  void advanceTo(long micros) {
    if (log != null && micros > nowMicros) {
      log.pass(
          Table.seconds(micros - nowMicros),
          (double) waitingProcessors / processors,
          1 - (double) freeProcessors / processors);
    }
    nowMicros = Math.max(nowMicros, micros);
  }

  /** Starts a waiting job. {@code on} begins with its nodes, if there are any. */
  void start(int job, int[] on) {
    waiting.remove(Search.first(waiting.size(), i -> waiting.get(i) >= job));
    waitingProcessors -= jobs.processors[job];
    starts[job - first] = nowMicros;
    started++;
    freeProcessors -= jobs.processors[job];
    if (nodes != null) {
      placed[job - first] = Arrays.copyOf(on, jobs.shapeOf(job).shares().length);
      Nodes.add(jobs.shapeOf(job), on, -1, free);
    }
    long due = dueMicros(job);
    running.insert(Search.first(running.size(), i -> dueMicros(running.get(i)) > due), job);
    users.start(jobs, job, nowMicros);
    slowdowns += slowdown(job, nowMicros - jobs.submit[job]);
    if (log != null) {
      log.started.add(told(job));
    }
  }

  void end(int job) {
    long due = dueMicros(job);
    int position = Search.first(running.size(), i -> dueMicros(running.get(i)) >= due);
    while (running.get(position) != job) {
      position++;
    }
    running.remove(position);
    freeProcessors += jobs.processors[job];
    release(job, free);
    releases++;
    users.end(jobs, job, nowMicros);
    if (log != null) {
      log.ended.add(told(job));
    }
  }

  /** Gives a running job's shares back to some room. */
  void release(int job, long[][] room) {
    if (nodes != null) {
      Nodes.add(jobs.shapeOf(job), placed[job - first], 1, room);
    }
  }

  private Step.Task told(int job) {
    return new Step.Task(
        job - first,
        job - first,
        jobs.user[job],
        Table.seconds(waitMicros(job)),
        (double) jobs.processors[job] / processors,
        false);
  }

  double slowdown(int job, long waitMicros) {
    return Math.max(
        1, (double) (waitMicros + jobs.run[job]) / Math.max(BOUND_MICROS, (double) jobs.run[job]));
  }

  long startMicros(int job) {
    return starts[job - first];
  }

  /** When a job that has started reaches its estimate, which may be past. */
  long dueMicros(int job) {
    return starts[job - first] + jobs.estimate[job];
  }

  /** So far, of a job that has arrived. */
  long waitMicros(int job) {
    return (startMicros(job) == NOT_YET ? nowMicros : startMicros(job)) - jobs.submit[job];
  }

  int arrivedEnd() {
    return arrived;
  }

  int started() {
    return started;
  }

  boolean allStarted() {
    return started == end - first;
  }
}
