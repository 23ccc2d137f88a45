package org.clustergym.internal.scenario.yarn;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.clustergym.internal.trace.hadoop.Capacity;
import org.clustergym.internal.trace.hadoop.FairShares;
import org.clustergym.internal.trace.hadoop.QueueSpec;
import org.clustergym.internal.trace.hadoop.UserLimit;
import org.clustergym.internal.util.Shapes;
import org.jspecify.annotations.Nullable;

/** A queue of the hierarchy, with its use and its shares of the cluster as it is now. */
final class Queue extends Claimant {
  final QueueSpec spec;
  final @Nullable Queue parent;

  /** Among all queues, and among those that have applications. */
  final long[] steadyShare;

  final long[] instantaneousShare;
  final Tenants tenants;

  private final long[] minimum;
  private final long[] maximum;
  private final long[] heldByMasters;

  /** Under the capacity scheduler, its steady share before rounding. */
  private final double[] guaranteed;

  private final UserLimit.Room room;
  private final long[] cluster;
  private final Queue[] queues;

  private final Ranking children;

  // Space for working out shares and limits.
  private final FairShares shares;
  private final List<QueueSpec> present;
  private final double[] guarantees;
  private final long[] reach;

  /** Whether it has a share, as of the last {@link #share}. */
  private boolean hasShare;

  private double weight;
  private boolean everUsed;

  /**
   * In it and below it: the applications that may run, and those with the ones that a limit holds
   * back.
   */
  private int applications;

  private int accepted;
  private int masters;

  /** {@code cluster} is shared. Call {@link #share} on the root when it changes. */
  Queue(QueueSpec spec, @Nullable Queue parent, int order, YarnRules rules, long[] cluster) {
    super(cluster.length, order);
    this.spec = spec;
    this.parent = parent;
    weight = spec.weight();
    this.cluster = cluster;
    steadyShare = new long[cluster.length];
    instantaneousShare = new long[cluster.length];
    minimum = new long[cluster.length];
    maximum = new long[cluster.length];
    heldByMasters = new long[cluster.length];
    guaranteed = new double[cluster.length];
    long[] step = rules.minimumAllocation().stream().mapToLong(Long::longValue).toArray();
    room = new UserLimit.Room(rules.calculator(), cluster, step, steadyShare, maximum);
    tenants = new Tenants(spec, room);
    queues = new Queue[spec.children().size()];
    Arrays.setAll(queues, i -> new Queue(spec.children().get(i), this, i, rules, cluster));
    children = new Ranking(spec.ordering(), rules.calculator(), cluster);
    spec.children().forEach(child -> children.expect());
    shares = new FairShares(queues.length);
    present = new ArrayList<>(queues.length);
    guarantees = new double[queues.length];
    reach = new long[cluster.length];
  }

  List<Queue> leaves() {
    return queues.length == 0
        ? List.of(this)
        : Arrays.stream(queues).flatMap(queue -> queue.leaves().stream()).toList();
  }

  /** Makes ready for an application that will come, and returns its tenant. */
  Tenant expect(String user) {
    children.expect();
    return tenants.of(user);
  }

  /**
   * Works out the limits and both shares, from the root down. A queue that is made on demand has no
   * share before its first application. The capacity scheduler also takes it away when idle, unless
   * {@code keepIdle}.
   */
  void share(boolean keepIdle) {
    limit();
    for (int resource = 0; resource < cluster.length; resource++) {
      steadyShare[resource] = cluster[resource];
      instantaneousShare[resource] = cluster[resource];
      guaranteed[resource] = (double) cluster[resource];
    }
    divide(keepIdle || spec.capacity().isEmpty());
  }

  private void limit() {
    for (int resource = 0; resource < cluster.length; resource++) {
      minimum[resource] = spec.minimum().of(resource, cluster[resource]);
      maximum[resource] = spec.maximum().of(resource, cluster[resource]);
    }
    children.touchAll();
    for (Queue queue : queues) {
      queue.limit();
    }
  }

