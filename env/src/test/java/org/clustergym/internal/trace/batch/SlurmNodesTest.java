package org.clustergym.internal.trace.batch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.clustergym.InputException;
import org.clustergym.internal.store.Home;
import org.clustergym.internal.store.TraceStore;
import org.clustergym.internal.trace.CustomCluster;
import org.clustergym.testing.LogFolder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SlurmNodesTest {
  @TempDir Path folder;

  /** A ~ ends a line. */
  private TraceStore importWith(String nodes) {
    new LogFolder(folder)
        .write("nodes-today.txt", nodes.replace('~', '\n'))
        .write("jobs.txt", "JobID|Submit|Elapsed|AllocTRES\n1|5|00:10|cpu=1\n")
        .importAs("sacct", "nodes");
    return TraceStore.open(Home.standard(), "nodes");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "NODELIST|PARTITION|CPUS|MEMORY~n[1-2]|all*|4|1",
        "|NODELIST|PARTITION|CPUS|MEMORY|~|n1|all|4|1|~|||||~||empty|0|0|~|n2|all|4|1|",
        "NODELIST;PARTITION;CPUS;MEMORY~n1;all;4;1~NODELIST;PARTITION;CPUS;MEMORY~n2;all;4;1",
        "HOSTNAMES,PARTITION,PARTITION,CPUS,MEMORY~n1,all*,all,4,1~n2,all*,all,4,1",
        "Fri Mar 01 14:30:00 2024~NODELIST  PARTITION CPUS(A/I/O/T) MEMORY REASON~n[1,2] all 3/5/0/8 1 fan, disk"
      })
  void sinfoMayPrintAnyColumnsWithAnyUsualSeparator(String nodes) {
    TraceStore store = importWith(nodes);
    List<Long> machine = List.of(4_000_000L, 1_000_000L << 20);
    assertThat(store.document(CustomCluster.class).machines()).containsExactly(machine, machine);
    assertThat(store.machineDetails().groups()).isEqualTo(Map.of("all", List.of(0, 1)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '>',
      value = {
        "NODELIST|CPUS|MEMORY~a|4|8000~b|n/a|8000>txt:3>'n/a'",
        "NODELIST|CPUS|MEMORY~a|4|8.000>txt:2>plain digits",
        "NODELIST|CPUS|MEMORY~a|4|8000~Total|4|8000>txt:3>sum",
        "NODELIST|CPUS|MEMORY|GRES~a|4|8000|gpu:1~b|4|80>txt:3>found 3",
        "CPUS MEMORY NODELIST~4 8000>txt:2>found 2",
        "NODELIST,CPUS,MEMORY,GRES~a,4,8000,mps:100,gpu:1>txt:2>found 5",
        "NodeName=a CPUTot=4 RealMemory=8000~NodeName=b CPUTot=4>node b>cut short"
      })
  void aNodeInDoubtIsRefused(String nodes, String place, String cause) {
    assertThatThrownBy(() -> importWith(nodes))
        .isInstanceOf(InputException.class)
        .hasMessageContainingAll(place, cause);
  }
}
