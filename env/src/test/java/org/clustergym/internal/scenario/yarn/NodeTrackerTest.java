package org.clustergym.internal.scenario.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.clustergym.internal.util.IntList;
import org.junit.jupiter.api.Test;

class NodeTrackerTest implements NodeTracker.Listener {
  private final List<String> heard = new ArrayList<>();
  private final NodeTracker tracker = new NodeTracker(10, 50, this);
  private final Containers containers = new Containers();
  private final Node node = new Node(0, 0, new long[] {1}, containers, 1);

  @Override
  public void changed(Node changed) {
    heard.add(changed.state.name());
  }

  @Override
  public void reported(Node from, IntList finished) {
    heard.add("finished " + finished.size());
  }

  private NodeManager.Action beat(int responseId, boolean healthy) {
    node.manager.responseId = responseId;
    node.manager.healthy = healthy;
    return tracker.heartbeat(node, 0);
  }

  @Test
  void aNodeThatIsNotRegisteredMustResync() {
    assertThat(node.state).isEqualTo(Node.State.NEW);
    assertThat(beat(0, true)).isEqualTo(NodeManager.Action.RESYNC);
  }

  @Test
  void aRepeatedHeartbeatGetsTheSameReplyAndIsNotActedOn() {
    tracker.register(node, 0);
    for (int i = 0; i < 2; i++) {
      assertThat(beat(0, true)).isEqualTo(NodeManager.Action.NORMAL);
      assertThat(node.replyId).isOne();
    }
    assertThat(heard).containsExactly("RUNNING", "finished 0");
  }

  @Test
  void aHeartbeatOutOfStepMeansARebootAndTheNodeRegistersAgain() {
    tracker.poll(node, 0);
    node.manager.reboot();
    tracker.poll(node, 10);
    tracker.poll(node, 20);
    assertThat(heard).containsExactly("RUNNING", "finished 0", "REBOOTED", "RUNNING", "finished 0");
  }

  @Test
  void anUnhealthyNodeTakesNoWorkUntilItReportsHealth() {
    tracker.register(node, 0);
    beat(0, false);
    beat(1, true);
    assertThat(heard).containsExactly("RUNNING", "UNHEALTHY", "RUNNING", "finished 0");
  }

  @Test
  void aDecommissionedNodeIsShutDownAndMayReturn() {
    tracker.poll(node, 0);
    tracker.decommission(node, 35);
    LongStream.of(10, 20, 30).forEach(now -> tracker.poll(node, now));
    assertThat(node.manager.shutDown).isTrue();
    tracker.poll(node, 40);
    assertThat(heard)
        .containsExactly("RUNNING", "finished 0", "DECOMMISSIONED", "RUNNING", "finished 0");
  }

  @Test
  void aSilentNodeIsLostAfterTheExpiry() {
    tracker.poll(node, 0);
    node.manager.silentUntilMicros = 70;
    tracker.poll(node, 50);
    assertThat(node.state).isEqualTo(Node.State.RUNNING);
    LongStream.of(60, 70, 80).forEach(now -> tracker.poll(node, now));
    assertThat(heard).containsExactly("RUNNING", "finished 0", "LOST", "RUNNING", "finished 0");
  }

  @Test
  void aLostReplyLosesNoFinishedContainerAndNoCleanUp() {
    tracker.poll(node, 0);
    int killed = containers.add(1, 0, 1000);
    node.manager.launch(containers.add(0, 0, 5));
    node.manager.launch(killed);
    node.containersToClean.add(killed);
    node.manager.losesNextReply = true;
    tracker.poll(node, 10);
    assertThat(node.manager.running()).isOne();
    tracker.poll(node, 20);
    assertThat(node.manager.running()).isZero();
    assertThat(heard).containsExactly("RUNNING", "finished 0", "finished 1");
  }
}
