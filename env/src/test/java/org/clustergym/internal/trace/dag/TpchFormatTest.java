package org.clustergym.internal.trace.dag;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import org.clustergym.internal.store.Home;
import org.clustergym.internal.store.TraceStore;
import org.clustergym.testing.LogFolder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TpchFormatTest {
  private static final String STAGES = "size_gb,query,stage,tasks,mean_task_ms,parents\n";

  @TempDir Path folder;

  @Test
  void aJobKeepsItsNameHoweverASpreadsheetWritesTheNumbers() {
    new LogFolder(folder)
        .write("stages.csv", STAGES + "2.50,1.0E+01,0,1,7,\n")
        .write(
            "durations.csv", "size_gb;query;stage;level;pool;durations_ms\n2,5;10;0;5;rest;9 8\n")
        .importAs("tpch", "jobs");
    DagCatalog.Query job =
        TraceStore.open(Home.standard(), "jobs").document(DagCatalog.class).queries().get(0);
    assertThat(job.title()).isEqualTo("query 10 at size 2.5");
    assertThat(job.stages().get(0).levels().values())
        .singleElement()
        .satisfies(level -> assertThat(level.rest()).containsExactly(8, 9));
  }

  @Test
  void twoParentsWithACommaBetweenAreNotReadAsOne() {
    LogFolder files =
        new LogFolder(folder)
            .write("stages.csv", STAGES + "2,1,0,1,7,\n2,1,1,1,7,\n2,1,2,1,7,\"1,0\"\n");
    assertThatThrownBy(() -> files.importAs("tpch", "jobs"))
        .hasMessageContainingAll("stages.csv:4: parents", "spaces between");
  }
}
