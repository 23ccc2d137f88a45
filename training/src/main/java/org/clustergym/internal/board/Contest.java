package org.clustergym.internal.board;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.io.FilenameUtils;
import org.clustergym.InputException;
import org.clustergym.env.Scenario;
import org.clustergym.internal.evaluation.Episodes;
import org.clustergym.internal.evaluation.Result;
import org.clustergym.internal.io.Disk;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.network.Checkpoint;
import org.clustergym.internal.network.RunDescription;
import org.clustergym.internal.policy.PolicyNames;
import org.clustergym.internal.util.Progress;
import org.clustergym.internal.util.Workers;

/** Makes a leaderboard. Every entry is checked as it is entered, before any is played. */
public final class Contest {
  /** The entry of {@code --runs}. */
  public static final String TRAINED = "trained";

  private static final int MAX_NAME_LENGTH = 200;

  private final Suite suite;

  /** The suite's own, and then those that repeat one of them under a limit on the rows. */
  private final List<Ranking> tables = new ArrayList<>();

  private final Map<List<Object>, Ranking> repeats = new HashMap<>();
  private final Set<String> names = new HashSet<>();
  private final List<Match> matches = new ArrayList<>();

  /** What joins the tables once the matches are played, so that those keep their names. */
  private final List<Runnable> added = new ArrayList<>();

  private final List<Runnable> merged = new ArrayList<>();

  private record Match(Ranking table, String name, String policy) {}

  public Contest(Suite suite) {
    this.suite = suite;
    suite.tables().forEach(table -> tables.add(new Ranking(table)));
    for (Ranking table : ownTables()) {
      table.plan().policies().forEach(policy -> enter(table, policy, List.of(policy), Scope.ALL));
    }
  }

  private List<Ranking> ownTables() {
    return List.copyOf(tables.subList(0, suite.tables().size()));
  }

  /**
   * The table for an entry that was shown only so many rows: one in which the suite's policies are
   * shown the same.
   */
  private Ranking repeat(Ranking table, Scenario limited) {
    Suite.Table plan = table.plan();
    Map<String, String> settings = limited.config().asText();
    Ranking known =
        settings.equals(plan.episodes().scenario().config().asText())
            ? table
            : repeats.get(List.of(table, settings));
    if (known != null) {
      return known;
    }
    Ranking repeated =
        new Ranking(
            new Suite.Table(
                plan.episodes().in(limited), plan.policies(), plan.goal(), plan.sweep()));
    repeats.put(List.of(table, settings), repeated);
    tables.add(repeated);
    plan.policies().stream()
        .filter(policy -> !PolicyNames.needsFixedShape(policy, limited))
        .forEach(policy -> enter(repeated, policy, List.of(policy), Scope.ALL));
    return repeated;
  }

  private Ranking tableFor(Result result, List<Ranking> candidates, Path file) {
    Ranking table = Admission.tableFor(result, candidates, file);
    Scenario scenario = table.episodes().scenario();
    return Admission.showsAlike(result, scenario)
        ? table
        : repeat(table, scenario.with(Admission.limitsOf(result, scenario)));
  }

  /**
   * Adds an entry, with a source for each of its training seeds. A policy plays the tables in the
   * scope, and a result file joins its own. A folder of policies stands for each of them.
   */
  public void add(String name, List<String> sources, Scope scope) {
    if (sources.stream().anyMatch(String::isBlank)) {
      throw incomplete();
    }
    requireName(name);
    if (!names.add(name)) {
      throw new InputException(name + " is the name of two kinds of entry. Give each its own");
    }
    List<String> policies = new ArrayList<>();
    for (String source : sources.stream().flatMap(each -> seedsOf(each, scope)).toList()) {
      if (isResult(source) && scope == Scope.ALL) {
        add(name, Path.of(source), tables);
      } else {
        scope.require(source);
        policies.add(source);
      }
    }
    if (!policies.isEmpty()) {
      ownTables().forEach(table -> enter(table, name, policies, scope));
      if (scope == Scope.OWN && matches.stream().noneMatch(match -> match.name.equals(name))) {
        throw new InputException(
            "no run in %s trained on a scenario and log of this suite. Choose another suite, or give them to --add"
                .formatted(String.join(", ", sources)));
      }
    }
  }

