package org.clustergym.internal.scenario.dag;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.clustergym.internal.util.SlotHeap;
import org.clustergym.scenario.StateCopy;
import org.jspecify.annotations.Nullable;

/**
 * The order of events in Decima's simulator (Mao et al., SIGCOMM 2019). Time runs until a group of
 * executors needs work, and then stands still for a round in which the policy allocates them.
 */
@SuppressWarnings("ReferenceEquality") // A job is itself.
final class Spark {
  /** A job to come. */
  record Arrival(Plan plan, long atMs) implements StateCopy.Fixed {}

  final Executors executors;

  /** All of the episode's, also those that have yet to arrive. */
  DagJob[] jobs = {};

  /** Their stages, by id. */
  final List<DagJob.Stage> stages = new ArrayList<>();

  /** The oldest job that has had a stage finish. Whoever shows the jobs puts it back. */
  int oldestReshaped;

  /** The job of the group in hand; null if it has none. */
  @Nullable DagJob groupJob;

  long round;
  int unallocated;

  /** Those of the group that have not been promised back to its own job. */
  int leaving;

  long decisions;

  private int arrived;
  private long nextArrivalMs;
  private int runnableCount;

  /** Those of the group that are free now, and take their promises when the round ends. */
  private final int[] idle;

  private int idleCount;
  private Promises promisesOfIdle = new Promises(new Promises.Pool(0));
  private Promises promises = promisesOfIdle;

  /** Whether nothing would ever happen again if this round gave no work. */
  private boolean lastChance;

  Spark(Executors executors) {
    this.executors = executors;
    idle = new int[executors.all.length];
  }

  void start(List<Arrival> arrivals, long seed) {
    executors.reset(seed);
    Promises.Pool pool = new Promises.Pool(idle.length);
    promisesOfIdle = new Promises(pool);
    jobs = new DagJob[arrivals.size()];
    stages.clear();
    for (int i = 0; i < jobs.length; i++) {
      jobs[i] = new DagJob(i, stages.size(), arrivals.get(i).plan, arrivals.get(i).atMs, pool);
      stages.addAll(Arrays.asList(jobs[i].stages));
    }
    arrived = 0;
    round = 0;
    decisions = 0;
    executors.ledger.expect(arrivals.size());
    runnableCount = 0;
    lastChance = false;
    nextArrivalMs = arrivals.get(0).atMs;
    while (nextArrivalMs == 0) {
      arrive();
    }
    openForIdle(null);
  }

  boolean done() {
    return unallocated == 0;
  }

  boolean isLastChance() {
    return lastChance;
  }

  /** A job's executors, less those of the group in hand that are not promised back to it. */
  int keptBy(DagJob job) {
    return job.tally() - (job == groupJob ? leaving : 0);
  }

  /** Promises executors to an offered stage: no more than it needs, or than are left. */
  void allocate(DagJob.Stage stage, int wanted) {
    int count = Math.min(wanted, Math.min(stage.need, unallocated));
    stage.chosenIn = round;
    stage.addNeed(-count);
    if (stage.job == groupJob) {
      leaving -= count;
    } else {
      stage.job.expected += count;
      stage.job.granted += count;
    }
    lastChance = false;
    promise(stage, count);
  }

  void allocateNothing() {
    promise(null, unallocated);
  }

  private void promise(DagJob.@Nullable Stage stage, int count) {
    decisions++;
    promises.add(stage, count);
    unallocated -= count;
    if (unallocated == 0) {
      round++;
      for (int i = 0; i < idleCount; i++) {
        take(idle[i], promises);
      }
      runToNextRound();
    }
  }

  private void take(int slot, Promises from) {
    DagJob.Stage stage = from.removeFirst();
    if (stage != null) {
      stage.addNeed(1);
      stage.job.expected -= stage.job == executors.all[slot].job ? 0 : 1;
    }
    executors.send(slot, stage);
  }

