package org.clustergym.internal.scenario;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.clustergym.InputException;
import org.clustergym.env.Scenario;
import org.clustergym.testing.LogFolder;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LogClusterTest {
  private static final int ORDERS = 4;

  /** The same machines, listed in several orders. */
  @BeforeAll
  static void importInEachOrder(@TempDir Path folder) {
    List<String> rows =
        new ArrayList<>(
            List.of(
                "c1,4,8000,0,all",
                "c2,4,8000,0,all",
                "c3,4,8000,0,all long",
                "g1,8,16G,2,gpu",
                "m1,4,64G,0,fat",
                "m2,4,128G,0,fat"));
    for (int order = 0; order < ORDERS; order++) {
      Collections.shuffle(rows, new Random(order));
      new LogFolder(folder)
          .write("machines.csv", "id,cpu,memory,gpu,partition\n" + String.join("\n", rows))
          .write(
              "jobs.txt",
              """
              JobID|User|Partition|Submit|Start|End|ElapsedRaw|State|AllocTRES
              1|a|gpu|1709280000|1709280000|1709280100|100|COMPLETED|cpu=1,mem=1G,gres/gpu=1,node=1
              """)
          .importAs("sacct", "machines-" + order);
    }
  }

  private static LogCluster cluster(int order, String change) {
    Map<String, ?> settings =
        Map.of(
            "workload.trace",
            "machines-" + order,
            "cluster.add",
            change,
            "workload.drop_unplaceable",
            true);
    return ((ReplaySource) Scenario.load("Batch-v0", settings).source()).cluster();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          all=+1 | adds 1 of the machines with cpu 4 and memory 8000 MiB in all
          all=-1 | removes 1 of the machines with cpu 4 and memory 8000 MiB in all
          x0.8   | removes 1 of the machines with cpu 4 and memory 8000 MiB in all
          gpu==3 | adds 2 of the machines with cpu 8 and gpu 2 and memory 16 GiB in gpu
          g1=-1  | removes 1 of the machines with cpu 8 and gpu 2 and memory 16 GiB in gpu; leaves no machine in gpu
          gpu[gpu=8,memory=512G]=+2 | adds 2 of the machines with cpu 8 and gpu 8 and memory 512 GiB in gpu
          fat[memory=1T]=1, x1.01   | adds 1 of the machines with cpu 4 and memory 1024 GiB in fat
          """)
  void aChangeDoesNotDependOnTheOrderOfRows(String change, String told) {
    for (int order = 0; order < ORDERS; order++) {
      assertThat(String.join("; ", cluster(order, change).changes())).isEqualTo(told);
    }
  }

  @Test
  void aFactorKeepsEachPartitionWhileItCan() {
    for (int order = 0; order < ORDERS; order++) {
      LogCluster smaller = cluster(order, "x0.67");
      assertThat(smaller.machines()).isEqualTo(4);
      assertThat(smaller.pools().values()).noneMatch(List::isEmpty);
      assertThat(cluster(order, "x2").pools().values().stream().map(List::size))
          .containsExactly(6, 4, 2, 2);
      assertThat(cluster(order, "x1.5").changes()).isEqualTo(cluster(0, "x1.5").changes());
    }
  }

  @Test
  void aFactorShrinksAPoolWhoseMachinesDifferSlightlyLikeAnyOther(@TempDir Path folder) {
    new LogFolder(folder)
        .write(
            "machines.csv",
            "id,cpu,partition\n"
                + LogFolder.rows(20, i -> "a%d,%d,a\nb%1$d,4000,b".formatted(i, 8000 + i)))
        .write("tasks.csv", "id,submit,duration,cpu\nx,0,1,1\n")
        .importAs("csv", "machines-alike");
    Scenario halved =
        Scenario.load(
            "Custom-v0", Map.of("workload.trace", "machines-alike", "cluster.add", "x0.5"));
    assertThat(((ReplaySource) halved.source()).cluster().pools().values().stream().map(List::size))
        .containsExactly(10, 10);
  }

  @Test
  void addedMachinesAndPoolsOfAFixedSizeHaveNoHistory() {
    LogCluster cluster = cluster(0, "gpu=+1 fat==2");
    assertThat(IntStream.range(0, cluster.machines()).filter(cluster::keepsHistory)).hasSize(4);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          fat=+1         | the machines of fat differ. Name one of them, such as m1
          all=-4         | more such machines than the cluster can spare
          gpu[fpga=1]=+1 | resource 'fpga'
          gpu[gpu=1]=-1  | can only be added
          gpu=+200000    | over 100,000 machines
          gpu            | a machine or partition and a count
          gpus=1         | machine or partition 'gpus'
          """)
  void aBadChangeIsRefused(String change, String cause) {
    assertThatThrownBy(() -> cluster(1, change))
        .isInstanceOf(InputException.class)
        .hasMessageContaining(cause);
  }
}