  private static Stream<String> seedsOf(String source, Scope scope) {
    if (!PolicyNames.isTrained(source) || Files.exists(Checkpoint.fileOf(Path.of(source)))) {
      return Stream.of(source);
    }
    Path folder = Path.of(source);
    // Only a run records the data and seed that --runs sorts by.
    List<Path> seeds =
        (scope == Scope.OWN ? RunDescription.runsIn(folder) : RunDescription.policiesIn(folder))
            .toList();
    return seeds.isEmpty() ? Stream.of(source) : seeds.stream().map(Path::toString);
  }

  /** Adds a result file to the table at this position, as two tables may have the same rules. */
  public void add(String name, Path result, int table) {
    add(name, result, List.of(tables.get(table)));
  }

  private void add(String name, Path file, List<Ranking> candidates) {
    Result result = Result.FORMAT.read(file);
    Ranking table = tableFor(result, candidates, file);
    Board.Kind kind =
        PolicyNames.isReference(result.policy()) ? Board.Kind.REFERENCE : Board.Kind.AGENT;
    added.add(() -> table.add(name, kind, Board.Run.of(result)));
  }

  /** Refuses a name that an added entry cannot have. */
  public void requireName(String name) {
    if (name.isBlank() || name.length() > MAX_NAME_LENGTH) {
      throw incomplete();
    }
    if (suite.tables().stream().anyMatch(table -> table.policies().contains(name))) {
      throw new InputException(
          "the suite has a policy named " + name + ". Give yours another name");
    }
  }

  private static InputException incomplete() {
    return new InputException(
        "an entry needs a name of up to "
            + MAX_NAME_LENGTH
            + " characters and a policy, as in --add mine=runs/repack");
  }

  /** Whether an entry is a result file, and no policy. */
  public static boolean isResult(String source) {
    return PolicyNames.isFile(source)
        && Files.isRegularFile(Path.of(source))
        && !PolicyNames.isModel(source)
        && !Checkpoint.describes(Json.read(Path.of(source)));
  }

  private void enter(Ranking table, String name, List<String> policies, Scope scope) {
    List<String> playing = scope.playing(policies, table.plan());
    playing.forEach(policy -> enter(table, name, policy));
    if (playing.isEmpty() && scope != Scope.OWN) {
      table.add(
          new Board.Absence(
              name, "unsuited", scope.objection(policies.get(0), table.episodes()).orElseThrow()));
    }
  }

  private void enter(Ranking table, String name, String policy) {
    if (!PolicyNames.isReference(policy)) {
      var unused = PolicyNames.factory(policy, table.episodes().scenario());
    }
    Scenario scenario = table.episodes().scenario();
    Ranking fair =
        PolicyNames.needsFixedShape(policy, scenario)
            ? repeat(table, scenario.withFixedShape())
            : table;
    matches.add(new Match(fair, name, policy));
  }

  /**
   * Takes in a result file, or the entries of a {@code results.json} whose scenario and split the
   * suite has.
   */
  public void merge(Path file) {
    ObjectNode json = Json.read(file);
    if (!Board.FORMAT.describes(json)) {
      Result result = Result.FORMAT.fromJson(json, file.toString());
      merge(
          result.policy(),
          PolicyNames.isReference(result.policy()) ? Board.Kind.REFERENCE : Board.Kind.AGENT,
          List.of(Board.Run.of(result)),
          file);
      return;
    }
    List<Board.Row> rows =
        Board.FORMAT.fromJson(json, file.toString()).tables().stream()
            .flatMap(table -> table.rows().stream())
            .filter(
                row ->
                    !row.runs().isEmpty()
                        && !Admission.alike(row.runs().get(0).result(), tables).isEmpty())
            .toList();
    if (rows.isEmpty()) {
      throw new InputException(
          file
              + " cannot join this leaderboard: it has none of the suite's scenarios and splits. Choose its own suite");
    }
    // Only a heuristic that was played here may be the baseline.
    rows.forEach(
        row ->
            merge(
                row.name(),
                row.kind() == Board.Kind.HEURISTIC ? Board.Kind.AGENT : row.kind(),
                row.runs(),
                file));
  }

