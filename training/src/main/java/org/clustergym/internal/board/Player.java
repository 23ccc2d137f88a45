package org.clustergym.internal.board;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.clustergym.InputException;
import org.clustergym.env.Catalog;
import org.clustergym.env.Env;
import org.clustergym.env.Formula;
import org.clustergym.env.Policy;
import org.clustergym.env.Spec;
import org.clustergym.internal.core.Film;
import org.clustergym.internal.evaluation.Episodes;
import org.clustergym.internal.evaluation.Evaluator;
import org.clustergym.internal.evaluation.Provenance;
import org.clustergym.internal.evaluation.Result;
import org.clustergym.internal.io.Disk;
import org.clustergym.internal.io.Format;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.network.Checkpoint;
import org.clustergym.internal.policy.PolicyNames;
import org.clustergym.internal.policy.SavedPolicies;
import org.clustergym.internal.run.Metrics;
import org.clustergym.internal.run.SeenData;
import org.clustergym.internal.util.Progress;
import org.clustergym.internal.util.Workers;

/**
 * Plays a policy for a table. Finished runs are kept in a folder, so that a leaderboard resumes.
 */
record Player(Workers workers, Path cache) {
  private static final Format<Result> CACHED =
      Format.of("clustergym-leaderboard-result", Result.class).withChecksum();

  private static final String VALIDATION = "validation_";
  private static final int MAX_CURVE_POINTS = 200;

  Board.Run play(Episodes episodes, String policy, Progress progress) {
    Optional<Path> kept =
        identity(policy, episodes)
            .map(
                identity ->
                    cache.resolve(
                        DigestUtils.sha256Hex(
                                String.join(
                                    "\n",
                                    Disk.productVersion() + " " + CACHED.version(),
                                    episodes.command(policy),
                                    episodes.scenario().config().toJson().toString(),
                                    episodes.scenario().source().fingerprint(),
                                    identity))
                            + ".json"));
    Result result = kept.flatMap(Player::read).orElse(null);
    if (result == null) {
      result = new Evaluator(workers, progress).run(episodes, policy);
      if (kept.isPresent()) {
        Json.write(kept.orElseThrow(), CACHED.toJson(result));
      }
    }
    List<Board.Point> curve = curve(policy);
    Optional<SeenData> seen = SeenData.of(policy);
    return new Board.Run(
        result,
        List.of(),
        curve,
        curve.isEmpty() ? "" : Checkpoint.read(Path.of(policy)).scenario(),
        seen.map(each -> Long.toUnsignedString(each.run().seed())).orElse(""),
        seen.filter(each -> each.neverSawLogOf(episodes.scenario())).isPresent());
  }

  /** A file that is missing or damaged is played again. */
  private static Optional<Result> read(Path file) {
    try {
      return Optional.of(CACHED.read(file));
    } catch (InputException unusable) {
      return Optional.empty();
    }
  }

  /**
   * What the policy's result depends on. A user's policy or scenario in Java has no identity that
   * we can read, so it is played anew.
   */
  private static Optional<String> identity(String policy, Episodes episodes) {
    Provenance provenance = Provenance.of(policy, episodes);
    boolean builtIn =
        PolicyNames.isReference(policy)
            || policy.equals(PolicyNames.DISTILLED)
            || PolicyNames.heuristic(policy, episodes.scenario()).isPresent();
    return Catalog.isOurs(episodes.scenario().id())
            && (builtIn || !provenance.equals(Provenance.NONE))
        ? Optional.of(
            provenance
                + " "
                + PolicyNames.formula(policy, episodes.scenario()).map(Formula::toString))
        : Optional.empty();
  }

  /** Plays some of the episodes again, for the viewer. */
  List<Film> film(Episodes episodes, String policy, List<Integer> chosen) {
    Function<Spec, Policy> factory = PolicyNames.factory(policy, episodes.scenario());
    Film[] pictures = new Film[chosen.size()];
    workers.forEach(
        pictures.length,
        (worker, index) -> {
          Env env = episodes.forPolicy(policy).newCursor().apply(chosen.get(index));
          Policy player = factory.apply(env.spec());
          pictures[index] =
              env.accounts()
                  .film(
                      () -> {
                        env.reset(episodes.seed(), chosen.get(index));
                        env.play(player);
                      })
                  .of(chosen.get(index));
        });
    return List.of(pictures);
  }

  /** A run's validation scores. */
  private static List<Board.Point> curve(String policy) {
    if (!PolicyNames.isFile(policy)
        || !Files.exists(Path.of(policy, Metrics.FILE))
        || SavedPolicies.fromPython(policy).isPresent()) {
      return List.of();
    }
    List<Board.Point> points =
        Metrics.read(Path.of(policy, Metrics.FILE)).stream()
            .filter(row -> NumberUtils.isCreatable(row.get(Checkpoint.SCORE)))
            .map(
                row ->
                    new Board.Point(
                        NumberUtils.toDouble(row.get("steps")),
                        NumberUtils.toDouble(row.get(Checkpoint.SCORE)),
                        validated(row)))
            .toList();
    int stride = 1 + points.size() / MAX_CURVE_POINTS;
    return IntStream.range(0, points.size())
        .filter(i -> (points.size() - 1 - i) % stride == 0)
        .mapToObj(points::get)
        .toList();
  }

  /** The figures of a validation beside its score, by the names of their measures. */
  private static Map<String, Double> validated(Map<String, String> row) {
    Map<String, Double> figures = new TreeMap<>();
    row.forEach(
        (column, text) -> {
          if (column.startsWith(VALIDATION)
              && !column.equals(Checkpoint.SCORE)
              && NumberUtils.isCreatable(text)) {
            figures.put(column.substring(VALIDATION.length()), NumberUtils.toDouble(text));
          }
        });
    return figures;
  }
}
