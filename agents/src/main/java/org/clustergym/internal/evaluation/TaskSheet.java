package org.clustergym.internal.evaluation;

import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.clustergym.env.Env;
import org.clustergym.env.Policy;
import org.clustergym.env.Spec;
import org.clustergym.internal.io.CsvColumns;
import org.clustergym.internal.io.CsvWriter;
import org.clustergym.internal.policy.PolicyNames;
import org.clustergym.internal.store.Home;

/** A CSV file with a row for each task or job of some episodes. */
public final class TaskSheet {
  public static final CsvColumns COLUMNS =
      CsvColumns.named(
          "episode",
          "id",
          "group",
          "size",
          "submit_s",
          "wait_s",
          "run_s",
          "started",
          "recorded_wait_s");

  private TaskSheet() {}

  /** Plays a policy on the episodes, one after another. */
  public static void write(Path file, Episodes episodes, String policy) {
    Function<Spec, Policy> factory = PolicyNames.factory(policy, episodes.scenario());
    IntFunction<Env> cursor = episodes.forPolicy(policy).newCursor();
    CsvWriter.write(
        file,
        COLUMNS,
        IntStream.range(0, episodes.count())
            .boxed()
            .<List<?>>mapMulti(
                (episode, rows) -> {
                  Env env = cursor.apply(episode);
                  env.play(factory.apply(env.spec()));
                  env.accounts()
                      .forEachWork(
                          work ->
                              rows.accept(
                                  List.of(
                                      episode,
                                      CsvWriter.inert(work.id()),
                                      CsvWriter.inert(work.group()),
                                      CsvWriter.number(work.size()),
                                      CsvWriter.number(work.submitSeconds()),
                                      CsvWriter.number(work.waitSeconds()),
                                      CsvWriter.number(work.runSeconds()),
                                      work.started(),
                                      CsvWriter.number(work.recordedWaitSeconds()))));
                }),
        Home.standard()
            .accessOf(episodes.scenario().config().asText().getOrDefault("workload.trace", "")));
  }
}