  private void merge(String name, Board.Kind kind, List<Board.Run> runs, Path file) {
    // Seeds share a table, which is that of one that lost rows if any did.
    Board.Run limiting =
        runs.stream()
            .filter(run -> run.result().mayHaveHiddenRows())
            .findFirst()
            .orElse(runs.get(0));
    Ranking table = tableFor(limiting.result(), tables, file);
    runs.forEach(run -> Admission.tableFor(run.result(), List.of(table), file));
    merged.add(() -> table.merge(name, kind, runs, FilenameUtils.getBaseName(file.toString())));
  }

  /** {@code filmed} also plays some episodes again, for the page's viewer. */
  public Board play(Workers workers, Path cache, boolean filmed, Progress progress) {
    Player player = new Player(workers, cache);
    long total = matches.stream().mapToLong(match -> match.table.episodes().count()).sum();
    long done = 0;
    for (Match match : matches) {
      long before = done;
      play(
          player,
          match,
          (stage, episodes, all) -> progress.update("Episodes", before + episodes, total));
      done += match.table.episodes().count();
      progress.update("Episodes", done, total);
    }
    added.forEach(Runnable::run);
    merged.forEach(Runnable::run);
    List<Board.Table> ranked =
        tables.stream().map(table -> filmed ? film(table, player) : table.rank()).toList();
    Pool pool = suite.pooled() ? new Pooling(ranked, Pooling.logsOf(suite)).rank() : null;
    return new Board(Disk.productVersion(), suite.name(), ranked, pool);
  }

  /** The ranked table, with films of the runs that were played here. */
  private Board.Table film(Ranking ranking, Player player) {
    Board.Table table = ranking.rank();
    FilmPlan plan = new FilmPlan(table);
    List<Board.Row> rows = new ArrayList<>();
    for (Board.Row row : table.rows()) {
      List<Board.Run> runs = new ArrayList<>();
      for (Board.Run run : row.runs()) {
        String policy = run.result().policy();
        boolean played = matches.contains(new Match(ranking, row.name(), policy));
        runs.add(
            played && !PolicyNames.isReference(policy)
                ? run.with(player.film(ranking.episodes(), policy, plan.episodes(row.name(), run)))
                : run);
      }
      rows.add(row.with(row.measures(), runs));
    }
    return table.with(table.measure(table.rankedBy()), table.baseline(), rows, table.absent());
  }

  private static void play(Player player, Match match, Progress progress) {
    Episodes episodes = match.table.episodes();
    boolean reference = PolicyNames.isReference(match.policy);
    boolean made = false;
    try {
      if (!reference) {
        var unused =
            PolicyNames.factory(match.policy, episodes.scenario())
                .apply(episodes.scenario().newEnv(episodes.split()).spec());
        made = true;
      }
      Board.Kind kind =
          reference
              ? Board.Kind.REFERENCE
              : PolicyNames.heuristic(match.policy, episodes.scenario()).isPresent()
                  ? Board.Kind.HEURISTIC
                  : Board.Kind.AGENT;
      match.table.add(match.name, kind, player.play(episodes, match.policy, progress));
    } catch (InputException e) {
      if (e.getCause() instanceof IOException) {
        throw e; // The disk's fault, not the policy's.
      }
      match.table.add(
          new Board.Absence(
              match.name, made ? "failed" : "unsuited", String.valueOf(e.getMessage())));
    } catch (RuntimeException | AssertionError | LinkageError | StackOverflowError e) {
      match.table.add(new Board.Absence(match.name, "failed", e.toString()));
    }
  }
}
