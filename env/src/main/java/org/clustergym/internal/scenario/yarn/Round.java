package org.clustergym.internal.scenario.yarn;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.clustergym.internal.placement.state.Cluster;
import org.clustergym.internal.util.Shapes;
import org.jspecify.annotations.Nullable;

/** The scheduling of one instant, over the nodes that have just sent a heartbeat. */
final class Round {
  private final Cluster cluster;
  private final long[] smallest;
  private final int maxReserved;

  /** The nodes of this round that have room for the smallest container. */
  private final List<Node> open = new ArrayList<>();

  private final List<Node> reserved = new ArrayList<>();
  private long number;
  private int reservations;

  Round(Cluster cluster, YarnRules rules) {
    this.cluster = cluster;
    smallest = rules.minimumAllocation().stream().mapToLong(Long::longValue).toArray();
    maxReserved = (int) Math.ceil(rules.reservableShare() * cluster.machines());
  }

  void begin() {
    number++;
    open.clear();
  }

  void open(Node node) {
    if (hasRoom(node, smallest)) {
      open.add(node);
    }
  }

  /** Leaves the application out of the rest of this round. */
  void pass(Application application) {
    application.passedRound = number;
  }

  /**
   * The next request that fits an open node, with those nodes' bits set; or null. Reserved ones
   * come first.
   */
  @Nullable Request next(Queue root, long[] fits) {
    for (int i = reserved.size() - 1; i >= 0; i--) {
      Node node = reserved.get(i);
      if (!isStillWanted(requireNonNull(node.reserved), node)) {
        release(node.reserved.application);
      }
    }
    for (int i = 0; i < reserved.size() && !open.isEmpty(); i++) {
      Request request = requireNonNull(reserved.get(i).reserved);
      if (request.application.passedRound != number
          && open.contains(reserved.get(i))
          && hasRoom(reserved.get(i), request.size)) {
        findFits(request, fits);
        return request;
      }
    }
    while (anyUnreserved()) {
      Application application = root.first(number);
      if (application == null) {
        break;
      }
      Request request = application.next();
      if (application.queue.admits(request)) {
        if (findFits(request, fits)) {
          return request;
        }
        reserve(request);
      }
      pass(application);
    }
    return null;
  }

  private boolean anyUnreserved() {
    for (int i = 0; i < open.size(); i++) {
      if (open.get(i).reserved == null) {
        return true;
      }
    }
    return false;
  }

  private boolean findFits(Request request, long[] fits) {
    Arrays.fill(fits, 0);
    boolean any = false;
    for (int i = 0; i < open.size(); i++) {
      Node node = open.get(i);
      if ((node.reserved == null || node.reserved.equals(request))
          && hasRoom(node, request.size)
          && request.accepts(node)) {
        fits[node.index >> 6] |= 1L << node.index;
        any = true;
      }
    }
    return any;
  }

  private boolean hasRoom(Node node, long[] size) {
    return cluster.hasRoom(node.index, size);
  }

  /**
   * Keeps the node with the most free memory, which smaller containers would otherwise go on
   * filling.
   */
  private void reserve(Request request) {
    if (request.application.holdsReservation || reserved.size() == maxReserved) {
      return;
    }
    Node best = null;
    for (int i = 0; i < open.size(); i++) {
      Node node = open.get(i);
      if (node.reserved == null
          && (best == null || cluster.free(node.index, 0) > cluster.free(best.index, 0))
          && canEverTake(node, request)) {
        best = node;
      }
    }
    if (best != null) {
      best.reserved = request;
      request.application.holdsReservation = true;
      reserved.add(best);
      reservations++;
    }
  }

  private static boolean isStillWanted(Request request, Node node) {
    return request.count() > 0
        && request.application.next().equals(request)
        && node.state == Node.State.RUNNING
        && request.application.queue.admits(request)
        && request.accepts(node)
        && Shapes.holds(node.total, request.size);
  }

  /** Masters stay until their applications end, which may be waiting for this very container. */
  private static boolean canEverTake(Node node, Request request) {
    for (int resource = 0; resource < request.size.length; resource++) {
      long room = node.total[resource];
      for (int i = 0; i < node.containers.size(); i++) {
        Request other = node.containers.get(i).request;
        room -= other.isMaster() ? other.size[resource] : 0;
      }
      if (room < request.size[resource]) {
        return false;
      }
    }
    return request.accepts(node);
  }

  void release(Application application) {
    for (int i = 0; application.holdsReservation; i++) {
      if (requireNonNull(reserved.get(i).reserved).application.equals(application)) {
        reserved.remove(i).reserved = null;
        application.holdsReservation = false;
      }
    }
  }

  /** Call after a container starts on the node. */
  void filled(Node node) {
    if (!hasRoom(node, smallest)) {
      open.remove(node);
    }
  }

  /** Grows whenever a node is reserved or given up. */
  long changes() {
    return 2L * reservations - reserved.size();
  }

  int reservations() {
    return reservations;
  }
}
