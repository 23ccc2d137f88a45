package org.clustergym.internal.trace;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.clustergym.InputException;
import org.clustergym.env.Env;
import org.clustergym.env.Scenario;
import org.clustergym.env.Snapshot;
import org.clustergym.internal.io.Quantities;
import org.clustergym.internal.io.Text;
import org.clustergym.internal.io.Times;
import org.clustergym.internal.store.TraceFormats;
import org.clustergym.internal.trace.hadoop.ClusterFiles;
import org.clustergym.internal.trace.hadoop.LoadSpec;
import org.clustergym.internal.trace.hadoop.ResourceTypes;
import org.clustergym.internal.util.Progress;
import org.clustergym.testing.GpuFolder;
import org.clustergym.testing.LogFolder;
import org.clustergym.trace.TraceSink;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Damaged input is read or refused with a message. It never gets any other exception. */
class FuzzTest {
  private static final int CASES = 400;
  private static final List<String> PIECES =
      List.of(
          "",
          "-",
          "-1",
          "0",
          "1e999",
          "99999999999999999999",
          ".",
          "\"",
          ",",
          "\n",
          "|",
          "{",
          "}",
          "[",
          "]",
          "<",
          "&",
          "null",
          "%",
          "=",
          ":",
          "é",
          "\0",
          " ");

  @TempDir Path folder;

  private static String damage(String text, Random random) {
    StringBuilder damaged = new StringBuilder(text);
    for (int edits = 1 + random.nextInt(2); edits > 0; edits--) {
      int at = random.nextInt(damaged.length());
      damaged.replace(at, at + random.nextInt(4), PIECES.get(random.nextInt(PIECES.size())));
    }
    return random.nextInt(10) == 0
        ? damaged.substring(0, random.nextInt(damaged.length()))
        : damaged.toString();
  }

