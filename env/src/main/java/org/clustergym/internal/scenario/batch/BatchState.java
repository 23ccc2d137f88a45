package org.clustergym.internal.scenario.batch;

import java.util.Arrays;
import org.clustergym.env.Step;
import org.clustergym.internal.core.JobLog;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.util.Search;
import org.jspecify.annotations.Nullable;

/** A batch system at one moment of an episode: who waits, who runs where, and the clock. */
final class BatchState {
  static final long NOT_YET = -1;

  /** The shortest run that a slowdown is taken over. */
  private static final double BOUND_MICROS = 10e6;

  final int processors;

  /** Its nodes, or its processors where those are pooled. */
  final int machines;

  final Users users = new Users();
  final JobList waiting = new JobList();

  /** In order of start plus estimate. */
  final JobList running = new JobList();

  Jobs jobs = new Jobs(0);
  int first;
  int end;
  long nowMicros;
  int freeProcessors;

  long waitingProcessors;
  double slowdowns;
  @Nullable JobLog log;

  private int arrived;
  private int started;
  private long[] starts = {};

  BatchState(int processors, int machines) {
    this.processors = processors;
    this.machines = machines;
  }

  void load(Jobs newJobs, int newFirst, int count) {
    jobs = newJobs;
    first = newFirst;
    end = first + count;
    starts = starts.length == count ? starts : new long[count];
  }

  void reset(boolean tracksUse) {
    Arrays.fill(starts, NOT_YET);
    users.reset(jobs.users, tracksUse);
    waiting.clear();
    running.clear();
    nowMicros = jobs.submit[first];
    freeProcessors = processors;
    arrived = first;
    started = 0;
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

  void start(int job) {
    waiting.remove(Search.first(waiting.size(), i -> waiting.get(i) >= job));
    waitingProcessors -= jobs.processors[job];
    starts[job - first] = nowMicros;
    started++;
    freeProcessors -= jobs.processors[job];
    insertByDue(running, job);
    users.start(jobs, job, nowMicros);
    slowdowns += slowdown(job, nowMicros - jobs.submit[job]);
    if (log != null) {
      log.started.add(told(job));
    }
  }

  void end(int job) {
    removeByDue(running, job);
    freeProcessors += jobs.processors[job];
    users.end(jobs, job, nowMicros);
    if (log != null) {
      log.ended.add(told(job));
    }
  }

  /** Adds a job that has started to a list that is in order of expected end. */
  void insertByDue(JobList list, int job) {
    long due = dueMicros(job);
    list.insert(Search.first(list.size(), i -> dueMicros(list.get(i)) > due), job);
  }

  void removeByDue(JobList list, int job) {
    long due = dueMicros(job);
    int position = Search.first(list.size(), i -> dueMicros(list.get(i)) >= due);
    while (list.get(position) != job) {
      position++;
    }
    list.remove(position);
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
