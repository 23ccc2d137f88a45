package org.clustergym.internal.scenario.dag;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.clustergym.InputException;
import org.clustergym.internal.util.Rng;
import org.clustergym.internal.util.Search;
import org.clustergym.internal.util.SlotHeap;
import org.clustergym.scenario.Ledger;
import org.jspecify.annotations.Nullable;

/** Where each executor is, and what it does when it is given a stage. Times are milliseconds. */
final class Executors {
  static final int TRAVEL_MS = 2000;
  private static final long NO_ROUND = -1;

  /** An executor works, travels, is parked at its job, or with no job is in the common pool. */
  static final class Executor {
    @Nullable DagJob job;

    /** The stage whose task it runs or has just run, or the one that it travels to. */
    DagJob.@Nullable Stage stage;

    boolean travels;

    /** The next one that is idle in the same place, or -1. */
    int next;
  }

  final Executor[] all;
  final SlotHeap events;

  /** The jobs that have arrived and not finished, the oldest first. */
  final List<DagJob> active = new ArrayList<>();

  long nowMs;

  /** The first executor in the common pool, or -1. */
  int pool;

  final Ledger ledger;

  private final Rng rng = new Rng(0);

  // By the job's number of executors: the level below, and the chance of it, as a share of 2^32.
  private final int[] lowerLevel;
  private final long[] lowerChance;

  Executors(int count, boolean median, Ledger ledger) {
    this.ledger = ledger;
    all = Stream.generate(Executor::new).limit(count).toArray(Executor[]::new);
    events = new SlotHeap(count);
    lowerLevel = new int[count + 1];
    lowerChance = new long[count + 1];
    for (int n = 0; n <= count; n++) {
      int clamped = Math.max(n, Plan.LEVELS.get(0));
      int level = Search.first(Plan.LEVELS.size(), i -> Plan.LEVELS.get(i) > clamped) - 1;
      int lower = Plan.LEVELS.get(level);
      lowerLevel[n] = level;
      // The farther level is the likelier, as it is in the authors' simulator.
      lowerChance[n] =
          median || clamped == lower || level == Plan.LEVELS.size() - 1
              ? 1L << 32
              : ((long) (clamped - lower) << 32) / (Plan.LEVELS.get(level + 1) - lower);
    }
  }

  void reset(long seed) {
    rng.seed(seed);
    events.clear();
    active.clear();
    nowMs = 0;
    pool = -1;
    for (int slot = all.length - 1; slot >= 0; slot--) {
      all[slot].job = null;
      all[slot].travels = false;
      park(slot);
    }
  }

  /** Plays the ends of tasks before a time, for as long as each has another of its stage to run. */
  void runOnUntil(long untilMs) {
    while (events.firstTime() < untilMs) {
      int slot = events.firstSlot();
      DagJob.Stage stage = requireNonNull(all[slot].stage);
      if (all[slot].travels || stage.unstarted == 0) {
        return;
      }
      nowMs = events.firstTime();
      run(slot, stage, Plan.FROM_SAME_STAGE);
    }
  }

  private void run(int slot, DagJob.Stage stage, int coming) {
    DagJob job = stage.job;
    long random = rng.nextLong();
    int level =
        lowerLevel[job.executors]
            + (int) ((lowerChance[job.executors] - 1 - (random & 0xFFFF_FFFFL)) >>> 63);
    int[] durations = stage.durations[3 * level + coming];
    schedule(slot, durations[(int) (((random >>> 32) * durations.length) >>> 32)]);
    stage.addNeed(-1);
    job.withUnstarted -= --stage.unstarted == 0 ? 1 : 0;
  }

  private void schedule(int slot, int afterMs) {
    if (nowMs + afterMs >= SlotHeap.NEVER) {
      throw new InputException(
          "an episode would last over two years. Check that its durations are milliseconds");
    }
    events.set(slot, nowMs + afterMs);
  }

  private void begin(int slot, DagJob.Stage stage) {
    run(slot, stage, all[slot].stage == null ? Plan.FRESH : Plan.FROM_OTHER_STAGE);
    stage.working++;
    all[slot].stage = stage;
    if (!stage.job.started) {
      stage.job.started = true;
      ledger.started(stage.job.number, 0);
    }
    ledger.occupied(slot, stage.job.number);
  }

  /** At its job, or in the common pool if it has none. */
  void park(int slot) {
    Executor executor = all[slot];
    executor.stage = null;
    if (executor.job == null) {
      executor.next = pool;
      pool = slot;
    } else {
      executor.next = executor.job.parked;
      executor.job.parked = slot;
    }
  }

  void leaveJob(int slot) {
    DagJob job = all[slot].job;
    if (job != null) {
      job.executors--;
    }
    all[slot].job = null;
    all[slot].stage = null;
  }

  /** Carries out a promise, which no longer counts as one. Null is the promise of nothing. */
  @SuppressWarnings("ReferenceEquality")
  void send(int slot, DagJob.@Nullable Stage stage) {
    DagJob own = all[slot].job;
    if (stage == null) {
      if (own != null && own.withUnstarted == 0) {
        leaveJob(slot);
      }
      park(slot);
    } else if (stage.unstarted == 0) {
      fallBack(slot);
    } else if (stage.job != own) {
      travel(slot, stage);
    } else if (stage.parentsLeft == 0) {
      begin(slot, stage);
    } else {
      park(slot);
    }
  }

  private void travel(int slot, DagJob.Stage stage) {
    leaveJob(slot);
    all[slot].stage = stage;
    all[slot].travels = true;
    stage.addNeed(-1);
    stage.job.expected++;
    schedule(slot, TRAVEL_MS);
  }

  void land(int slot) {
    DagJob.Stage stage = requireNonNull(all[slot].stage);
    events.remove(slot);
    all[slot].stage = null;
    all[slot].travels = false;
    stage.addNeed(1);
    stage.job.expected--;
    if (stage.job.unfinished > 0) {
      all[slot].job = stage.job;
      stage.job.executors++;
    }
    send(slot, stage);
  }

  private void fallBack(int slot) {
    DagJob own = all[slot].job;
    DagJob.Stage stage = own == null ? null : own.firstRunnable(NO_ROUND);
    if (stage != null) {
      begin(slot, stage);
      return;
    }
    for (int i = 0; i < active.size(); i++) {
      stage = active.get(i).firstOffered(NO_ROUND);
      if (stage != null) {
        travel(slot, stage);
        return;
      }
    }
    park(slot);
  }
}
