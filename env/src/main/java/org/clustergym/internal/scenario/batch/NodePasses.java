package org.clustergym.internal.scenario.batch;

import java.util.Arrays;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import org.clustergym.internal.trace.Table;

/**
 * The passes over the queue of a Slurm cluster. A pass offers the jobs that no limit holds, tier by
 * tier, and ends when none of them can start. Only pools in which something has happened take part.
 */
final class NodePasses implements Protocol {
  private static final long UNKNOWN_TIER = -1;

  private final BatchState state;
  private final Site site;
  private final Backfill backfill;
  private final boolean hasTiers;
  private final QueueHeap heap = new QueueHeap();

  @SuppressWarnings("NullAway.Init") // An episode begins before anything else is asked.
  private NodeCluster cluster;

  private long deferredToMicros;
  private long lastPeriodicMicros;

  // Of the pass in hand.
  private long pass;
  private boolean periodic;

  /** Whether it may stop before every waiting job has had a turn. */
  private boolean isShallow;

  private long mostReservations;
  private int reservations;
  private long shadowMicros;
  private long tries;
  private long offeredTier;

  /** Whether the heap holds the queues that are on offer. */
  private boolean ranked;

  private final int[] reservationsByLane;
  private final int[] triesByLane;
  private int[] triesByUser = {};

  /** By job of the episode, the last pass in which it had a turn and did not start. */
  private long[] blockedIn = {};

  NodePasses(BatchState state, Site site) {
    this.state = state;
    this.site = site;
    backfill = site.rules().backfill();
    hasTiers = site.hasTiers();
    reservationsByLane = new int[site.layout().lanes.length];
    triesByLane = new int[reservationsByLane.length];
  }

  @Override
  public void begin() {
    cluster = new NodeCluster(state, site);
    blockedIn = new long[state.end - state.first];
    triesByUser = new int[backfill.perUser() == Backfill.ANY ? 0 : state.jobs.users];
    deferredToMicros = 0;
    lastPeriodicMicros = Long.MIN_VALUE / 2;
    pass = 0;
    nextPass();
  }

  /** When the pass for an event is next due; Long.MAX_VALUE if none is. */
  private long onEventMicros() {
    for (PoolPass pool : cluster.pools) {
      if (pool.dueOnEvent) {
        long micros = Math.max(state.nowMicros, deferredToMicros);
        // Slurm's main scheduler looks for work once a second.
        return backfill.isSites()
            ? micros + Math.floorMod(-micros, Table.MICROS_PER_SECOND)
            : micros;
      }
    }
    return Long.MAX_VALUE;
  }

  private long periodicMicros() {
    for (PoolPass pool : cluster.pools) {
      if (pool.duePeriodic && backfill.intervalMicros() != Backfill.ANY) {
        return Math.max(state.nowMicros, lastPeriodicMicros + backfill.intervalMicros());
      }
    }
    return Long.MAX_VALUE;
  }

  /** Goes to the next pass in which a job can start. An event's pass is before a periodic one. */
  private void nextPass() {
    while (!state.allStarted()) {
      long event = cluster.nextEventMicros();
      long onEvent = onEventMicros();
      long due = Math.min(onEvent, periodicMicros());
      if (due < event) {
        cluster.advanceTo(due);
        if (open(due < onEvent)) {
          return;
        }
      } else if (event == Long.MAX_VALUE) {
        cluster.liftEndlessOutages();
      } else {
        cluster.advanceTo(event);
      }
    }
  }

