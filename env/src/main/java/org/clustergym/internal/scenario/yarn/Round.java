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
  private final Node[] nodes;
  private final long[] smallest;
  private final int maxReserved;
  private final boolean anyLocality;

  /** A bit for each node of this round that has room for the smallest container. */
  private final long[] open;

  /** Clear for a node that was too full, and has gained no room since. */
  private final long[] mayHaveRoom;

  private final long[] isReserved;

  /** The oldest reservation first. */
  private final List<Node> reserved;

  private long number;
  private int reservations;

  Round(Cluster cluster, Node[] nodes, YarnRules rules) {
    this.cluster = cluster;
    this.nodes = nodes;
    smallest = rules.minimumAllocation().stream().mapToLong(Long::longValue).toArray();
    maxReserved = (int) Math.ceil(rules.reservableShare() * nodes.length);
    anyLocality = rules.widest() == YarnRules.Locality.ANY;
    open = new long[(nodes.length + 63) >> 6];
    isReserved = open.clone();
    mayHaveRoom = open.clone();
    reserved = new ArrayList<>(maxReserved);
  }

  void begin() {
    number++;
    Arrays.fill(open, 0);
  }

  /** Opens those of a word's nodes that have room. */
  void open(int word, long bits) {
    open[word] = withRoom(word, bits & mayHaveRoom[word], smallest);
    mayHaveRoom[word] &= open[word] | ~bits;
  }

  /** 64 nodes to a word: a bit for each that is reserved. */
  long reserved(int word) {
    return isReserved[word];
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
    for (int i = 0; i < reserved.size(); i++) {
      Node node = reserved.get(i);
      Request request = requireNonNull(node.reserved);
      if ((open[node.index >> 6] >>> node.index & 1) != 0
          && request.application.passedRound != number
          && hasRoom(node, request.size)) {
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
    long any = 0;
    for (int word = 0; word < open.length; word++) {
      any |= open[word] & ~isReserved[word];
    }
    return any != 0;
  }

  private boolean findFits(Request request, long[] fits) {
    Application application = request.application;
    Node own = application.reservation;
    long any = 0;
    for (int word = 0; word < fits.length; word++) {
      long bits = ~isReserved[word];
      if (own != null && own.index >> 6 == word && request.equals(own.reserved)) {
        bits |= 1L << own.index;
      }
      bits = withRoom(word, bits & open[word] & application.plan.nodes()[word], request.size);
      for (long left = anyLocality ? 0 : bits; left != 0; left &= left - 1) {
        bits ^= request.accepts(lowest(word, left)) ? 0 : Long.lowestOneBit(left);
      }
      fits[word] = bits;
      any |= bits;
    }
    return any != 0;
  }

  /** Those of a word's nodes that have room. It does not branch on which do. */
  private long withRoom(int word, long bits, long[] size) {
    long lacking = 0;
    for (int resource = 0; resource < size.length; resource += 2) {
      int other = Math.min(resource + 1, size.length - 1);
      long[] free = cluster.free()[resource];
      long[] otherFree = cluster.free()[other];
      for (long left = bits; left != 0; left &= left - 1) {
        int index = (word << 6) + Long.numberOfTrailingZeros(left);
        lacking |=
            ((free[index] - size[resource]) | (otherFree[index] - size[other])) >>> 63 << index;
      }
    }
    return bits & ~lacking;
  }

  private Node lowest(int word, long bits) {
    return nodes[(word << 6) + Long.numberOfTrailingZeros(bits)];
  }

  private boolean hasRoom(Node node, long[] size) {
    return cluster.hasRoom(node.index, size);
  }

  /**
   * Keeps the node with the most free memory, which smaller containers would otherwise go on
   * filling.
   */
  private void reserve(Request request) {
    if (request.application.reservation != null || reserved.size() == maxReserved) {
      return;
    }
    Node best = null;
    for (int word = 0; word < open.length; word++) {
      for (long bits = open[word] & ~isReserved[word]; bits != 0; bits &= bits - 1) {
        Node node = lowest(word, bits);
        if ((best == null || cluster.free(node.index, 0) > cluster.free(best.index, 0))
            && canEverTake(node, request)) {
          best = node;
        }
      }
    }
    if (best != null) {
      best.reserved = request;
      request.application.reservation = best;
      isReserved[best.index >> 6] |= 1L << best.index;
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
      if (node.total[resource] - node.heldByMasters[resource] < request.size[resource]) {
        return false;
      }
    }
    return request.accepts(node);
  }

  void release(Application application) {
    Node node = application.reservation;
    if (node != null) {
      reserved.remove(node);
      isReserved[node.index >> 6] &= ~(1L << node.index);
      node.reserved = null;
      application.reservation = null;
    }
  }

  /** Call when a node may gain room. */
  void freed(Node node) {
    mayHaveRoom[node.index >> 6] |= 1L << node.index;
  }

  /** Call after a container starts on the node. */
  void filled(Node node) {
    if (!hasRoom(node, smallest)) {
      open[node.index >> 6] &= ~(1L << node.index);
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