  private void runToNextRound() {
    SlotHeap events = executors.events;
    while (unallocated == 0) {
      executors.runOnUntil(nextArrivalMs);
      long atMs = events.firstTime();
      if (nextArrivalMs <= atMs) {
        if (nextArrivalMs == SlotHeap.NEVER) {
          gatherIdle();
          return;
        }
        advanceTo(nextArrivalMs);
        arrive();
        openForIdle(null);
        continue;
      }
      advanceTo(atMs);
      int slot = events.firstSlot();
      Executors.Executor executor = executors.all[slot];
      DagJob.Stage stage = requireNonNull(executor.stage);
      if (executor.travels) {
        executors.land(slot);
      } else {
        leaveStage(slot, stage);
      }
    }
  }

  private void advanceTo(long atMs) {
    executors.ledger.advanceTo(1000 * atMs);
    executors.nowMs = atMs;
  }

  private void arrive() {
    DagJob job = jobs[arrived++];
    executors.ledger.arrived(job.plan.totalMs, 0);
    executors.active.add(job);
    nextArrivalMs = arrived < jobs.length ? jobs[arrived].arrivalMs : SlotHeap.NEVER;
  }

  /** An executor's task has ended, and its stage has no other for it. */
  private void leaveStage(int slot, DagJob.Stage stage) {
    DagJob job = stage.job;
    executors.events.remove(slot);
    executors.ledger.freed(slot);
    job.touched = true;
    boolean opened = --stage.working == 0 && finish(stage);
    boolean promised = !stage.promises.isEmpty();
    if (promised) {
      take(slot, stage.promises);
    } else if (opened) {
      executors.park(slot);
    }
    if (job.unfinished == 0) {
      finish(job);
    }
    if (opened) {
      openForIdle(job);
    } else if (!promised) {
      if (job.unfinished == 0) {
        executors.leaveJob(slot);
      }
      idle[0] = slot;
      open(executors.all[slot].job, 1, 1 + stage.working, stage.promises);
    }
  }

  /** Returns whether a child can now run. */
  private boolean finish(DagJob.Stage stage) {
    stage.job.unfinished--;
    oldestReshaped = Math.min(oldestReshaped, stage.job.number);
    boolean opened = false;
    for (int number : stage.job.plan.children[stage.number]) {
      DagJob.Stage child = stage.job.stages[number];
      if (--child.parentsLeft == 0) {
        child.runnableSince = ++runnableCount;
        opened = true;
      }
    }
    return opened;
  }

  private void finish(DagJob job) {
    executors.ledger.ended(job.number);
    executors.active.remove(job);
    sendToPool(job);
    for (int slot = 0; job.expected > 0 && slot < idle.length; slot++) {
      DagJob.Stage worked = executors.all[slot].stage;
      if (worked != null) {
        worked.promises.removeThoseTo(job);
      }
    }
  }

  private void sendToPool(DagJob job) {
    while (job.parked >= 0) {
      int slot = job.parked;
      job.parked = executors.all[slot].next;
      executors.leaveJob(slot);
      executors.park(slot);
    }
  }

  /** The original would stop here with jobs unfinished, which would reward a policy for idling. */
  private void gatherIdle() {
    if (!executors.active.isEmpty()) {
      for (int i = 0; i < executors.active.size(); i++) {
        sendToPool(executors.active.get(i));
      }
      openForIdle(null);
      lastChance = true;
    }
  }

  /** A round for a job's parked executors, or for the common pool; none if there are none. */
  private void openForIdle(@Nullable DagJob job) {
    int count = 0;
    for (int slot = job == null ? executors.pool : job.parked;
        slot >= 0;
        slot = executors.all[slot].next) {
      idle[count++] = slot;
    }
    if (job == null) {
      executors.pool = -1;
    } else {
      job.parked = -1;
    }
    open(job, count, count, promisesOfIdle);
  }

  private void open(@Nullable DagJob job, int free, int size, Promises queue) {
    groupJob = job;
    idleCount = free;
    unallocated = size;
    leaving = size;
    promises = queue;
  }
}
