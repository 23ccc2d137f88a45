package org.clustergym.env;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CatalogTest {
  @ParameterizedTest
  @CsvSource({
    "BorgSynth-v1,cluster.machines,true,true",
    "BorgSynth-v1,observation.queue,false,false",
    "BorgSynth-v1,observation.power,false,false",
    "BorgSynth-v1,workload.model,false,false",
    "BorgSynth-v1,policies.lookahead_width,false,false",
    "BorgSynth-v1,actions.skip_forced,false,true",
    "RlScheduler-v0,observation.queue,false,true",
    "SparkDag-v0,actions.limits,false,true",
    "YarnQueues-v0,yarn.ignore,false,false"
  })
  void aScenarioSaysWhatEachSettingChanges(String id, String key, boolean rule, boolean binds) {
    assertThat(Catalog.defaults(id).has(key)).isTrue();
    assertThat(Catalog.rules(id).test(key)).isEqualTo(rule);
    assertThat(Catalog.bindingActions(id).test(key)).isEqualTo(binds);
  }
}
