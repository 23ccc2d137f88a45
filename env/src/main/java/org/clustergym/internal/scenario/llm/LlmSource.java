package org.clustergym.internal.scenario.llm;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.commons.codec.digest.DigestUtils;
import org.clustergym.InputException;
import org.clustergym.env.AgentInputs;
import org.clustergym.env.InputSet;
import org.clustergym.env.Measure;
import org.clustergym.internal.core.Unplaceable;
import org.clustergym.internal.io.CsvColumns;
import org.clustergym.internal.io.CsvFile;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.scenario.TimeSplit;
import org.clustergym.internal.trace.llm.RequestLog;
import org.clustergym.internal.util.Rng;
import org.clustergym.scenario.Columns;
import org.clustergym.scenario.Dynamics;
import org.clustergym.scenario.EpisodeSource;
import org.clustergym.scenario.Ledger;
import org.clustergym.scenario.Settings;
import org.clustergym.scenario.Trace;

/** Episodes of requests in a row, from a log or else synthetic, on replicas that start empty. */
final class LlmSource implements EpisodeSource, AgentInputs {
  private static final String REPLICAS = "cluster.replicas";
  private static final int MAX_REPLICAS = 1024;

  private final Settings settings;
  private final List<Profile> profiles;
  private final int mostBlocks;
  private final double load;
  private final long spreadMicros;

  /** Empty where requests are synthetic. */
  private final List<Request> log;

  private final int longestOutput;
  private final String fingerprint;

  LlmSource(Settings settings) {
    this.settings = settings;
    List<String> names = List.of(settings.text("replica.profile").split("\\s*,\\s*", -1));
    List<Profile> kinds =
        settings.value("replica.profile", unused -> names.stream().map(Profile::named).toList());
    List<Profile> limited = kinds.stream().map(kind -> kind.limitedBy(settings)).toList();
    profiles =
        IntStream.range(0, settings.integer(REPLICAS, 1, MAX_REPLICAS))
            .mapToObj(row -> limited.get(row % limited.size()))
            .toList();
    mostBlocks = profiles.stream().mapToInt(Profile::kvBlocks).max().orElseThrow();
    load = settings.number("workload.load", 0.01, 10_000);
    spreadMicros = settings.micros("workload.spread_s", 0, 86_400);

    String name = settings.text("workload.trace");
    Optional<Trace<RequestLog>> trace =
        name.isEmpty()
            ? Optional.empty()
            : Optional.of(Trace.read(name, RequestLog.ROWS, RequestLog.class));
    log = trace.map(stored -> Request.allOf(stored.document())).orElse(List.of());
    longestOutput =
        log.stream().mapToInt(Request::outputTokens).max().orElse(SyntheticChats.MAX_OUTPUT);
    // A user's profile may change under the same name.
    fingerprint =
        trace.map(Trace::fingerprint).orElse("synthetic-chats")
            + (Profile.BUILT_IN.containsAll(names)
                ? ""
                : "+" + DigestUtils.sha256Hex(Json.line(kinds)).substring(0, 16));
    held(log);
  }

  /** The requests that some replica can hold. Any other is refused, unless it is to be dropped. */
  private List<Request> held(List<Request> requests) {
    List<Request> held =
        requests.stream().filter(request -> request.peakBlocks() <= mostBlocks).toList();
    if (held.size() < requests.size() && !Unplaceable.isDropped(settings)) {
      Request first =
          requests.stream()
              .filter(each -> each.peakBlocks() > mostBlocks)
              .findFirst()
              .orElseThrow();
      throw Unplaceable.refusal(
          requests.size() - held.size(),
          requests.size(),
          "requests",
          "request %d, counted from 0, needs %,d KV blocks for its prompt and output, and replica.kv_blocks is %,d"
              .formatted(first.row(), first.peakBlocks(), mostBlocks));
    }
    return held;
  }