  private void divide(boolean keepIdle) {
    present.clear();
    for (Queue queue : queues) {
      queue.hasShare =
          !queue.spec.onDemand() || (keepIdle ? queue.everUsed : queue.applications > 0);
      if (queue.hasShare) {
        present.add(queue.spec);
      }
    }
    for (int resource = 0; queues.length > 0 && resource < cluster.length; resource++) {
      if (spec.capacity().isPresent()) {
        guarantee(resource);
      } else {
        divideFairly(resource, true);
      }
      divideFairly(resource, false);
    }
    for (Queue queue : queues) {
      queue.weight =
          spec.capacity().isPresent() ? queue.room.part(queue.steadyShare) : queue.weight;
      queue.divide(keepIdle);
    }
  }

  private void guarantee(int resource) {
    Capacity.divide(present, resource, guaranteed[resource], cluster[resource], guarantees);
    int position = 0;
    for (Queue queue : queues) {
      queue.guaranteed[resource] = queue.hasShare ? guarantees[position++] : 0;
      queue.steadyShare[resource] = Capacity.whole(queue.guaranteed[resource]);
    }
  }

  private void divideFairly(int resource, boolean steady) {
    for (Queue queue : queues) {
      shares.claim(
          queue.order,
          spec.capacity().isPresent() ? queue.part(resource) : queue.weight,
          queue.minimum[resource],
          queue.maximum[resource],
          queue.hasShare && (steady || queue.applications > 0));
    }
    shares.divide((steady ? steadyShare : instantaneousShare)[resource]);
    for (Queue queue : queues) {
      (steady ? queue.steadyShare : queue.instantaneousShare)[resource] = shares.share(queue.order);
    }
  }

  private double part(int resource) {
    return guaranteed[resource] / (double) Math.max(1, cluster[resource]);
  }

  /**
   * Takes an application in, unless the capacity scheduler finds this leaf, the user or the cluster
   * full.
   */
  boolean accept(Application application) {
    boolean full = !tenants.accepts(application.tenant, maxAccepted());
    for (Queue queue = this; queue != null; queue = queue.parent) {
      full |= queue.accepted >= queue.maxAccepted();
    }
    if (!full) {
      countAccepted(application.tenant, 1);
    }
    return !full;
  }

  /** While every node is down, no queue has a part of the cluster to go by. */
  private int maxAccepted() {
    return spec.capacity().isEmpty()
        ? Integer.MAX_VALUE
        : spec.capacity().orElseThrow().maxApplications(cluster[0] == 0 ? 1 : part(0));
  }

  private void countAccepted(Tenant tenant, int change) {
    tenants.count(tenant, change);
    for (Queue queue = this; queue != null; queue = queue.parent) {
      queue.accepted += change;
    }
  }

  boolean mayRunMore() {
    return applications < spec.maxRunning() && (parent == null || parent.mayRunMore());
  }

  /**
   * Lets an accepted application run. Returns whether the queue has just become active, which
   * changes the shares.
   */
  boolean submit(Application application) {
    if (application.tenant.unstarted.isEmpty()) {
      application.eligible = true;
    }
    application.tenant.unstarted.add(application);
    return count(1) == 1;
  }

  /** Call when an application's first master starts. */
  void started(Application application) {
    Line unstarted = application.tenant.unstarted;
    unstarted.removeFirst();
    if (!unstarted.isEmpty()) {
      unstarted.first().eligible = true;
      children.touch(unstarted.first());
    }
  }

  /** Returns whether the queue is now idle, which changes the shares. */
  boolean remove(Application application) {
    countAccepted(application.tenant, -1);
    return count(-1) == 0;
  }

  private int count(int sign) {
    if (parent != null) {
      parent.count(sign);
    }
    everUsed = true;
    applications += sign;
    return applications;
  }

