package org.clustergym.internal.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.clustergym.internal.io.Disk;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Names that differ by an accent stay apart, or the import is refused. */
class EncodingTest {
  private static final String SLS =
      """
      {"job.start.ms": 0, "job.tasks": [{"container.duration.ms": 5}], "%s": "b"}
      {"job.start.ms": 0, "job.tasks": [{"container.duration.ms": 5}], "%<s": "bü"}
      """;
  private static final String TASKS = "id,submit,duration,cpu,%s\na,0,5,1,b\nb,0,5,1,bü\n";
  private static final String MACHINES = "id,cpu\nm,1\n";
  private static final String SACCT =
      """
      JobID|%s|Submit|Start|End|ElapsedRaw|State|AllocTRES
      1|bö|1700000000|1700000000|1700000005|5|COMPLETED|cpu=1,node=1
      2|bü|1700000000|1700000005|1700000010|5|COMPLETED|cpu=1,node=1
      """;

  @TempDir Path folder;

  private Cli importing(String format, Map<String, String> files, Charset charset, String flags) {
    files.forEach((name, text) -> Disk.replace(folder.resolve(name), text.getBytes(charset)));
    return Cli.run("import %s --name encoded --replace --json%s".formatted(format, flags), folder);
  }

  static Stream<Arguments> used() {
    return Stream.of(
        Arguments.of(
            "csv",
            Map.of("tasks.csv", TASKS.formatted("job"), "machines.csv", MACHINES),
            "tasks.csv:3"),
        Arguments.of(
            "csv",
            Map.of(
                "tasks.csv",
                "id,submit,duration,cpu\na,0,5,1\n",
                "machines.csv",
                "id,cpu\nö,1\nü,1\n"),
            "machines.csv:2"),
        Arguments.of(
            "sacct",
            Map.of("jobs.txt", SACCT.formatted("User"), "machines.csv", MACHINES),
            "jobs.txt:2"),
        Arguments.of("yarn-sls", Map.of("jobs.json", SLS.formatted("job.user")), "jobs.json:2"),
        Arguments.of(
            "yarn-sls",
            Map.of(
                "jobs.json",
                SLS.formatted("note"),
                "fair-scheduler.xml",
                "<allocations>\n<queue name='bü'/></allocations>"),
            "fair-scheduler.xml:2"),
        Arguments.of(
            "tpch",
            Map.of("stages.csv", "size_gb,query,stage,tasks,mean_task_ms,parents\n1,bü,0,1,5,\n"),
            "stages.csv:2"));
  }

  @ParameterizedTest
  @MethodSource("used")
  void aNameIsRefusedUntilItsEncodingIsGiven(
      String format, Map<String, String> files, String place) {
    JsonNode clean = importing(format, files, UTF_8, "").json();
    Cli refused = importing(format, files, ISO_8859_1, "");
    assertThat(refused.exit()).isOne();
    assertThat(refused.err()).contains(place, "is not valid UTF-8", "--encoding");
    JsonNode named = importing(format, files, ISO_8859_1, " --encoding latin-1").json();
    for (String key : new String[] {"fingerprint", "details_fingerprint"}) {
      assertThat(named.get(key)).isNotNull().isEqualTo(clean.get(key));
    }
  }

  static Stream<Arguments> unused() {
    return Stream.of(
        Arguments.of(
            "csv",
            Map.of(
                "tasks.csv", TASKS.formatted("größe"), "machines.csv", "id,cpu,room\nm,1,Süd\n")),
        Arguments.of(
            "sacct", Map.of("jobs.txt", SACCT.formatted("JobName"), "machines.csv", MACHINES)),
        Arguments.of(
            "swf",
            Map.of(
                "log.swf",
                "; Note: Umeå\n; MaxProcs: 2\n1 0 0 5 1 -1 -1 1 9 -1 1 1 1 1 1 1 -1 -1\n")),
        Arguments.of(
            "yarn-sls",
            Map.of(
                "jobs.json",
                SLS.formatted("note"),
                "fair-scheduler.xml",
                "<allocations><!-- für --></allocations>")));
  }

  @ParameterizedTest
  @MethodSource("unused")
  void aFieldThatIsNeverReadDoesNoHarm(String format, Map<String, String> files) {
    assertThat(importing(format, files, ISO_8859_1, "").json().get("fingerprint").asText())
        .isNotEmpty();
  }

  @Test
  void anUnknownEncodingIsNamed() {
    assertThat(importing("csv", Map.of(), UTF_8, " --encoding utf-9").err())
        .contains("unknown encoding 'utf-9'");
  }
}