  /** Begins a pass, and says whether a job can start in it. */
  private boolean open(boolean isPeriodic) {
    pass++;
    periodic = isPeriodic;
    lastPeriodicMicros = periodic ? state.nowMicros : lastPeriodicMicros;
    isShallow = periodic && state.waiting.size() > Math.min(backfill.depth(), backfill.perUser());
    mostReservations = backfill.isSites() && !periodic ? 1 : backfill.reservations();
    reservations = 0;
    tries = 0;
    offeredTier = UNKNOWN_TIER;
    ranked = false;
    Arrays.fill(reservationsByLane, 0);
    if (periodic) {
      Arrays.fill(triesByLane, 0);
      Arrays.fill(triesByUser, 0);
    }
    for (PoolPass pool : cluster.pools) {
      pool.live = periodic ? pool.duePeriodic : pool.dueOnEvent;
      if (pool.live) {
        pool.duePeriodic &= !periodic;
        pool.dueOnEvent &= periodic;
        pool.plan = periodic ? pool.periodic : pool.onEvent;
        pool.plan.clear();
        pool.tried = 0;
        cluster.waiting.sweep(pool.number);
      }
    }
    return anyStarts();
  }

  private boolean anyStarts() {
    boolean any = false;
    for (PoolPass pool : cluster.pools) {
      List<JobQueue> queues = cluster.waiting.inPool(pool.number);
      while (pool.live && (pool.tried == queues.size() || !starts(queues.get(pool.tried)))) {
        pool.live = ++pool.tried < queues.size();
      }
      any |= pool.live;
    }
    return any;
  }

  /** Whether the limits, and those of the backfill scheduler, allow one of its jobs a turn. */
  private boolean hasTurn(JobQueue queue) {
    return queue.oldest != JobQueue.NONE
        && !cluster.limits.holds(queue)
        && (!periodic
            || (tries < backfill.depth()
                && triesByLane[queue.request.shape.lane()] < backfill.perPartition()
                && (triesByUser.length == 0 || triesByUser[queue.user] < backfill.perUser())));
  }

  private boolean starts(JobQueue queue) {
    Request request = queue.request;
    PoolPass pool = cluster.poolOf(queue);
    if (request.refusedIn == pass || !pool.live || !hasTurn(queue)) {
      return false;
    }
    for (Shape.Run run : request.shape.runs()) {
      if (pool.nodes.room(run).nowCount() < run.nodes()) {
        request.refusedIn = pass;
        return false;
      }
    }
    long[] confined = cluster.limits.confinement(queue);
    if (pool.plan.admits(request, confined)) {
      return confined != null || cluster.limits.allowsNodes(queue, pool.search.count);
    }
    request.refusedIn = confined == null ? pass : request.refusedIn;
    return false;
  }

  @Override
  public boolean starts(int job) {
    return starts(cluster.waiting.queueOf(job));
  }

  /** Whether a job of the queue that cannot start may still have a reservation. */
  private boolean reserves(JobQueue queue) {
    return reservationsByLane[reservingLane(queue)] < mostReservations
        && !(periodic
            && queue.isArray
            && queue.blockedIn == pass
            && queue.blocked >= backfill.perArray())
        && hasTurn(queue)
        && cluster.limits.confinement(queue) == null;
  }

  private int reservingLane(JobQueue queue) {
    return backfill.oneQueue() ? 0 : queue.request.shape.lane();
  }

  private boolean isOnOffer(int job) {
    JobQueue queue = cluster.waiting.queueOf(job);
    return blockedIn[job - state.first] != pass && (reserves(queue) || starts(queue));
  }

  @Override
  public boolean offers(int job) {
    if (offeredTier == UNKNOWN_TIER && hasTiers) {
      for (int i = 0; i < state.waiting.size(); i++) {
        long tier = cluster.waiting.queueOf(state.waiting.get(i)).tier;
        offeredTier = tier > offeredTier && isOnOffer(state.waiting.get(i)) ? tier : offeredTier;
      }
    }
    return cluster.waiting.queueOf(job).tier >= offeredTier && isOnOffer(job);
  }

