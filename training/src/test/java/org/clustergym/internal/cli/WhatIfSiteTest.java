package org.clustergym.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.function.IntPredicate;
import org.clustergym.internal.evaluation.Estimate;
import org.clustergym.internal.whatif.Answer;
import org.clustergym.testing.LogFolder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What-if answers for Slurm sites that come with their settings. */
class WhatIfSiteTest {
  private static final long MARCH_2024 = 1_709_251_200;
  private static final String BY_AGE =
      """
      PriorityType = priority/multifactor
      PriorityWeightAge = 1000
      PriorityMaxAge = 01:00:00
      PriorityCalcPeriod = 00:01:00
      AccountingStorageEnforce = none
      """;

  @TempDir Path folder;

  /** On one node of 4 CPUs. */
  private void importSite(String config, String jobs) {
    new LogFolder(folder.resolve("log"))
        .write("machines.csv", "id,cpu,memory,partition\nn1,4,8000,p\n")
        .write("config.txt", config)
        .write(
            "jobs.txt",
            "JobID|User|Partition|Submit|Start|End|ElapsedRaw|TimelimitRaw|State|AllocTRES|ReqTRES\n"
                + jobs)
        .importAs("sacct", "site");
  }

  /** Its limit is its run time. */
  private static String ran(int id, int submit, int wait, int minutes, int cpus) {
    long start = MARCH_2024 + submit + wait;
    return "%d|u|p|%d|%d|%d|%d|%d|COMPLETED|cpu=%d,node=1|cpu=%7$d,node=1\n"
        .formatted(
            id, MARCH_2024 + submit, start, start + 60L * minutes, 60 * minutes, minutes, cpus);
  }

  private Answer ask(String flags) {
    return Answer.FORMAT.fromJson(
        Cli.run("whatif site --json " + flags + " --out", folder.resolve("answer")).json(),
        "the output");
  }

  /**
   * Ten rounds in which a job of the whole node and then four small ones queue behind a first job.
   * Small jobs should go first if they are short, and last if they are long.
   */
  private void importRounds(IntPredicate smallAreShort) {
    StringBuilder jobs = new StringBuilder();
    for (int round = 0; round < 10; round++) {
      int at = 100_000 * round;
      jobs.append(ran(10 * round, at, 0, 10, 4)).append(ran(10 * round + 1, at + 10, 590, 10, 4));
      for (int small = 2; small < 6; small++) {
        jobs.append(ran(10 * round + small, at + 20, 1180, smallAreShort.test(round) ? 1 : 100, 1));
      }
    }
    importSite(BY_AGE, jobs.toString());
  }

  private Answer.Recommendation recommend(String flags) {
    return Objects.requireNonNull(ask("--replays 1 --recommend " + flags).recommendation());
  }

  @Test
  void weightsThatGainOnBothPartsAreRecommendedAndBecomeACase() {
    importRounds(round -> true);
    Answer answer = ask("--replays 1 --recommend mean_wait_s");
    Answer.Recommendation advice = Objects.requireNonNull(answer.recommendation());
    assertThat(advice.confirmed()).isTrue();
    assertThat(advice.lines()).contains("PriorityFavorSmall=YES");
    // Each small job saves the large one's 10 minutes, and that one waits a minute more.
    double gain = (4 * 600 - 60) / 6.0;
    assertThat(answer.cases().get(1).difference().value()).isCloseTo(-gain, within(1.0));
    assertThat(advice.checks())
        .filteredOn(check -> check.measure().equals("mean_wait_s"))
        .hasSize(2)
        .allSatisfy(
            check ->
                assertThat(check.present() - check.recommended()).isCloseTo(gain, within(1.0)));
    assertThat(
            ask("--replays 1 --change " + String.join(",", advice.lines()))
                .cases()
                .get(1)
                .meanWaitS())
        .isEqualTo(answer.cases().get(1).meanWaitS());
  }

