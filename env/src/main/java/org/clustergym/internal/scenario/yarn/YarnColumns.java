package org.clustergym.internal.scenario.yarn;

import org.clustergym.internal.trace.hadoop.YarnJob;
import org.clustergym.scenario.ColumnTable;
import org.clustergym.scenario.Columns;
import org.jspecify.annotations.Nullable;

/**
 * The observation's columns for YARN: each node's, and those of the application whose container is
 * on offer.
 */
final class YarnColumns {
  private record OfNode(
      ColumnTable grid, int up, int state, int rack, int reserved, int nodeLocal, int rackLocal) {
    OfNode(ColumnTable grid) {
      this(
          grid,
          grid.find("up"),
          grid.column(
                  "state",
                  "",
                  "0 new, 1 running, 2 unhealthy, 3 decommissioned, 4 lost, 5 rebooted.")
              .place(),
          grid.column("rack", "", "The rack's number.").place(),
          grid.column("reserved", "", "1 if a container has reserved the node.").place(),
          grid.column(
                  "node_local", "", "How many of the waiting containers have input on this node.")
              .place(),
          grid.column("rack_local", "", "How many have input in its rack.").place());
    }
  }

  private record OfApplication(
      ColumnTable grid,
      int master,
      int reduce,
      int waiting,
      int withInput,
      int running,
      int offeredSeconds,
      int lastDistance,
      int shareUsed,
      int attempts) {
    OfApplication(ColumnTable grid) {
      this(
          grid,
          grid.column("master", "", "1 if the container on offer is the application's master.")
              .place(),
          grid.column("reduce", "", "1 if it is a reduce task.").place(),
          grid.column("waiting", "", "The application's waiting containers of this size.").place(),
          grid.column("with_input", "share", "The part of those that read input.").place(),
          grid.column("running", "", "Its running containers.").place(),
          grid.column("offered_s", "s", "How long it has turned nodes down.").place(),
          grid.column(
                  "last_distance",
                  "",
                  "How far its last container was from its input: 0 node, 1 rack, 2 any.")
              .place(),
          grid.column(
                  "queue_share_used",
                  "",
                  "Its queue's use over that queue's instantaneous fair share.")
              .place(),
          grid.column("attempts", "", "Its attempts so far.").place());
    }
  }

  private final OfNode ofNode;
  private final OfApplication own;
  private final Node[] nodes;
  private final YarnPlan plan;
  private final int[] noCounts;
  private final long[] shownReserved;
  private boolean showsCounts;

  YarnColumns(Columns layout, Node[] nodes, YarnPlan plan) {
    this.nodes = nodes;
    this.plan = plan;
    noCounts = new int[nodes.length + plan.racks()];
    shownReserved = new long[(nodes.length + 63) >> 6];
    ofNode = new OfNode(layout.choices());
    own = new OfApplication(layout.row("application", ColumnTable.Use.OPTIONAL));
  }

  void write(float[] values, Round round, @Nullable Request request, long nowMicros) {
    // A change of state is one of size, so such a node is among the rows that are rewritten anyway.
    for (int i = 0; i < ofNode.grid.rewrittenCount(); i++) {
      Node node = nodes[ofNode.grid.rewritten(i)];
      int at = ofNode.grid.start(node.index);
      values[at + ofNode.up] = node.state == Node.State.RUNNING ? 1 : 0;
      values[at + ofNode.state] = node.state.code;
      values[at + ofNode.rack] = node.rack;
    }
    ofNode.grid.rewriteAll();
    for (int word = 0; word < shownReserved.length; word++) {
      for (long bits = round.reserved(word) ^ shownReserved[word]; bits != 0; bits &= bits - 1) {
        int index = (word << 6) + Long.numberOfTrailingZeros(bits);
        values[ofNode.grid.start(index) + ofNode.reserved] = nodes[index].reserved == null ? 0 : 1;
      }
      shownReserved[word] = round.reserved(word);
    }
    boolean hasCounts = request != null && request.withInput() > 0;
    if (hasCounts || showsCounts) {
      writeCounts(values, request == null ? noCounts : request.counts());
    }
    showsCounts = hasCounts;
    if (request == null) {
      own.grid.clear(0, 1);
      return;
    }
    Application application = request.application;
    int at = own.grid.start(0);
    values[at + own.master] = request.isMaster() ? 1 : 0;
    values[at + own.reduce] = request.group.stage() == YarnJob.REDUCE ? 1 : 0;
    values[at + own.waiting] = request.count();
    values[at + own.withInput] = (float) request.withInput() / request.count();
    values[at + own.running] = application.running.size();
    values[at + own.offeredSeconds] =
        (float) ((double) (nowMicros - application.offeredAtMicros) / 1e6);
    values[at + own.lastDistance] = application.lastLocality.distance;
    values[at + own.shareUsed] = (float) application.queue.shareUsed();
    values[at + own.attempts] = application.attempts;
  }

  private void writeCounts(float[] values, int[] counts) {
    for (int index = 0; index < nodes.length; index++) {
      int at = ofNode.grid.start(index);
      values[at + ofNode.nodeLocal] = counts[index];
      values[at + ofNode.rackLocal] = counts[nodes.length + plan.rackOf(index)];
    }
  }
}
