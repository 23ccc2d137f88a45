package org.clustergym.internal.scenario.batch;

import java.util.Arrays;
import org.clustergym.internal.util.IntList;
import org.clustergym.scenario.Ledger;

/** A batch system at one moment of an episode: who waits, who runs where, and the clock. */
final class BatchState {
  static final long NOT_YET = -1;

  /** The shortest run that a slowdown is taken over. */
  static final double BOUND_MICROS = 10e6;

  final int processors;

  private final Ledger ledger;

  final Users users = new Users();
  final IntList waiting = new IntList(64);

  /** In order of start plus estimate. */
  final IntList running = new IntList(64);

  Jobs jobs = new Jobs(0);
  int first;
  int end;
  long nowMicros;
  int freeProcessors;

  long waitingProcessors;

  private int arrived;
  private int started;
  private long[] starts = {};

  BatchState(int processors, Ledger ledger) {
    this.processors = processors;
    this.ledger = ledger;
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
    ledger.expect(end - first);
  }

  long nextArrivalMicros() {
    return arrived < end ? jobs.submit[arrived] : Long.MAX_VALUE;
  }

  void arrive() {
    waiting.insert(waiting.size(), arrived);
    waitingProcessors += jobs.processors[arrived];
    ledger.arrived(jobs.processors[arrived], jobs.user[arrived]);
    users.submit(jobs.user[arrived++]);
  }

  void advanceTo(long micros) {
    nowMicros = Math.max(nowMicros, micros);
    ledger.advanceTo(sinceStart(nowMicros));
  }

  /** A moment of the log, on the episode's clock. */
  long sinceStart(long micros) {
    return micros - jobs.submit[first];
  }

  void start(int job) {
    waiting.remove(waiting.search(job));
    waitingProcessors -= jobs.processors[job];
    starts[job - first] = nowMicros;
    started++;
    freeProcessors -= jobs.processors[job];
    insertByDue(running, job);
    users.start(jobs, job, nowMicros);
    ledger.started(job - first, jobs.processors[job]);
    ledger.addToScore(slowdown(job, nowMicros - jobs.submit[job]));
  }

  void end(int job) {
    removeByDue(running, job);
    freeProcessors += jobs.processors[job];
    users.end(jobs, job, nowMicros);
    ledger.ended(job - first);
  }

  /** Adds a job that has started to a list that is in order of expected end. */
  void insertByDue(IntList list, int job) {
    list.insert(firstDueFrom(list, dueMicros(job) + 1), job);
  }

  void removeByDue(IntList list, int job) {
    int position = firstDueFrom(list, dueMicros(job));
    while (list.get(position) != job) {
      position++;
    }
    list.remove(position);
  }

  /** A binary search that halves with no branch, since no comparison could be predicted. */
  private int firstDueFrom(IntList list, long micros) {
    int low = 0;
    for (int size = list.size(); size > 0; size >>= 1) {
      int earlier = (int) ((dueMicros(list.get(low + (size >> 1))) - micros) >> 63);
      low += (size - (size >> 1)) & earlier;
    }
    return low;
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

  boolean allStarted() {
    return started == end - first;
  }
}
