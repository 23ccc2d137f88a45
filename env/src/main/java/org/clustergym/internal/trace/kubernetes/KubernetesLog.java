package org.clustergym.internal.trace.kubernetes;

import com.fasterxml.jackson.annotation.JsonFormat;
import java.util.List;
import java.util.SortedMap;
import org.clustergym.internal.kube.Node;
import org.clustergym.internal.kube.NodeRules;
import org.clustergym.internal.kube.PeerRules;
import org.clustergym.internal.kube.SchedulerRules;

/**
 * What a store keeps of a Kubernetes cluster besides its table of tasks. Times are Unix time, and
 * amounts are the cluster's whole ones. Pods share their rules and sizes, and name them by number.
 *
 * @param endMicros just after the last moment that the log shows
 * @param nodes one for each machine
 * @param pods one for each task
 */
public record KubernetesLog(
    long endMicros,
    List<History> nodes,
    List<NodeRules> nodeRules,
    List<PeerRules> peerRules,
    List<Size> sizes,
    List<Pod> pods) {
  /** The name of the store's attachment. */
  public static final String NAME = "kubernetes";

  /** In place of a time or a node. */
  public static final int NONE = -1;

  /** The machines of each pool, by LABEL=VALUE. It is an attachment of its own. */
  public record Pools(SortedMap<String, List<Integer>> machines) {
    public static final String NAME = "pools";
  }

  /**
   * A node over time. Its first period begins at time 0.
   *
   * @param standIn whether the log lacks the node, and only shows that pods ran on it
   */
  public record History(boolean standIn, List<Period> periods) {}

  /**
   * A time in which a node does not change. One that is not present has no capacity.
   *
   * @param capacity what it can allocate, less what is {@code reserved}
   * @param reserved what its DaemonSets and static pods ask for
   */
  public record Period(
      long fromMicros,
      boolean present,
      Node node,
      List<Long> capacity,
      List<Long> reserved,
      List<Daemon> daemons) {}

  /** A pod that belongs to its node. */
  @JsonFormat(shape = JsonFormat.Shape.ARRAY)
  public record Daemon(int peerRules, int size) {}

  /** As in {@link org.clustergym.internal.kube.PodSize}. */
  public record Size(List<Long> request, List<Long> assumed) {}

  /** A new size, after the pod has run this long. */
  @JsonFormat(shape = JsonFormat.Shape.ARRAY)
  public record Resize(long afterMicros, int size) {}

  /**
   * A pod that is a task.
   *
   * @param node the one that it ran on; {@link #NONE} if it was still pending when last seen
   * @param excused whether its rules, over what the log shows, would have kept it off that node
   * @param cutMicros when the log loses it, if that was before it had finished; else {@link #NONE}
   */
  @JsonFormat(shape = JsonFormat.Shape.ARRAY)
  public record Pod(
      int nodeRules,
      int peerRules,
      int size,
      int node,
      boolean excused,
      long cutMicros,
      List<Resize> resizes) {
    public boolean pending() {
      return node == NONE;
    }
  }

  /** Tells the rules that a machine has entered a period, or with a sign of -1 has left it. */
  public void apply(Period period, int machine, int sign, SchedulerRules rules) {
    rules.set(machine, sign > 0 && period.present ? period.node : null);
    for (Daemon daemon : period.daemons) {
      rules.hold(peerRules.get(daemon.peerRules), false, machine, sign);
    }
  }
}
