package org.clustergym.internal.scenario.batch;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.clustergym.internal.trace.Table;
import org.clustergym.scenario.StateCopy;

/** The waiting jobs of an episode on nodes, in queues of jobs that are alike. */
final class WaitingJobs {
  private record RequestKey(int shape, long estimate) implements StateCopy.Fixed {}

  private record QueueKey(RequestKey request, int standing, long array, long heldSince)
      implements StateCopy.Fixed {}

  private final BatchState state;
  private final Site site;
  private final Map<RequestKey, Request> requests = new HashMap<>();
  private final Map<QueueKey, JobQueue> queues = new HashMap<>();
  private final List<List<JobQueue>> byPool;

  // By job of the episode. A job's queue is kept until it ends.
  private final JobQueue[] queueOf;
  private final int[] next;
  private final int[] previous;

  WaitingJobs(BatchState state, Site site) {
    this.state = state;
    this.site = site;
    byPool =
        Stream.<List<JobQueue>>generate(ArrayList::new).limit(site.layout().pools.size()).toList();
    queueOf = new JobQueue[state.end - state.first];
    next = new int[queueOf.length];
    previous = new int[queueOf.length];
  }

  /** A queue stays in its pool's list until {@link #sweep}, even if it is empty. */
  List<JobQueue> inPool(int pool) {
    return byPool.get(pool);
  }

  JobQueue queueOf(int job) {
    return queueOf[job - state.first];
  }

  /** The next job of the same queue, or {@link JobQueue#NONE}. */
  int after(int job) {
    return next[job - state.first];
  }

  private QueueKey keyOf(int job) {
    Jobs jobs = state.jobs;
    return new QueueKey(
        new RequestKey(jobs.shape[job], jobs.estimate[job]),
        jobs.standing[job],
        jobs.array[job],
        // A job that was held may have been submitted before those that arrived earlier.
        jobs.held[job] > 0 && site.rules().priorities().bySubmission()
            ? jobs.submit[job] - jobs.held[job]
            : Table.BLANK);
  }

  JobQueue add(int job) {
    JobQueue queue = queues.computeIfAbsent(keyOf(job), key -> newQueue(key, job));
    queueOf[job - state.first] = queue;
    link(queue, queue.newest, job);
    link(queue, job, JobQueue.NONE);
    return queue;
  }

  private JobQueue newQueue(QueueKey key, int job) {
    Shape shape = state.jobs.shapeOf(job);
    Request request =
        requests.computeIfAbsent(
            key.request,
            unused -> new Request(shape, site.layout().lanes[shape.lane()], key.request.estimate));
    request.queues++;
    JobQueue queue =
        new JobQueue(
            request,
            site.rules().standings().get(key.standing),
            state.jobs.user[job],
            key.array >= 0,
            site.rules().priorities());
    byPool.get(request.lane.pool()).add(queue);
    return queue;
  }

  /** Says whether it was the last job with its request. */
  boolean remove(int job) {
    JobQueue queue = queueOf(job);
    link(queue, previous[job - state.first], after(job));
    if (queue.oldest != JobQueue.NONE) {
      return false;
    }
    QueueKey key = keyOf(job);
    queues.remove(key);
    return --queue.request.queues == 0 && requests.remove(key.request) != null;
  }

  private void link(JobQueue queue, int earlier, int later) {
    if (earlier == JobQueue.NONE) {
      queue.oldest = later;
    } else {
      next[earlier - state.first] = later;
    }
    if (later == JobQueue.NONE) {
      queue.newest = earlier;
    } else {
      previous[later - state.first] = earlier;
    }
  }

  /** Drops a pool's empty queues. */
  void sweep(int pool) {
    byPool.get(pool).removeIf(queue -> queue.oldest == JobQueue.NONE);
  }

  /** Forgets a job that has ended. */
  @SuppressWarnings("NullAway") // Nothing asks for the queue of such a job.
  void forget(int job) {
    queueOf[job - state.first] = null;
  }
}
