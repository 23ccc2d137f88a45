package org.clustergym.internal.scenario.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.clustergym.testing.LogFolder.value;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.clustergym.InputException;
import org.clustergym.env.Env;
import org.clustergym.env.FeatureTable;
import org.clustergym.env.Snapshot;
import org.clustergym.internal.placement.features.QueueFeatures;
import org.clustergym.internal.trace.ImportOptions;
import org.clustergym.testing.LogFolder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AttributeColumnsTest {
  private static final String MACHINES = "id,cpu,Rack age\na,8,3\nb,8,-1.5\n";
  private static final String TASKS =
      """
      id,submit,duration,cpu,life,heat,end
      late,60,10,1,5m,-7,70
      first,0,100,1,1m40s,-2,100
      second,0,30,1,200,-1,30
      """;

  @TempDir Path folder;

  private LogFolder log(String tasks, String... attributes) {
    return new LogFolder(folder)
        .with(
            new ImportOptions(
                Map.of(), List.of("end"), null, null, null, UTF_8, List.of(attributes)))
        .write("machines.csv", MACHINES)
        .write("tasks.csv", tasks);
  }

  private Env newEnv() {
    return log(TASKS, "life=duration", "HEAT", "rack-age").newEnv("csv", "Custom-v0");
  }

  @Test
  void tasksAndMachinesShowTheirValues() {
    Env env = newEnv();
    assertThat(env.spec().resources()).containsExactly("cpu");
    assertThat(value(env, "task", 0, "attribute.life")).isEqualTo(100);
    assertThat(value(env, "queue", 0, "attribute.life")).isEqualTo(200);
    assertThat(value(env, "machines", 1, "attribute.rack_age")).isEqualTo(-1.5f);
    env.step(0);
    assertThat(value(env, "queue", 0, "attribute.life")).isZero();
    assertThat(value(env, "machines", 0, "attribute.heat.max")).isEqualTo(-2);
    env.step(0);
    // The second task has ended, and the first is expected to last 40 s more.
    assertThat(value(env, "machines", 0, "attribute.life.max")).isEqualTo(40);
    assertThat(value(env, "machines", 0, "attribute.life.excess")).isEqualTo(260);
    assertThat(value(env, "machines", 1, "attribute.life.excess")).isEqualTo(300);
    assertThat(value(env, "machines", 0, "attribute.heat.max")).isEqualTo(-2);
    assertThat(value(env, "machines", 0, "attribute.rack_age")).isEqualTo(3);
  }

  @Test
  void theAgentTakesThemAsInputs() {
    Env env = newEnv();
    FeatureTable features = FeatureTable.ofActions(env.spec(), List.of(QueueFeatures.SET));
    features.read(env.observation());
    List<String> names = features.names();
    assertThat(features.wholeRows()[names.size() + names.indexOf("attribute.rack_age")])
        .isEqualTo((float) (-0.2 * Math.log(2.5)));
    assertThat(features.wholeRows()[names.indexOf("attribute.life.excess")])
        .isEqualTo((float) (0.2 * Math.log(101)));
  }

  @Test
  void theLargestIsThatOfTheRunningTasksAfterAnyStepOrRestore() {
    Random random = new Random(1);
    int[] lives = random.ints(200, 1, 60).toArray();
    int[] runs = random.ints(200, 1, 8).toArray();
    int[] machines = random.ints(200, 0, 2).toArray();
    Env env =
        log(
                "id,submit,duration,cpu,life\n"
                    + LogFolder.rows(200, i -> "%d,%d,%d,1,%d".formatted(i, i, runs[i], lives[i])),
                "life=duration")
            .newEnv("csv", "Custom-v0");
    for (int step = 0; step < 200; step++) {
      int now = step;
      Snapshot before = env.snapshot();
      env.step(1 - machines[step]);
      env.restore(before);
      assertThat(value(env, "machines", 0, "attribute.life.max"))
          .isEqualTo(
              IntStream.range(0, now)
                  .filter(task -> machines[task] == 0 && task + runs[task] > now)
                  .map(task -> Math.max(0, task + lives[task] - now))
                  .max()
                  .orElse(0));
      env.step(machines[step]);
    }
  }

  @Test
  void aNegativeValueMayHaveADecimalComma() {
    Env env =
        log("id;submit;duration;cpu;heat\n1;0;5;1;−1,25\n", "heat").newEnv("csv", "Custom-v0");
    assertThat(value(env, "task", 0, "attribute.heat")).isEqualTo(-1.25f);
  }

  @Test
  void otherValuesAreOtherData() {
    assertThat(log(TASKS, "life=duration", "heat").importAs("csv", "one").detailsFingerprint())
        .isNotEqualTo(
            log(TASKS.replace("-7", "-8"), "life=duration", "heat")
                .importAs("csv", "one")
                .detailsFingerprint());
  }

  @ParameterizedTest
  @CsvSource({
    "duration, what becomes of a task",
    "End time, what becomes of a task",
    "lief, have a column lief",
    "heat, names heat twice",
    "life=days, NAME=duration",
    "life, 'tasks.csv:2: life'"
  })
  void aBadAttributeIsRefused(String attribute, String message) {
    assertThatThrownBy(() -> log(TASKS, "heat", attribute).importAs("csv", "bad"))
        .isInstanceOf(InputException.class)
        .hasMessageContaining(message);
  }
}