  private static void fuzz(String clean, Consumer<String> parser) {
    parser.accept(clean);
    Random random = new Random(1);
    int refused = 0;
    for (int i = 0; i < CASES; i++) {
      String damaged = damage(clean, random);
      try {
        parser.accept(damaged);
      } catch (InputException e) {
        refused++;
      } catch (RuntimeException e) {
        throw new AssertionError(damaged, e);
      }
    }
    assertThat(refused).isPositive();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "csv",
        "staging",
        "yarn-sls",
        "yarn-rumen",
        "swf",
        "sacct",
        "sacct json",
        "sacct sinfo",
        "sacct scontrol",
        "sacct site",
        "kubernetes",
        "tpch",
        "alibaba-gpu-2023",
        "google-2011",
        "google-2019"
      })
  void readers(String format) throws IOException {
    Path input = folder.resolve("input");
    LogFolder files = new LogFolder(input);
    switch (format) {
      case "csv" -> LogFolder.custom(input, 4);
      case "staging" -> LogFolder.staging(input, 4);
      case "yarn-sls" ->
          LogFolder.yarn(input, 2)
              .write(
                  "nodes.json",
                  "{\"rack\": \"r\", \"nodes\": [{\"node\": \"n\", \"vcores\": 4, \"labels\": \"a\"}]}");
      case "yarn-rumen" ->
          files.write(
              "a.json",
              "{\"jobID\": \"j\", \"submitTime\": 5, \"mapTasks\": [{\"attempts\": [{\"startTime\": 6, \"finishTime\": 9}]}]}");
      case "swf" ->
          files.write(
              "a.swf", "; MaxNodes: 2\n; MaxProcs: 8\n1 0 0 9 8 -1 5 -1 -1 -1 1 1 1 1 1 1 -1 -1\n");
      case "sacct" ->
          files
              .write("machines.csv", "id,cpu,memory,gpu\na,4,8G,1\nb,4,8G,1\n")
              .write(
                  "a.txt",
                  """
              JobID|JobName|Submit|Start|End|Elapsed|ReqMem|AllocTRES|AllocGRES|Comment
              1|a|b|2024-03-01T10:00:00|2024-03-01T10:00:00|Unknown|1-00:00:10|2Gc|cpu=4,node=2|gpu:1|c
              d
              """);
      case "sacct json" ->
          files
              .write("machines.csv", "id,cpu\na,4\n")
              .write(
                  "a.json",
                  """
              {"jobs": [{"job_id": 1, "time": {"submission": 5, "start": 6, "end": 9, "elapsed": 3},
                "tres": {"allocated": [{"type": "cpu", "count": 2}]}}]}""");
      case "sacct sinfo", "sacct scontrol" ->
          files
              .write("a.txt", "JobID|Submit|Elapsed|AllocTRES\n1|5|00:10|cpu=2,mem=1G\n")
              .write(
                  "nodes.txt",
                  format.endsWith("sinfo")
                      ? "CPUS(A/I/O/T)|MEMORY|GRES|NODELIST\n0/8/0/8|8000|gpu:a:2(S:0)|n[1-2]\n"
                      : "NodeName=n CPUTot=4\n RealMemory=8000 Gres=gpu:2 Partitions=a,b\n");
      case "sacct site" ->
          files
              .write(
                  "a.txt",
                  "JobID|Submit|Elapsed|State|ReqTRES\n1|5|00:10||cpu=2\n2_[1-3%2]|6||PENDING|cpu=1\n")
              .write(
                  "nodes.json",
                  "{\"nodes\": [{\"name\": \"n1\", \"cpus\": 4, \"real_memory\": 9}]}")
              .write("slurm.conf", "PriorityMaxAge=1-2 SchedulerParameters=bf_window=9\n")
              .write("qos.txt", "Name|UsageFactor|MaxTRESPU\nq|1.5|cpu=4,mem=1G\n")
              .write("event.txt", "NodeName|TimeStart|TimeEnd|State\nn1|6|9|DOWN\n");
      case "kubernetes" ->
          files.write(
              "a.json",
              """
              {"items": [{"kind": "Node", "metadata": {"name": "a"}, "status": {"allocatable": {"cpu": "4", "pods": "9"}}},
                {"kind": "Pod", "metadata": {"name": "p", "creationTimestamp": "2024-03-01T00:00:00Z"},
                 "spec": {"nodeName": "a", "containers": [{"resources": {"requests": {"cpu": "500m"}}}]}}]}""");
      case "tpch" ->
          files
              .write(
                  "stages.csv",
                  "size_gb,query,stage,tasks,mean_task_ms,parents\n2,1,0,3,1.5,\n2,1,1,1,7,0\n")
              .write(
                  "durations.csv",
                  "size_gb,query,stage,level,pool,durations_ms\n2,1,0,5,rest,14 15\n");
      case "google-2011" ->
          files
              .write("machine_events/part-00000-of-00001.csv", "0,1,0,p,0.5,0.5\n")
              .write(
                  "task_events/part-00000-of-00001.csv",
                  "0,,1,0,,0,u,1,2,0.1,0.1,0,0\n5,,1,0,1,1,u,1,2,0.1,0.1,0,0\n");
      case "google-2019" ->
          files
              .write(
                  "machine_events.json",
                  "{\"time\": \"0\", \"machine_id\": \"1\", \"type\": 1, \"capacity\": {\"cpus\": 1, \"memory\": 1}}")
              .write(
                  "instance_events.json",
                  "{\"time\": \"5\", \"type\": 0, \"collection_id\": \"1\", \"instance_index\": 0, \"priority\": 3}");
      default -> GpuFolder.random(input, 1).write();
    }
    try (Stream<Path> all = Files.walk(input)) {
      for (Path file : all.filter(Files::isRegularFile).toList()) {
        String clean = Files.readString(file);
        fuzz(
            clean,
            text -> {
              overwrite(file, text);
              TraceFormats.named(format.split(" ", 2)[0]).read(input, new Discard(folder));
            });
        overwrite(file, clean);
      }
    }
  }

  private static void overwrite(Path file, String text) {
    try {
      Files.writeString(file, text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Test
  void hadoopsFilesAndSettings() {
    fuzz(
        Text.packaged("yarn/fair-scheduler.xml").content(),
        text ->
            new ClusterFiles(List.of(), Optional.of(new Text("x", text)))
                .scheduler(ResourceTypes.DEFAULT));
    fuzz(Text.packaged("yarn/workload.json").content(), text -> new LoadSpec(new Text("x", text)));
    fuzz(
        "memory-mb=4Gi, vcores=2",
        text ->
            Scenario.load(
                    "YarnQueues-v0",
                    Map.of(
                        "cluster.node",
                        text,
                        "cluster.machines",
                        2,
                        "workload.drop_unplaceable",
                        true))
                .newEnv("train")
                .reset(0));
    fuzz(
        "10 1 resize 20 0.5; 3 0 crash",
        text ->
            Scenario.load("YarnQueues-v0", Map.of("faults.schedule", text, "cluster.machines", 2))
                .newEnv("train")
                .reset(0));
  }

  @Test
  void amountsAndTimes() {
    fuzz("1.5e3Gi", Quantities::amount);
    fuzz("1-02:03:04.5", Times::duration);
    fuzz("2024-03-01T10:00:00.5+01:00", Times::moment);
    fuzz("1h2m3.5s", Times::duration);
  }

  @Test
  void snapshots() {
    Env env = Scenario.load("BorgSynth-v0", Map.of("cluster.machines", 2)).newEnv("train");
    env.step(env.reset(1).nextLegal(0));
    fuzz(env.snapshot().text(), text -> env.restore(Snapshot.parse(text)));
  }

  private record Discard(Path scratch) implements TraceSink {
    @Override
    public void epoch(long unixSeconds) {}

    @Override
    public void details(MachineDetails machines) {}

    @Override
    public void attach(String name, Object value) {}

    @Override
    public Progress progress() {
      return Progress.NONE;
    }

    @Override
    public ImportOptions options() {
      return ImportOptions.NONE;
    }

    @Override
    public void row(Table table, long[] row) {}

    @Override
    public void skipped(String reason) {}

    @Override
    public long symbol(String name) {
      return Symbols.digest(name);
    }

    @Override
    public void irregular(String rule, long count) {}

    @Override
    public void document(Object value, Map<String, Long> rows) {}
  }
}