  /** Counts containers that begin or cease to wait, and to run, from the application up. */
  static void account(Request request, int waiting, int running) {
    Application application = request.application;
    Claimant child = application;
    for (Queue queue = application.queue; queue != null; queue = queue.parent) {
      add(child, request, waiting, running);
      queue.children.touch(child);
      child = queue;
    }
    add(child, request, waiting, running);
    Tenant tenant = application.tenant;
    for (int resource = 0; resource < request.size.length; resource++) {
      tenant.used[resource] += running * request.size[resource];
    }
    if (request.isMaster()) {
      application.queue.masters += running;
      for (int resource = 0; resource < request.size.length; resource++) {
        application.queue.heldByMasters[resource] += running * request.size[resource];
        tenant.heldByMasters[resource] += running * request.size[resource];
      }
    } else {
      tenant.asked += waiting;
    }
  }

  private static void add(Claimant claimant, Request request, int waiting, int running) {
    claimant.asked += waiting;
    claimant.askedMemory += waiting * request.size[0];
    for (int resource = 0; resource < request.size.length; resource++) {
      claimant.used[resource] += running * request.size[resource];
    }
  }

  /**
   * Whether a container keeps this leaf and those above within their maximum, and its user and
   * masters within theirs.
   */
  boolean admits(Request request) {
    for (Queue queue = this; queue != null; queue = queue.parent) {
      for (int resource = 0; resource < cluster.length; resource++) {
        if (request.size[resource] > Math.max(0, queue.maximum[resource] - queue.used[resource])) {
          return false;
        }
      }
    }
    Tenant tenant = request.application.tenant;
    if (!tenants.admits(tenant)) {
      return false;
    }
    if (!request.isMaster() || masters == 0 || spec.masterShare() < 0) {
      return true;
    }
    if (spec.capacity().isPresent()) {
      findReach();
      double masterShare = spec.masterShare();
      return fits(
              request,
              heldByMasters,
              Shapes.holds(reach, steadyShare) ? reach : steadyShare,
              masterShare)
          && fits(
              request, tenant.heldByMasters, steadyShare, masterShare * tenants.forMasters(tenant));
    }
    long[] share =
        parent != null && parent.spec.ordering() == QueueSpec.Ordering.CAPACITY
            ? steadyShare
            : instantaneousShare;
    for (int resource = 0; resource < cluster.length; resource++) {
      if (request.size[resource] > 0
          && (double) (heldByMasters[resource] + request.size[resource])
              > spec.masterShare() * (double) share[resource]) {
        return false;
      }
    }
    return true;
  }

  /** Works out the most that it could hold, given what other queues hold now. */
  private void findReach() {
    Queue above = parent;
    if (above != null) {
      above.findReach();
    }
    for (int i = 0; i < reach.length; i++) {
      reach[i] =
          Math.min(
              maximum[i], above == null ? cluster[i] : above.reach[i] - above.used[i] + used[i]);
    }
  }

  /** Whether a master fits beside those that are held, in a multiple of some amounts. */
  private boolean fits(Request request, long[] held, long[] amounts, double times) {
    for (int i = 0; i < held.length; i++) {
      if (request.size[i] > 0 && held[i] + request.size[i] > room.up(amounts, i, times)) {
        return false;
      }
    }
    return true;
  }

  /** The application that is next in this round, or null. */
  @Nullable Application first(long round) {
    while (true) {
      Claimant best = children.first(round);
      if (!(best instanceof Queue queue)) {
        return (Application) best;
      }
      Application found = queue.first(round);
      if (found != null) {
        return found;
      }
      queue.passedRound = round;
    }
  }

  /** The largest part that it uses of its instantaneous share of any resource. */
  double shareUsed() {
    double most = 0;
    for (int resource = 0; resource < cluster.length; resource++) {
      most =
          Math.max(
              most, (double) used[resource] / (double) Math.max(1, instantaneousShare[resource]));
    }
    return most;
  }

  @Override
  double weight() {
    return weight;
  }

  @Override
  long minimum(int resource) {
    return minimum[resource];
  }
}