  @Override
  public void pick(int job) {
    JobQueue queue = cluster.waiting.queueOf(job);
    PoolPass pool = cluster.poolOf(queue);
    if (starts(queue)) {
      pool.plan.start(queue.request);
      pool.duePeriodic = true;
      cluster.start(job);
    } else if (backfill.oneQueue() && backfill.mode() == Backfill.Mode.NONE) {
      nextPass();
      return;
    } else {
      block(job, queue, pool);
    }
    if (periodic) {
      tries++;
      triesByLane[queue.request.shape.lane()]++;
      if (triesByUser.length > 0) {
        triesByUser[queue.user]++;
      }
    }
    offeredTier = UNKNOWN_TIER;
    if (!anyStarts()) {
      nextPass();
    }
  }

  private void block(int job, JobQueue queue, PoolPass pool) {
    blockedIn[job - state.first] = pass;
    queue.blocked = queue.blockedIn == pass ? queue.blocked + 1 : 1;
    queue.blockedIn = pass;
    long fromMicros = pool.live ? pool.plan.reserve(queue.request) : state.nowMicros;
    if (fromMicros != NodePlan.NO_PLACE) {
      // Once a partition has all its reservations, most of the heap is no longer on offer.
      ranked &= ++reservationsByLane[reservingLane(queue)] < mostReservations;
      if (pool.live && !(pool.plan instanceof StrictNodePlan)) {
        shadowMicros = reservations++ == 0 ? fromMicros : shadowMicros;
      }
    }
  }

  @Override
  public int followRule(IntToDoubleFunction rule) {
    while (!state.allStarted()) {
      if (!ranked) {
        rank(rule);
      }
      JobQueue queue = heap.first();
      int job = queue.turn;
      if (state.startMicros(job) != BatchState.NOT_YET || blockedIn[job - state.first] == pass) {
        if (giveTurn(queue, cluster.waiting.after(job), rule)) {
          heap.firstChanged();
        } else {
          heap.removeFirst();
        }
      } else if (starts(queue)) {
        return job;
      } else if (counts(cluster.poolOf(queue)) && reserves(queue)) {
        pick(job);
      } else {
        heap.removeFirst();
      }
    }
    return NO_JOB;
  }

  /** Whether a pool's jobs bear on the pass. Those that cannot start may still use up its depth. */
  private boolean counts(PoolPass pool) {
    return pool.live || isShallow;
  }

  private void rank(IntToDoubleFunction rule) {
    heap.clear();
    for (PoolPass pool : cluster.pools) {
      if (counts(pool)) {
        for (JobQueue queue : cluster.waiting.inPool(pool.number)) {
          int job = queue.oldest;
          for (int i = queue.blockedIn == pass ? queue.blocked : 0; i > 0; i--) {
            job = cluster.waiting.after(job);
          }
          if ((reserves(queue) || starts(queue)) && giveTurn(queue, job, rule)) {
            heap.add(queue);
          }
        }
      }
    }
    heap.order();
    ranked = true;
  }

  private static boolean giveTurn(JobQueue queue, int job, IntToDoubleFunction rule) {
    queue.turn = job;
    queue.value = job == JobQueue.NONE ? 0 : rule.applyAsDouble(job);
    return job != JobQueue.NONE;
  }

  @Override
  public void defer() {
    long next = Math.min(cluster.nextEventMicros(), Math.min(onEventMicros(), periodicMicros()));
    if (next == Long.MAX_VALUE) {
      int oldest = 0;
      while (!offers(state.waiting.get(oldest))) {
        oldest++;
      }
      pick(state.waiting.get(oldest));
      return;
    }
    for (PoolPass pool : cluster.pools) {
      pool.dueOnEvent |= pool.live;
    }
    // A periodic pass that is due now must come before this one is repeated.
    deferredToMicros =
        next == cluster.nextEventMicros() ? next : Math.max(next, state.nowMicros + 1);
    nextPass();
  }

  @Override
  public double sitePriority(int job) {
    return cluster.priorities.of(cluster.waiting.queueOf(job), job);
  }

  @Override
  public long originMicros() {
    return state.jobs.submit[state.first];
  }

  @Override
  public int reservations() {
    return reservations;
  }

  @Override
  public long shadowMicros() {
    return shadowMicros;
  }
}
