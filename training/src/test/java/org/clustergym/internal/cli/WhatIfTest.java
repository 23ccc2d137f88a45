package org.clustergym.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntUnaryOperator;
import org.clustergym.internal.whatif.Answer;
import org.clustergym.testing.LogFolder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What-if answers for made-up logs whose waits can be worked out by hand. */
class WhatIfTest {
  private static final long MARCH_2024 = 1_709_280_000;
  private static final int WEEK = 7 * 86_400;
  private static final Path VERSION_1 = Cli.ROOT.resolve("training/src/test/resources/whatif-1");

  @TempDir Path folder;

  private Path out() {
    return folder.resolve("answer");
  }

  private Answer ask(String flags) {
    return Answer.FORMAT.fromJson(
        Cli.run(("whatif what-if " + flags).strip() + " --json --out", out()).json(), "the output");
  }

  private void importTasks(String machines, String tasks) {
    new LogFolder(folder.resolve("log"))
        .write("machines.csv", machines)
        .write("tasks.csv", tasks)
        .importAs("csv", "what-if");
  }

  private void importJobs(String machines, String... jobs) {
    new LogFolder(folder.resolve("log"))
        .write("machines.csv", "id,cpu,gpu,memory,partition\n" + machines)
        .write("config.txt", "AccountingStorageEnforce = none\n")
        .write(
            "jobs.txt",
            "JobID|User|Partition|Submit|Start|End|ElapsedRaw|TimelimitRaw|State|AllocTRES\n"
                + String.join("", jobs))
        .importAs("sacct", "what-if");
  }

  /** It runs for 100 s. Its user is named after its partition. */
  private static String job(Object id, String partition, int submit, int wait, String asked) {
    long start = MARCH_2024 + submit + wait;
    return "%s|%2$s-user|%s|%d|%d|%d|100|2|COMPLETED|mem=1G,%s\n"
        .formatted(id, partition, MARCH_2024 + submit, start, start + 100, asked);
  }

  @Test
  void itComparesWithTheRecordAndSaysWhatItAdded() throws IOException {
    importTasks("id,cpu\n<a>,4\n", "id,submit,duration,cpu,start\n=x,0,100,4,0\ny,10,50,4,100\n");
    Answer answer = ask("--nodes <a>=+1 --load 2");
    assertThat(Objects.requireNonNull(answer.recorded()).meanWaitS()).isEqualTo(45);
    assertThat(answer.trusted()).isTrue();
    assertThat(answer.cases())
        .extracting(each -> each.difference().value())
        .containsExactly(0.0, 2.5, -45.0, -45.0);
    assertThat(answer.headline())
        .startsWith("The best case, “first-fit, <a>=+1”, cuts the mean wait from 45 s to 0 s");
    assertThat(out().resolve("index.html"))
        .content()
        .contains("first-fit, &lt;a&gt;=+1 (and 1 more): adds")
        .containsOnlyOnce("adds 1 of the machines with cpu 4")
        .contains("whatif what-if --nodes &apos;&lt;a&gt;=+1&apos; --load 2")
        .doesNotContain("<a>=");
    assertThat(Files.readAllLines(out().resolve("jobs.csv")))
        .endsWith("'=x,,1,0,100,0,0,0,0,0", "y,,1,10,50,90,90,95,0,0");
    assertThat(Answer.FORMAT.read(out().resolve("whatif.json"))).isEqualTo(answer);
    assertThat(Files.getPosixFilePermissions(out()))
        .isEqualTo(PosixFilePermissions.fromString("rwx------"));
    assertThat(Files.getPosixFilePermissions(out().resolve("jobs.csv")))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
  }

  @Test
  void aGainForMostNamesThoseWhoLose() {
    importJobs(
        "c1,4,0,8000,cpu\ng1,4,1,8000,gpu\ng2,4,1,8000,gpu\n",
        job(1, "cpu", 0, 0, "cpu=4,node=1"),
        job(2, "cpu", 10, 90, "cpu=4,node=1"),
        job(3, "cpu", 20, 180, "cpu=4,node=1"),
        job(4, "gpu", 0, 0, "cpu=4,gres/gpu=1,node=1"),
        job(5, "gpu", 40, 0, "cpu=4,gres/gpu=1,node=1"));
    Answer answer = ask("--nodes cpu=+1,gpu=-1");
    assertThat(answer.headline())
        .contains("cuts the mean wait from 54 s to 28 s, by 48%. That change, -26 s")
        .contains("is beyond noise")
        .contains("Waits grow for partition gpu (from 0 s to 30 s) and user gpu-user");
    assertThat(answer.cases().get(1).groups())
        .extracting(Answer.CaseGroup::by, Answer.CaseGroup::meanWaitS, Answer.CaseGroup::loses)
        .containsExactly(
            tuple("size", 28.0, false),
            tuple("partition", 80 / 3.0, false),
            tuple("partition", 30.0, true),
            tuple("user", 80 / 3.0, false),
            tuple("user", 30.0, true));

    // The last job ends after 300 s, in which 2 GPUs are each held for 100 s.
    Answer.Usage usage = Objects.requireNonNull(answer.cases().get(0).usage());
    assertThat(usage.nodeHours()).isCloseTo(3 * 300 / 3600.0, within(1e-9));
    assertThat(usage.pools()).extracting(Answer.Pool::nodes).containsExactly(1.0, 2.0);
    Answer.Use gpus = usage.resources().get(1);
    assertThat(gpus.utilisation()).isCloseTo(1 / 3.0, within(1e-6));
    assertThat(gpus.idle()).isCloseTo(4 / 3.0, within(1e-6));
  }