  @Override
  public Dynamics open(String split, Columns columns, Ledger ledger) {
    if (log.isEmpty()) {
      int count = settings.integer("episode.jobs", 1, RequestLog.MAX_REQUESTS);
      SyntheticChats chats = SyntheticChats.of(settings);
      return opener(rng -> Request.allOf(chats.log(count, rng))).open(columns, ledger);
    }
    TimeSplit part = split(split);
    return opener(rng -> part.draw(rng, log)).open(columns, ledger);
  }

  private TimeSplit split(String split) {
    return TimeSplit.of(settings, split, log.size());
  }

  private Opener opener(Function<Rng, List<Request>> draw) {
    Episode.Source source =
        seed -> {
          Rng rng = new Rng(seed);
          List<Request> drawn = draw.apply(rng);
          List<Request> requests = held(drawn);
          return new Episode(requests, arrivals(requests, rng), drawn.size() - requests.size());
        };
    return (columns, ledger) -> new RouteDynamics(profiles, longestOutput, source, columns, ledger);
  }

  /** Spread arrivals are sorted, so that the turns of a conversation keep their order. */
  private long[] arrivals(List<Request> requests, Rng rng) {
    long[] micros = new long[requests.size()];
    for (int i = 0; i < micros.length; i++) {
      long logged = requests.get(i).arrivalMicros() - requests.get(0).arrivalMicros();
      micros[i] = Math.round(((double) logged + rng.nextDouble() * (double) spreadMicros) / load);
    }
    Arrays.sort(micros);
    return micros;
  }

  @Override
  public Listed listed(Path file) {
    if (log.isEmpty()) {
      throw new InputException(
          file + " lists rows of a log. Name it with --set workload.trace=NAME");
    }
    int length = settings.integer("episode.jobs", 1, RequestLog.MAX_REQUESTS);
    List<Integer> firsts = new ArrayList<>();
    CsvFile.read(
        file,
        CsvColumns.named("first_request"),
        row -> {
          firsts.add((int) row.integer(0, RequestLog.MAX_REQUESTS));
          if (firsts.get(firsts.size() - 1) + length > log.size()) {
            throw row.error(
                "the log has %,d requests, too few for %,d from this one on. Start earlier, or lower episode.jobs"
                    .formatted(log.size(), length));
          }
        },
        reason -> {});
    if (firsts.isEmpty()) {
      throw new InputException(file + " lists no episodes. Add a row under the header");
    }
    return new Listed(
        firsts.stream().map(first -> opener(rng -> log.subList(first, first + length))).toList(),
        count -> TimeSplit.overlap(firsts.subList(0, count), length));
  }

  @Override
  public Measure score() {
    return Latencies.MEAN_LATENCY;
  }

  @Override
  public InputSet inputs() {
    return RouteFeatures.SET;
  }

  @Override
  public String fingerprint() {
    return fingerprint;
  }

  @Override
  public List<String> alterations() {
    List<String> sentences = new ArrayList<>();
    if (!log.isEmpty() && load != 1) {
      sentences.add("Requests arrive %s times as fast as in the log.".formatted(load));
    }
    if (!log.isEmpty() && spreadMicros > 0) {
      sentences.add(
          "Requests arrive up to %s s later than in the log."
              .formatted(settings.text("workload.spread_s")));
    }
    return sentences;
  }

  @Override
  public Optional<Fleet> fleet() {
    return Optional.of(
        new Fleet(
            "replicas",
            REPLICAS,
            MAX_REPLICAS,
            "workload.load",
            List.of(
                "p99_latency_s",
                "mean_ttft_s",
                "p99_ttft_s",
                "mean_tpot_s",
                "hit_rate",
                "slo_attainment",
                "extrapolated")));
  }

  @Override
  public boolean playsWhole() {
    return !log.isEmpty();
  }

  @Override
  public double overlap(String split) {
    return log.isEmpty() ? 0 : split(split).overlap();
  }

  @Override
  public int episodesUpTo(String split, int limit) {
    return log.isEmpty() ? limit : split(split).episodesUpTo(limit);
  }
}