  @Test
  void weightsThatBreakALimitOnEitherPartAreNotRecommended() {
    importRounds(round -> round < 6);
    assertThat(
            Cli.run(
                    "whatif site --replays 1 --recommend mean_wait_s --out",
                    folder.resolve("answer"))
                .out())
        .contains("failed the check on the later ones")
        .doesNotContain("PriorityFavorSmall");

    // In the first round the large job would wait 6,590 s, where the longest wait is 1,180 s.
    importRounds(round -> round > 0);
    assertThat(recommend("mean_wait_s --limit max_wait_s=5").lines()).isEmpty();
    assertThat(recommend("mean_wait_s --limit max_wait_s=6").confirmed()).isTrue();
  }

  @Test
  void aPendingJobStartsWhenThoseAheadOfItReachTheirLimits() {
    String pending = "%d|u|p|%d|Unknown|Unknown|0|10|PENDING||cpu=4,node=1\n";
    importSite(
        BY_AGE,
        "1|u|p|%d|%1$d|Unknown|600|30|RUNNING|cpu=4,node=1|cpu=4,node=1\n".formatted(MARCH_2024)
            + pending.formatted(2, MARCH_2024 + 100)
            + pending.formatted(3, MARCH_2024 + 600));
    assertThat(ask("--replays 1").pending())
        .extracting(Answer.Pending::id, Answer.Pending::startInS, Answer.Pending::expectedStart)
        .containsExactly(
            tuple("2", new Estimate(1200, null, null), "2024-03-01T00:30:00Z"),
            tuple("3", new Estimate(1800, null, null), "2024-03-01T00:40:00Z"));
  }

  @Test
  void aPendingJobIsOvertakenByJobsLikeThoseThatHaveOvertakenItSoFar() {
    // Small jobs go first, and one is always running. The last would end a minute after the export.
    importSite(
        BY_AGE + "PriorityWeightJobSize = 100000\nPriorityFavorSmall = YES\n",
        LogFolder.rows(120, i -> ran(i, 60 * i, 0, 2, 1).strip())
            + "120|u|p|%d|%1$d|Unknown|60|2|RUNNING|cpu=1,node=1|cpu=1,node=1\n"
                .formatted(MARCH_2024 + 7200)
            + "999|u|p|%d|Unknown|Unknown|0|10|PENDING||cpu=4,node=1\n"
                .formatted(MARCH_2024 + 5460));
    // It has waited 30 minutes, and so jobs keep coming for as long.
    Answer.Pending large = ask("--replays 5").pending().get(0);
    assertThat(Objects.requireNonNull(large.startInS()).value()).isCloseTo(1800 + 90, within(60.0));
  }

  @Test
  void aGainThatHangsOnWhoCameFirstIsWithinNoise() {
    // The short job comes just as the node is freed. A moment later, the long one has taken it.
    importSite(BY_AGE, ran(1, 0, 0, 10, 4) + ran(2, 100, 500, 100, 4) + ran(3, 600, 6000, 1, 4));
    Answer answer = ask("--policy sjf");
    assertThat(answer.cases().get(1).difference().value()).isEqualTo((60 - 6000) / 3.0);
    assertThat(answer.headline()).contains("is within noise");
    assertThat(ask("--policy sjf --replays 1").headline()).contains("cannot show whether");
  }

  @Test
  void aRealSiteIsTrustedOnlyWithTheFilesThatShowItsLimits() throws Exception {
    Path run = Cli.ROOT.resolve("../shared/real/slurm/site-runs/limit-32");
    assumeTrue(Files.exists(run), "needs ../shared");
    Cli.run("import sacct --name site --replace --json", run.resolve("jobs.txt")).json();
    Answer whole = ask("--nodes batch=+1");
    assertThat(whole.trusted()).as(whole.verdict()).isTrue();
    // The real site waited 31.1 s and 28.2 s, and 28.5 s with the node.
    assertThat(whole.cases().get(1).meanWaitS() / whole.cases().get(0).meanWaitS())
        .isCloseTo(28.5 / 31.1, within(0.2));

    for (String file : new String[] {"jobs.txt", "nodes.txt"}) {
      Files.copy(run.resolve(file), folder.resolve(file));
    }
    Cli.run("import sacct --name site --replace --json", folder.resolve("jobs.txt")).json();
    Answer bare = ask("--replays 1");
    assertThat(bare.trusted()).isFalse();
    assertThat(String.join(" ", bare.unmodelled())).contains("config.txt");
  }
}