  @Test
  void aCaseThatLosesJobsIsNoGainAndOneThatChangesNothingSaysSo() {
    importJobs(
        "n1,4,0,8000,p\nn2,4,0,8000,p\n",
        job(1, "p", 0, 0, "cpu=8,node=2"),
        job(2, "p", 10, 90, "cpu=8,node=2"));
    Answer answer = ask("--capacity 0.5 --capacity 1.1 --capacity 1.5");
    assertThat(answer.cases()).extracting(Answer.Case::lost).containsExactly(0, 2, 0, 0);
    assertThat(answer.cases().get(1).leftOut()).isEqualTo(2);
    assertThat(answer.headline())
        .startsWith("No case lowers the mean wait of 45 s")
        .contains("capacity 0.5” cannot run every job");
    assertThat(answer.cases().get(2).changes())
        .containsExactly("a capacity of 1.1 rounds to the same cluster");
    assertThat(answer.cases().get(3).changes())
        .containsExactly(
            "adds 1 of the machines with cpu 4 and memory 8000 MiB in p", "changes no job's wait");
    assertThat(Cli.run("whatif what-if --capacity 0.5 --out", out()).out())
        .containsPattern("capacity 0.5 +– +cannot run 2 jobs +– +– +–");
  }

  @Test
  void eachRunOfARequeuedJobKeepsItsOwnRow() throws IOException {
    importJobs(
        "n1,4,0,8000,p\nn2,4,0,8000,p\n",
        job(1, "p", 0, 0, "cpu=8,node=2").replace("COMPLETED", "REQUEUED"),
        job(2, "p", 150, 0, "cpu=4,node=1"),
        job(1, "p", 200, 0, "cpu=4,node=1"));
    ask("--nodes p=-1");
    assertThat(Files.readAllLines(out().resolve("jobs.csv")))
        .endsWith("1,p,1,0,100,0,0,", "2,p,0.5,150,100,0,0,0", "1,p,0.5,200,100,0,0,50");
  }

  /** In each of six weeks two jobs come together, so that the replay's waits are 0 and 100 s. */
  private Answer weeksThatRecord(IntUnaryOperator secondWait) {
    importJobs(
        "n1,4,0,8000,p\n",
        LogFolder.rows(
            12,
            i ->
                job(i, "p", i / 2 * WEEK, i % 2 * secondWait.applyAsInt(i / 2), "cpu=4,node=1")
                    .strip()));
    return ask("--nodes p=+1");
  }

  @Test
  void errorsThatCancelAreNoMatch() {
    assertThat(weeksThatRecord(week -> 110).trusted()).isTrue();

    Answer answer = weeksThatRecord(week -> week < 2 ? 100 : week % 2 * 200);
    assertThat(Objects.requireNonNull(answer.recorded()).replayedMeanWaitS())
        .isEqualTo(answer.recorded().meanWaitS());
    assertThat(answer.trusted()).isFalse();
    assertThat(answer.verdict()).contains("off in 4 of 6 weeks (2024-03-22, 2024-04-05, ");
    assertThat(answer.headline()).contains("not trusted");
    assertThat(answer.cases().get(1).difference().high()).isEqualTo(-50);
  }

  @Test
  void theWeeksOfAnSwfLogHaveTheDatesOfItsHeader() {
    String jobs =
        "; MaxProcs: 4\n"
            + LogFolder.rows(
                4, i -> "%d %d 0 9 1 -1 -1 1 9 -1 1 1 1 1 1 1 -1 -1".formatted(i, i * WEEK));
    LogFolder log = new LogFolder(folder.resolve("log"));
    String undated = log.write("log.swf", jobs).importAs("swf", "what-if").detailsFingerprint();
    assertThat(ask("").groups()).last().extracting(Answer.Group::name).isEqualTo("4");

    log.write("log.swf", "; UnixStartTime: " + MARCH_2024 + "\n" + jobs);
    assertThat(log.importAs("swf", "what-if").detailsFingerprint()).isEqualTo(undated);
    assertThat(ask("").groups()).last().extracting(Answer.Group::name).isEqualTo("2024-03-22");
  }

