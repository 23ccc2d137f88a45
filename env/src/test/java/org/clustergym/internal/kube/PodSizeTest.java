package org.clustergym.internal.kube;

import static org.assertj.core.api.Assertions.assertThat;
import static org.clustergym.testing.KubeObject.pod;

import java.math.BigDecimal;
import java.util.Map;
import org.clustergym.testing.KubeObject;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PodSizeTest {
  @Test
  void aRequestIsCountedAsTheSchedulerCountsIt() {
    KubeObject pod =
        pod("p", 0, "1")
            .with(
                "/spec",
                """
                {'overhead': {'cpu': '250m'},
                 'initContainers': [{'restartPolicy': 'Always', 'resources': {'requests': {'cpu': '1', 'memory': '100M'}}},
                                    {'resources': {'requests': {'cpu': '3', 'memory': '1M'}}}],
                 'containers': [{'resources': {'requests': {'cpu': '0.5'}, 'limits': {'cpu': '9', 'memory': '1Gi', 'nvidia.com/gpu': '2'}}}, {}]}""");
    assertThat(PodSize.granted(pod.json()))
        .isEqualTo(
            new PodSize(
                Map.of(
                    "cpu",
                    new BigDecimal("4.250"),
                    "memory",
                    BigDecimal.valueOf(100_000_000 + (1 << 30)),
                    "nvidia.com/gpu",
                    BigDecimal.valueOf(2),
                    "pods",
                    BigDecimal.ONE),
                // The empty container's 100m stays within what the init container needs.
                Map.of("memory", BigDecimal.valueOf(200 << 20))));
  }

  @Test
  void aRequestOfZeroIsNotOneThatWasLeftOut() {
    assertThat(PodSize.granted(pod("p", 0, "0").json()).assumed()).containsOnlyKeys("memory");
  }

  @ParameterizedTest
  @CsvSource({"Infeasible,1", "Deferred,64"})
  void aPendingResizeIsNotGrantedAndIsHeldUnlessItIsInfeasible(String reason, int held) {
    KubeObject pod =
        pod("p", 0, "64")
            .with(
                "/status/conditions", "[{'type': 'PodResizePending', 'reason': '" + reason + "'}]")
            .with(
                "/status/containerStatuses",
                "[{'name': 'c', 'resources': {'requests': {'cpu': '1'}}}]");
    assertThat(PodSize.granted(pod.json()).request().get("cpu")).isEqualByComparingTo("1");
    assertThat(PodSize.held(pod.json()).request().get("cpu"))
        .isEqualByComparingTo(BigDecimal.valueOf(held));
  }
}
