package org.clustergym.internal.network;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.stream.IntStream;
import org.clustergym.env.Scenario;
import org.clustergym.env.Spec;
import org.junit.jupiter.api.Test;

class ModelInputsTest {
  @Test
  void aModelFromBeforeTheShortageInputsGetsTheColumnsThatItKnew() {
    Spec.Part features =
        Scenario.load("BorgSynth-v1", Map.of("observation.features", "agent"))
            .newEnv("test")
            .spec()
            .part("features");
    assertThat(
            IntStream.of(ModelInputs.columnsFor(features, 38))
                .mapToObj(features.columnNames()::get))
        .hasSize(38)
        .containsSequence("slack_least", "backlog_large", "backlog_chance_lost")
        .endsWith("hole_of_largest");
    assertThat(ModelInputs.columnsFor(features, 39)).hasSize(features.columns().size());
  }
}
