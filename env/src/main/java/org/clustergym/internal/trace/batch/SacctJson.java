package org.clustergym.internal.trace.batch;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.clustergym.InputException;
import org.clustergym.internal.io.CsvRow;
import org.clustergym.internal.io.Disk;
import org.clustergym.internal.io.Json;

/**
 * The jobs of {@code sacct --json}, as the rows that {@code --parsable2} would print. Only those
 * rows are held in memory, a small part of the file.
 */
final class SacctJson {

  /** Slurm's numbers for "no value" and "infinite" start here. */
  private static final long NO_VALUE = 0xffff_fffeL;

  /** The text's order, which decides between jobs that arrive together. JSON's is by raw id. */
  private static final Comparator<Job> ORDER =
      Comparator.comparingLong(Job::submit).thenComparingLong(Job::id).thenComparingLong(Job::task);

  /** The releases that write a job's eligible time in the place of its start. */
  private static final Pattern WRONG_START =
      Pattern.compile("21\\.0?8\\..*|22\\.0?5\\.[0-7](\\D.*)?");

  private record Job(long submit, long id, long task, long suspended, CsvRow row) {
    /** With the start that its end implies. That of a running job cannot be known. */
    CsvRow withTrueStart() {
      long end = NumberUtils.toLong(row.text(row.column("End")));
      long elapsed = NumberUtils.toLong(row.text(row.column("Elapsed")));
      boolean ran = end > 0 && !row.text(row.column("AllocTRES")).isEmpty();
      return row.withField(
          row.column("Start"), ran ? Long.toString(end - elapsed - suspended) : "");
    }
  }

  private SacctJson() {}

  /** From the start of a file. */
  static boolean isJson(String head) {
    return StringUtils.startsWithAny(head.stripLeading(), "{", "//", "/*");
  }

  static List<CsvRow> read(Path file) {
    String release = "";
    List<Job> jobs = new ArrayList<>();
    long line = 1;
    try (Reader text = Disk.openText(file);
        JsonParser parser = Json.STREAM.createParser(text)) {
      for (JsonToken token; (token = parser.nextToken()) != null; ) {
        line = parser.currentTokenLocation().getLineNr();
        if (token == JsonToken.START_ARRAY && "jobs".equalsIgnoreCase(parser.currentName())) {
          while (parser.nextToken() != JsonToken.END_ARRAY) {
            line = parser.currentTokenLocation().getLineNr();
            jobs.add(job(file, line, Json.STREAM.readTree(parser)));
          }
        } else if (token == JsonToken.START_OBJECT && "meta".equals(parser.currentName())) {
          release = Json.STREAM.<JsonNode>readTree(parser).at("/Slurm/release").asText("");
        } else if (parser.getParsingContext().getNestingDepth() > 1) {
          parser.skipChildren();
        }
      }
    } catch (IOException e) {
      throw Json.streamFailure(file.toString(), line, e);
    }
    boolean wrongStart = WRONG_START.matcher(release).matches();
    return jobs.stream().sorted(ORDER).map(wrongStart ? Job::withTrueStart : Job::row).toList();
  }

  private static Job job(Path file, long line, JsonNode job) {
    JsonNode time = job.path("time");
    if (!time.has("submission")) {
      throw new InputException(
          file + ":" + line + ": the job has no time.submission. Give what sacct --json prints");
    }
    JsonNode state = job.at("/state/current");
    Map<String, String> fields = new HashMap<>();
    String task = number(job.at("/array/task_id"));
    // The tasks of an array that are still pending share one entry, which has their range.
    task = task.isEmpty() ? range(job.at("/array/task").asText("")) : task;
    String array = task.isEmpty() ? "" : nonZero(job.at("/array/job_id"));
    String id = array.isEmpty() ? number(job.path("job_id")) : array;
    fields.put("JobID", array.isEmpty() ? id : id + "_" + task);
    fields.put("Cluster", job.path("cluster").asText(""));
    fields.put("Submit", nonZero(time.path("submission")));
    fields.put("Eligible", nonZero(time.path("eligible")));
    fields.put("Start", nonZero(time.path("start")));
    fields.put("End", nonZero(time.path("end")));
    fields.put("Elapsed", number(time.path("elapsed")));
    fields.put(
        "TimelimitRaw",
        time.has("limit") && nonZero(time.path("limit")).isEmpty()
            ? "UNLIMITED"
            : nonZero(time.path("limit")));
    fields.put("User", job.path("user").asText(""));
    fields.put("Partition", job.path("partition").asText(""));
    fields.put("Account", job.path("account").asText(""));
    fields.put("NodeList", job.path("nodes").asText(""));
    fields.put("QOS", job.path("qos").asText(""));
    JsonNode reservation = job.at("/reservation/name");
    fields.put("Reservation", reservation.isTextual() ? reservation.asText() : "");
    fields.put("Reason", job.at("/state/reason").asText(""));
    fields.put("State", (state.isArray() ? state.path(0) : state).asText(""));
    fields.put("AllocTRES", tres(job.at("/tres/allocated")));
    fields.put("ReqTRES", tres(job.at("/tres/requested")));
    List<String> names = SacctRow.COLUMNS.names();
    String[] row = names.stream().map(name -> fields.getOrDefault(name, "")).toArray(String[]::new);
    return new Job(
        NumberUtils.toLong(fields.get("Submit")),
        NumberUtils.toLong(id),
        NumberUtils.toLong(task),
        time.path("suspended").asLong(),
        CsvRow.of(file, line, names, row));
  }

  private static String range(String tasks) {
    return tasks.isEmpty() ? "" : "[" + tasks + "]";
  }

  private static String tres(JsonNode list) {
    return list.valueStream()
        .filter(each -> each.hasNonNull("count"))
        .map(
            each -> {
              String name = each.path("name").asText("");
              return each.path("type").asText()
                  + (name.isEmpty() ? "" : "/" + name)
                  + "="
                  + each.path("count").asText();
            })
        .collect(Collectors.joining(","));
  }

  /** Empty for a time or id that Slurm has left at 0. */
  private static String nonZero(JsonNode value) {
    return number(value).equals("0") ? "" : number(value);
  }

  /** Empty for none. Newer Slurms wrap a number as {"set": true, "number": 5}. */
  static String number(JsonNode value) {
    JsonNode bare = value.isObject() ? value.path("number") : value;
    return value.path("set").asBoolean(true)
            && !bare.asText("").isEmpty()
            && bare.asLong() < NO_VALUE
        ? (bare.isNumber() ? Long.toString(bare.asLong()) : bare.asText())
        : "";
  }
}
