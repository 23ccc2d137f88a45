package org.clustergym.internal.trace.llm;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.commons.codec.digest.MurmurHash3;
import org.apache.commons.lang3.StringUtils;
import org.clustergym.InputException;
import org.clustergym.internal.io.CsvColumns;
import org.clustergym.internal.io.CsvFile;
import org.clustergym.internal.io.CsvRow;
import org.clustergym.internal.io.JsonObject;
import org.clustergym.internal.trace.ImportOptions;
import org.clustergym.internal.trace.PartFiles;
import org.clustergym.internal.trace.log.LogClock;
import org.clustergym.trace.TraceFormat;
import org.clustergym.trace.TraceSink;

/**
 * A log of requests to a language model, as CSV or as JSON lines.
 *
 * @param columns the arrival, the lengths of prompt and output, the prefix ids, and the tokens that
 *     an id stands for
 * @param inMillis whether arrivals are milliseconds, in place of seconds or dates
 */
public record RequestFormat(String name, List<String> columns, boolean inMillis)
    implements TraceFormat {
  public static final RequestFormat MOONCAKE =
      of("mooncake", true, "timestamp", "input_length", "output_length", "hash_ids");
  public static final RequestFormat AZURE =
      of("azure-llm", false, "TIMESTAMP", "ContextTokens", "GeneratedTokens", "prefix_ids");
  public static final RequestFormat OWN =
      of("requests", false, "arrival", "prompt_tokens", "output_tokens", "prefix_ids");

  private static final int ARRIVAL = 0;
  private static final int PROMPT = 1;
  private static final int OUTPUT = 2;
  private static final int IDS = 3;
  private static final int TOKENS_PER_ID = 4;

  private static final int USUAL_TOKENS_PER_ID = 512;
  private static final long MAX_MILLIS = 9_000_000_000_000L;

  private static RequestFormat of(
      String name, boolean inMillis, String arrival, String prompt, String output, String ids) {
    return new RequestFormat(
        name, List.of(arrival, prompt, output, ids, "tokens_per_id"), inMillis);
  }

  @Override
  public List<String> flags() {
    return inMillis ? ImportOptions.NAME_FLAGS : ImportOptions.NAME_AND_TIME_FLAGS;
  }

  @Override
  public void read(Path path, TraceSink sink) {
    Path file = Files.isDirectory(path) ? onlyFileIn(path) : path;
    LogClock clock = new LogClock(sink.options(), CsvRow.CORRECT_IT);
    List<LoggedRequest> requests = new ArrayList<>();
    Consumer<CsvRow> rows =
        row -> {
          if (requests.size() == RequestLog.MAX_REQUESTS) {
            throw row.error(
                "the log has over %,d requests. Import a part of it".formatted(requests.size()));
          }
          long micros =
              inMillis ? row.millionths(ARRIVAL, MAX_MILLIS) / 1000 : clock.moment(row, ARRIVAL);
          if (!requests.isEmpty() && micros < requests.get(requests.size() - 1).arrivalMicros()) {
            sink.irregular("sorted_by_arrival");
          }
          requests.add(request(row, micros));
          sink.progress().update("Reading requests", requests.size(), -1);
        };
    CsvColumns wanted =
        CsvColumns.named(columns.toArray(String[]::new))
            .requiring(IDS)
            .renaming(sink.options()::renamed);
    if (file.toString().matches("(?i).*\\.(jsonl?|ndjson)(\\.gz)?")) {
      JsonObject.forEach(file, object -> rows.accept(row(file, object, wanted)));
    } else {
      CsvFile.read(file, wanted, rows, sink::skipped);
    }
    if (requests.isEmpty()) {
      throw new InputException(file + ":1: found no request. Check that it is the right file");
    }
    clock.requireNoDoubt(file);
    requests.sort(Comparator.comparingLong(LoggedRequest::arrivalMicros));
    sink.document(LoggedRequest.log(requests), Map.of(RequestLog.ROWS, (long) requests.size()));
  }

  private static Path onlyFileIn(Path folder) {
    List<Path> logs =
        PartFiles.children(folder).stream()
            .filter(file -> file.toString().matches("(?i).*\\.(csv|jsonl)(\\.gz)?"))
            .toList();
    if (logs.size() != 1) {
      throw new InputException(
          "%s has %d files named .csv or .jsonl. Name the log's own file"
              .formatted(folder, logs.size()));
    }
    return logs.get(0);
  }

  private CsvRow row(Path file, JsonObject object, CsvColumns wanted) {
    List<String> keys = object.keys();
    String[] fields =
        Arrays.stream(wanted.positionsIn(keys))
            .mapToObj(at -> at < 0 ? "" : text(object.field(keys.get(at))))
            .toArray(String[]::new);
    return CsvRow.of(file, object.line(), columns, fields);
  }

  private static String text(JsonNode value) {
    if (value.canConvertToLong() && value.canConvertToExactIntegral()) {
      // The parser spells 500.0 as 5E+2, which would pass for a spreadsheet's rounding.
      return Long.toString(value.longValue());
    }
    return value.isContainerNode() ? value.toString() : value.asText("").strip();
  }

  private LoggedRequest request(CsvRow row, long arrivalMicros) {
    int prompt = tokens(row, PROMPT);
    boolean sized = !row.text(TOKENS_PER_ID).isEmpty();
    int size = sized ? tokens(row, TOKENS_PER_ID) : USUAL_TOKENS_PER_ID;
    long[] ids =
        Arrays.stream(StringUtils.split(row.text(IDS), " \u00a0\t\r\n,;[]\"'"))
            .mapToLong(id -> MurmurHash3.hash128x64(id.getBytes(UTF_8))[0])
            .toArray();
    int most = (prompt + size - 1) / size;
    // Ids that end early could also be ids of longer pieces, unless the row gives their size.
    if (ids.length > most || (!sized && ids.length > 0 && ids.length < prompt / size)) {
      throw row.error(
          "%s has %d ids, and a prompt of %d tokens has %d pieces of %d. Correct the row, or give the tokens that an id stands for as %s"
              .formatted(
                  columns.get(IDS), ids.length, prompt, most, size, columns.get(TOKENS_PER_ID)));
    }
    return new LoggedRequest(arrivalMicros, prompt, tokens(row, OUTPUT), ids, size);
  }

  private int tokens(CsvRow row, int column) {
    int tokens = (int) row.integer(column, RequestLog.MAX_TOKENS);
    if (tokens == 0) {
      throw row.error(columns.get(column) + " is 0, and must be 1 or more. " + CsvRow.CORRECT_IT);
    }
    return tokens;
  }
}
