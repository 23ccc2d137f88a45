package org.clustergym.internal.trace.batch;

import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.clustergym.InputException;
import org.clustergym.internal.io.Encoding;
import org.clustergym.internal.io.Lines;
import org.clustergym.internal.io.NumberStyle;
import org.clustergym.internal.io.Quantities;
import org.clustergym.internal.trace.CustomCluster;
import org.clustergym.internal.trace.Table;

/** The Standard Workload Format of the Parallel Workloads Archive, in which -1 means unknown. */
final class Swf implements BatchLog {
  private static final Pattern SETTING =
      Pattern.compile("(?i);\\s*(MaxNodes|MaxProcs|Preemption|UnixStartTime)\\s*:\\s*(.*)");

  /** A remark may follow, but nothing that could be more of the number. */
  private static final Pattern COUNT =
      Pattern.compile(
          "(\\d{1,3}(?:[,.]\\d{3}){1,2}|\\d{1,9})(?!\\w|[,.]\\d|\\h*[-+*x/']?\\h*\\d|\\h*[kK]\\b)");

  private static final int FIELDS = 18;
  private static final int MAX_LINE_CHARACTERS = 65_536;
  private static final int ID = 0;
  private static final int SUBMIT = 1;
  private static final int WAIT = 2;
  private static final int RUN_TIME = 3;
  private static final int PROCESSORS = 4;
  private static final int USED_KB_EACH = 6;
  private static final int REQUESTED_PROCESSORS = 7;
  private static final int REQUESTED_TIME = 8;
  private static final int REQUESTED_KB_EACH = 9;
  private static final int STATUS = 10;
  private static final int USER = 11;
  private static final int PARTITION = 15;
  private static final int TO_BE_CONTINUED = 2;
  private static final int LAST_PART_FAILED = 4;

  /** A row, or the rows of a job that ran in parts, added up. */
  private record Run(
      long line,
      double submit,
      double seconds,
      double processors,
      double kilobytesEach,
      double status) {
    Run plus(Run next) {
      return new Run(
          line,
          submit,
          seconds < 0 ? next.seconds : seconds + Math.max(0, next.seconds),
          Math.max(processors, next.processors),
          Math.max(kilobytesEach, next.kilobytesEach),
          next.status);
    }
  }

  private final Path file;
  private final NumberStyle numbers = new NumberStyle(' ');

  /** By id, the jobs that have a row for each part and none for the whole. */
  private final Map<String, Run> inParts = new HashMap<>();

  private int nodes;
  private int processors;
  private boolean onlyParts;
  private int width;
  private double lastSubmit;
  private long epochSeconds;

  Swf(Path file) {
    this.file = file;
    Set<Long> laterParts = new HashSet<>();
    forEachRow(
        reason -> {},
        (fields, line) -> {
          Run earlier = inParts.get(fields[ID]);
          // Under "Preemption: Yes" a job's last part may have the status of a whole job.
          if (onlyParts && earlier != null && earlier.status == TO_BE_CONTINUED) {
            laterParts.add(line);
          }
          if (isPart(status(fields)) || laterParts.contains(line)) {
            inParts.merge(fields[ID], run(fields, line), Run::plus);
          }
        });
    if (!inParts.isEmpty()) {
      forEachRow(
          reason -> {},
          (fields, line) -> {
            if (!isPart(status(fields)) && !laterParts.contains(line)) {
              inParts.remove(fields[ID]);
            }
          });
    }
  }

  private static boolean isPart(double status) {
    return status >= TO_BE_CONTINUED && status <= LAST_PART_FAILED;
  }

  @Override
  public void scan(Consumer<BatchJob> jobs, Consumer<String> skipped, Consumer<String> irregular) {
    lastSubmit = 0;
    forEachRow(
        skipped,
        (fields, line) -> {
          Run run = inParts.getOrDefault(fields[ID], run(fields, line));
          boolean joined = inParts.containsKey(fields[ID]);
          if (joined ? run.line != line : isPart(run.status)) {
            skipped.accept("part_of_a_job");
            return;
          }
          lastSubmit = run.submit >= 0 ? run.submit : lastSubmit;
          if (run.seconds < 0 || run.processors <= 0) {
            skipped.accept(run.seconds < 0 ? "unknown_run_time" : "unknown_processors");
            if (run.processors <= 0) {
              return;
            }
          }
          if (joined && run.seconds >= 0) {
            irregular.accept("parts_joined");
          }
          if (run.submit < 0 && run.seconds >= 0) {
            // The format lists jobs in the order of their submission.
            irregular.accept("submitted_with_the_job_above");
          }
          BigDecimal cpus = BigDecimal.valueOf(run.processors);
          BigDecimal bytes = BigDecimal.valueOf(1024 * run.kilobytesEach).multiply(cpus);
          jobs.accept(
              new BatchJob(
                  fields[ID],
                  fields[ID],
                  line,
                  Math.round(1e6 * lastSubmit),
                  run.seconds < 0 ? BatchJob.UNRUN : Math.round(1e6 * run.seconds),
                  0,
                  Map.of(BatchJob.CPU, cpus, BatchJob.MEMORY, bytes),
                  new BatchJob.Facts(
                      Encoding.requireDecoded(fields[ID], InputException::new),
                      micros(fields[REQUESTED_TIME]),
                      named(fields[USER]),
                      named(fields[PARTITION]),
                      micros(fields[WAIT]),
                      (long)
                          Math.ceil(
                              Math.max(run.processors, number(fields[REQUESTED_PROCESSORS])))),
                  BatchJob.Extras.NONE));
        });
  }

