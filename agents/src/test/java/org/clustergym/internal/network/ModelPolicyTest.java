package org.clustergym.internal.network;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.clustergym.env.ClusterState;
import org.clustergym.env.Observation;
import org.clustergym.env.Scenario;
import org.junit.jupiter.api.Test;

class ModelPolicyTest {
  /** The task fits every machine but the first. */
  private static int choice(double... scores) {
    ClusterState.Machine small = new ClusterState.Machine(Map.of("cpu", 0.1), List.of());
    ClusterState.Machine large = new ClusterState.Machine(Map.of("cpu", 1.0), List.of());
    ClusterState.Task task = new ClusterState.Task(Map.of("cpu", 0.5), 0, 0);
    Observation seen =
        Scenario.load("BorgSynth-v0")
            .observe(new ClusterState(0, List.of(small, large, large, large), List.of(task)));
    return new ModelPolicy(Path.of("mine.pt"), unused -> action -> scores[action]).act(seen);
  }

  @Test
  void theFirstOfTheBestLegalActionsIsTaken() {
    assertThat(choice(9, 1, 2, 2)).isEqualTo(2);
  }

  @Test
  void onlyALegalActionMustHaveANumber() {
    assertThat(choice(Double.NaN, 1, 2, 3)).isEqualTo(3);
    assertThatThrownBy(() -> choice(0, Double.NaN, 2, 3)).hasMessageContaining("mine.pt gave NaN");
  }
}
