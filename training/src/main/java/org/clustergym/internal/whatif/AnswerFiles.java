package org.clustergym.internal.whatif;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.clustergym.internal.evaluation.Estimate;
import org.clustergym.internal.io.CsvColumns;
import org.clustergym.internal.io.CsvWriter;
import org.clustergym.internal.io.Disk;
import org.clustergym.internal.io.ResultFolder;
import org.clustergym.internal.store.Home;
import org.jspecify.annotations.Nullable;

/** The folder of an answer. It is as private as the log, whose names stay text in each file. */
public final class AnswerFiles {
  public static final String PAGE = "index.html";

  static final String JSON = "whatif.json";
  private static final String JOBS = "jobs.csv";
  private static final String PENDING = "pending.csv";
  private static final List<String> OF_JOB =
      List.of("id", "partition", "size", "submit_s", "run_s", "recorded_wait_s");
  private static final CsvColumns OF_PENDING =
      CsvColumns.named(
          "id",
          "partition",
          "user",
          "submit_s",
          "start_in_s",
          "earliest_in_s",
          "latest_in_s",
          "expected_start");

  private AnswerFiles() {}

  public static void requireReplaceable(Path folder) {
    Answer.FORMAT.requireReplaceable(folder.resolve(JSON));
    Disk.requireMarked(folder.resolve(PAGE), "the page of an answer", AnswerPage.TITLE);
    CsvWriter.requireReplaceable(folder.resolve(JOBS), columns(List.of("")));
    CsvWriter.requireReplaceable(folder.resolve(PENDING), OF_PENDING);
  }

  private static CsvColumns columns(List<String> cases) {
    return CsvColumns.named(
            Stream.concat(OF_JOB.stream(), cases.stream().map(name -> "wait_s " + name))
                .toArray(String[]::new))
        .requiring(OF_JOB.size());
  }

  public static void write(Study study, Path folder) {
    Answer answer = study.answer();
    requireReplaceable(folder);
    ResultFolder.replace(
        folder,
        Home.standard().accessOf(answer.trace()),
        List.of(folder.resolve(PENDING)),
        fresh -> {
          Answer.FORMAT.write(fresh.resolve(JSON), answer);
          CsvWriter.write(
              fresh.resolve(JOBS),
              columns(answer.cases().stream().map(Answer.Case::name).toList()),
              study.jobs.rows().mapToObj(row -> cells(study, row)));
          if (!answer.pending().isEmpty()) {
            CsvWriter.write(
                fresh.resolve(PENDING),
                OF_PENDING,
                answer.pending().stream().map(AnswerFiles::cells));
          }
          Disk.replace(fresh.resolve(PAGE), AnswerPage.of(study).getBytes(UTF_8));
        });
  }

  private static List<?> cells(Study study, int row) {
    LoggedJobs jobs = study.jobs;
    List<String> cells =
        new ArrayList<>(
            List.of(
                CsvWriter.inert(jobs.id[row]),
                CsvWriter.inert(jobs.partition[row]),
                CsvWriter.number(jobs.size[row]),
                seconds(jobs.submitSeconds[row]),
                seconds(jobs.runSeconds[row]),
                seconds(jobs.recordedWaitSeconds[row])));
    study.played.forEach(each -> cells.add(seconds(each.waitSeconds(row))));
    return cells;
  }

  private static List<?> cells(Answer.Pending job) {
    Estimate start =
        Objects.requireNonNullElse(job.startInS(), new Estimate(Double.NaN, null, null));
    return List.of(
        CsvWriter.inert(job.id()),
        CsvWriter.inert(job.partition()),
        CsvWriter.inert(job.user()),
        seconds(job.submitS()),
        seconds(start.value()),
        seconds(start.low()),
        seconds(start.high()),
        Objects.toString(job.expectedStart(), ""));
  }

  /** To the microsecond, which is all that the clock has. */
  private static String seconds(@Nullable Double value) {
    return value == null || value.isNaN() ? "" : CsvWriter.millionths(Math.round(value * 1e6));
  }
}
