package org.clustergym.internal.scenario.yarn;

import java.util.List;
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

  YarnColumns(Columns layout) {
    ofNode = new OfNode(layout.choices());
    own = new OfApplication(layout.row("application", ColumnTable.Use.OPTIONAL));
  }

  void write(float[] values, List<Node> nodes, @Nullable Request request, long nowMicros) {
    ofNode.grid.rewriteAll();
    for (int index = 0; index < nodes.size(); index++) {
      Node node = nodes.get(index);
      int at = ofNode.grid.start(index);
      values[at + ofNode.up] = node.state == Node.State.RUNNING ? 1 : 0;
      values[at + ofNode.state] = node.state.code;
      values[at + ofNode.rack] = node.rack;
      values[at + ofNode.reserved] = node.reserved == null ? 0 : 1;
      values[at + ofNode.nodeLocal] = request == null ? 0 : request.onNode(node);
      values[at + ofNode.rackLocal] = request == null ? 0 : request.onRack(node);
    }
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
}