  @Test
  void aPartitionThatIsOffWithholdsTrust() {
    importJobs(
        "a1,4,0,8000,a\nb1,4,0,8000,b\n",
        job(1, "a", 0, 0, "cpu=4,node=1"),
        job(2, "a", 10, 0, "cpu=4,node=1"),
        job(3, "b", 0, 90, "cpu=4,node=1"));
    Answer answer = ask("");
    assertThat(Objects.requireNonNull(answer.recorded()).off()).isFalse();
    assertThat(answer.trusted()).isFalse();
    assertThat(answer.verdict()).contains("2 of 2 partitions (a and b)");
  }

  @Test
  void theFewestNodesAreFoundForEachPoolAndPolicy() {
    // Three CPU jobs and two GPU jobs overlap. The third CPU job would wait 50 s for the first.
    importJobs(
        LogFolder.rows(7, i -> "c%d,4,0,8000,cpu".formatted(i))
            + "g1,4,2,8000,gpu\nm1,4,0,64000,idle\n",
        job(1, "cpu", 0, 0, "cpu=4,node=1"),
        job(2, "cpu", 10, 0, "cpu=4,node=1"),
        job(3, "cpu", 50, 0, "cpu=4,node=1"),
        job(4, "gpu", 0, 0, "cpu=1,gres/gpu=2,node=1"),
        job(5, "gpu", 10, 90, "cpu=1,gres/gpu=1,node=1"));
    Answer answer = ask("--fewest-nodes 1m --policy sjf");
    assertThat(answer.cases().subList(2, 4))
        .extracting(Answer.Case::policy, Answer.Case::fewest, Answer.Case::maxWaitS)
        .containsExactly(
            tuple("site", fewest(60, 100, 2, 2), 50.0), tuple("sjf", fewest(60, 100, 2, 2), 50.0));
    assertThat(answer.headline())
        .startsWith(
            "The fewest nodes that keep every wait within 60 s are 2 of cpu, 2 of gpu and 0")
        .contains(
            "0.22 node-hours in place of 0.50. The mean number of idle GPUs is 2.5 in place of 0.50");
    assertThat(ask("--fewest-nodes 0").cases().get(1).fewest()).isEqualTo(fewest(0, 100, 3, 2));
    assertThat(ask("--fewest-nodes 0 --percentile 80").cases().get(1).fewest())
        .isEqualTo(fewest(0, 80, 3, 1));
  }

  private static Answer.Fewest fewest(double limit, double percentile, int cpu, int gpu) {
    return new Answer.Fewest(limit, percentile, Map.of("cpu", cpu, "gpu", gpu, "idle", 0), 0);
  }

  @Test
  void theAnswerDoesNotDependOnTheThreads() {
    LogFolder.custom(folder.resolve("log"), 120).importAs("csv", "what-if");
    String flags = "--policy best-fit --nodes a=+1 --replays 5 --threads ";
    assertThat(ask(flags + 3)).isEqualTo(ask(flags + 1));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --replays 2                     | --replays is 1, or from 5
          --fewest-nodes soon             | --fewest-nodes takes the longest wait
          --percentile 99                 | goes with --fewest-nodes
          --limit max_wait_s              | goes with --recommend
          --recommend mean_wait_s         | this log came with none
          --change PriorityWeightAge=1    | this log came with none
          --backfill easy                 | --backfill is for a log from import sacct or swf
          --nodes b=+1                    | machine or partition 'b'
          --policy bets-fit               | best-fit
          """)
  void aBadQuestionIsRefusedAndWritesNothing(String flags, String cause) {
    importTasks("id,cpu\na,4\n", "id,submit,duration,cpu\nx,0,100,4\n");
    Cli refused = Cli.run("whatif what-if " + flags + " --out", out());
    assertThat(refused.exit()).isOne();
    assertThat(refused.err()).contains(cause);
    assertThat(out()).doesNotExist();
  }

  /** Release 0.2.0 wrote these two files. Never remake them. */
  @Test
  void anAnswerOfVersion1OpensAndIsReplaced() throws IOException {
    Answer old = Answer.FORMAT.read(VERSION_1.resolve("recorded.json"));
    assertThat(old.recorded()).isEqualTo(new Answer.Group("all", "all", 3, 30, 30, false));
    assertThat(old.groups()).hasSize(4);
    assertThat(old.cases())
        .extracting(Answer.Case::name, Answer.Case::meanWaitS, Answer.Case::lost)
        .containsExactly(tuple("first-fit", 30.0, 0), tuple("first-fit, a=-1", 0.0, 2));
    assertThat(Answer.FORMAT.read(VERSION_1.resolve("no-starts.json")).recorded()).isNull();

    Files.copy(
        VERSION_1.resolve("recorded.json"), Files.createDirectory(out()).resolve("whatif.json"));
    importTasks("id,cpu\na,4\n", "id,submit,duration,cpu\nx,0,100,4\n");
    assertThat(ask("").verdict()).contains("gives no start times");
  }
}
