package org.clustergym.internal.scenario.batch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.Map;
import org.clustergym.env.Env;
import org.clustergym.env.EpisodeResult;
import org.clustergym.env.Scenario;
import org.clustergym.env.Snapshot;
import org.clustergym.testing.LogFolder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Release 0.2.0 wrote these snapshots, and gave these figures. Never remake them. */
class StoredSnapshotTest {
  @ParameterizedTest
  @CsvSource({
    "easy, 654000000, 2.779141960274411",
    "conservative, 500000000, 3.0930181497182763",
    "none, 586000000, 5.2820705897272715"
  })
  void oneOfSeveralPartitionsGoesOnAsItDid(
      String backfill, long micros, double score, @TempDir Path folder) {
    new LogFolder(folder)
        .write(
            "machines.csv", "id,cpu,memory,partition\na1,8,64000,a\na2,8,64000,a\nb1,8,64000,b\n")
        .write(
            "jobs.txt",
            "JobID|Partition|Submit|ElapsedRaw|TimelimitRaw|State|AllocTRES\n"
                + LogFolder.rows(
                    60,
                    i ->
                        "%d|%s|%d|%d|%d|COMPLETED|cpu=%d,mem=1G,node=1"
                            .formatted(
                                i,
                                i % 3 == 0 ? "b" : "a",
                                1_700_000_000 + 20 * i,
                                30 + i * 37 % 200,
                                4 + i % 5,
                                1 + i * 5 % 8)))
        .importAs("sacct", "two-partitions");
    Snapshot stored = Snapshot.read(Path.of("src/test/resources/snapshots-2", backfill + ".json"));
    Env env = stored.newEnv();
    assertThat(env.nowMicros()).isEqualTo(micros);
    EpisodeResult result = LogFolder.firstFit(env);
    assertThat(result.score()).isEqualTo(score);
    assertThat(result.illegalActions()).isZero();

    Env asSlurm =
        Scenario.load(
                "Batch-v0", Map.of("workload.trace", "two-partitions", "batch.backfill", backfill))
            .withFixedShape()
            .newEnv("all");
    assertThatThrownBy(() -> asSlurm.restore(stored))
        .hasMessageContaining("batch.one_queue is true");
  }
}