  private long micros(String field) {
    return number(field) < 0 ? Table.BLANK : Math.round(1e6 * number(field));
  }

  private static String named(String field) {
    return field.startsWith("-1") ? "" : Encoding.requireDecoded(field, InputException::new);
  }

  @Override
  public String ifRepeated() {
    return "Give each job its own number, or remove one";
  }

  @Override
  public long epochSeconds() {
    return Math.max(0, epochSeconds);
  }

  @Override
  public List<Integer> declaredNodes() {
    int total = processors > 0 ? processors : nodes;
    // Nodes of one processor are all alike, so as one machine they keep each job whole.
    int machines = nodes == 0 || nodes >= total || nodes > CustomCluster.MAX_MACHINES ? 1 : nodes;
    return IntStream.range(0, total == 0 ? 0 : machines)
        .mapToObj(node -> total / machines + (node < total % machines ? 1 : 0))
        .toList();
  }

  private void forEachRow(Consumer<String> skipped, ObjLongConsumer<String[]> rows) {
    Lines.forEach(
        file,
        MAX_LINE_CHARACTERS,
        (text, line) -> {
          if (text.isBlank()) {
            skipped.accept("empty_row");
          } else if (text.strip().startsWith(";")) {
            readSetting(text.strip());
          } else {
            rows.accept(fields(StringUtils.substringBefore(text, ';')), line);
          }
        });
  }

  private void readSetting(String comment) {
    Matcher setting = SETTING.matcher(comment);
    if (setting.matches()) {
      switch (setting.group(1).toLowerCase(Locale.ROOT)) {
        case "maxnodes" -> nodes = count(setting.group(1), setting.group(2));
        case "maxprocs" -> processors = count(setting.group(1), setting.group(2));
        case "unixstarttime" ->
            epochSeconds = NumberUtils.toInt(setting.group(2).split("\\s", 2)[0]);
        default -> onlyParts = setting.group(2).regionMatches(true, 0, "yes", 0, 3);
      }
    }
  }

  /** 0 for a setting that says it is unknown. */
  private static int count(String name, String text) {
    Matcher count = COUNT.matcher(text);
    if (count.lookingAt()) {
      return Integer.parseInt(StringUtils.getDigits(count.group(1)));
    }
    if (text.startsWith("-1") || StringUtils.getDigits(text).isEmpty()) {
      return 0;
    }
    throw new InputException(
        "%s is '%s'. Write one whole number, with any remark in parentheses after it"
            .formatted(name, StringUtils.abbreviate(text, 64)));
  }

  /** Commas separate fields only where spaces do not: in 100,5 one may be a decimal mark. */
  private String[] fields(String text) {
    String[] spaced = StringUtils.split(text);
    boolean commas = spaced.length < FIELDS / 2 || spaced[0].contains(",");
    String[] fields = commas ? StringUtils.split(text, " \t,") : spaced;
    // Some programs add fields of their own, but then to every row.
    width = width > 0 ? width : commas ? FIELDS : Math.max(FIELDS, fields.length);
    if (fields.length != width) {
      throw new InputException(
          "expected %d fields, found %d. If the file is cut short, copy it again; a comment must start with ;"
              .formatted(width, fields.length));
    }
    return fields;
  }

  private Run run(String[] fields, long line) {
    double allocated = number(fields[PROCESSORS]);
    double requestedKb = number(fields[REQUESTED_KB_EACH]);
    return new Run(
        line,
        number(fields[SUBMIT]),
        number(fields[RUN_TIME]),
        allocated > 0 ? allocated : number(fields[REQUESTED_PROCESSORS]),
        Math.max(0, requestedKb >= 0 ? requestedKb : number(fields[USED_KB_EACH])),
        status(fields));
  }

  /** Some logs have codes of their own below -1. Only those of a job's parts matter here. */
  private double status(String[] fields) {
    return fields[STATUS].startsWith("-") ? -1 : number(fields[STATUS]);
  }

  private double number(String field) {
    return Quantities.number(field.contains(",") ? numbers.plain(field) : field, -1, 1e10);
  }
}
