package org.clustergym.internal.bridge;

import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.clustergym.env.Catalog;
import org.clustergym.env.Scenario;
import org.clustergym.env.ScenarioFile;
import org.clustergym.env.Snapshot;
import org.clustergym.internal.evaluation.Episodes;
import org.clustergym.internal.evaluation.Result;
import org.clustergym.internal.io.Json;
import org.clustergym.internal.policy.PolicyNames;
import org.clustergym.simulation.Event;
import org.clustergym.simulation.Simulation;
import org.clustergym.simulation.SimulationSnapshot;
import org.clustergym.staging.StagingCluster;

/** What Python calls first. Requests are JSON, so each is one call. */
public final class Bridge {
  private static final String FEATURES = "observation.features";

  private final Commands commands = new Commands();

  Bridge() {}

  /**
   * @param features whether to add "agent" to the setting observation.features
   * @param home the folder of stores as Python's environment names it now, or empty for the default
   * @param directory Python's working directory, which may have changed since this JVM began
   */
  record Request(
      String scenario,
      Map<String, String> settings,
      boolean features,
      String split,
      String home,
      String directory) {}

  /** With 0 threads, takes as many as are worth their hand-over. */
  public SharedVectorEnv open(String request, int envs, int threads, boolean details) {
    int used = threads > 0 ? threads : SharedVectorEnv.threadsFor(envs);
    Request parsed = parse(request);
    Scenario scenario = load(parsed).withFixedShape();
    return new SharedVectorEnv(
        commands,
        scenario,
        () -> scenario.newEnv(parsed.split()),
        envs,
        used,
        details ? SharedVectorEnv.Use.DETAILS : SharedVectorEnv.Use.PLAIN);
  }

  public SharedMemoryChannel openLine(String folder) throws IOException {
    SharedMemoryChannel line = new SharedMemoryChannel(commands, Path.of(folder));
    line.start();
    return line;
  }

  /**
   * An empty split, or a count of 0, is the default.
   *
   * @param trained the policy's name if it may have learnt from the scenario's log; else empty
   */
  public Evaluation drawnEpisodes(String request, String seed, int count, String trained) {
    Request parsed = parse(request);
    Scenario scenario = load(parsed);
    String split =
        parsed.split().isEmpty()
            ? Episodes.defaultSplit(
                scenario, count > 0, Optional.of(trained).filter(name -> !name.isEmpty()))
            : parsed.split();
    return new Evaluation(
        commands,
        Episodes.asked(scenario, split, Long.parseUnsignedLong(seed), count == 0 ? null : count));
  }

  public Evaluation listedEpisodes(String request, String seed, String file) {
    return new Evaluation(
        commands,
        Episodes.listed(load(parse(request)), Path.of(file), Long.parseUnsignedLong(seed)));
  }

  public Snapshot parseSnapshot(String json) {
    return Snapshot.parse(json);
  }

  public Snapshot readSnapshot(String file) {
    return Snapshot.read(Path.of(file));
  }

  public String snapshotJson(Snapshot snapshot) {
    return snapshot.text();
  }

  public void writeSnapshot(Snapshot snapshot, String file) {
    snapshot.write(Path.of(file));
  }

  public SimulationView simulation(
      String home, String trace, long startMicros, long endMicros, String placer) {
    return at(
        home,
        () ->
            new SimulationView(
                Simulation.open(trace, startMicros, endMicros, Simulation.Placer.valueOf(placer))));
  }

  public SimulationView loadSimulation(String home, String folder) {
    return at(
        home,
        () -> new SimulationView(Simulation.restore(SimulationSnapshot.read(Path.of(folder)))));
  }

  public StagingView staging(String request, String policy, String seed) {
    Scenario scenario = load(parse(request));
    return new StagingView(
        new StagingCluster(
            scenario, PolicyNames.factory(policy, scenario), Long.parseUnsignedLong(seed)));
  }

  public void writeEvents(String json, String file) throws IOException {
    Event[] events = Json.STREAM.forType(Event[].class).readValue(json);
    Event.writeCsv(List.of(events), Path.of(file));
  }

  public String readEvents(String file) {
    return Json.line(Event.readCsv(Path.of(file)));
  }

  public void requireResultFile(String file) {
    Result.FORMAT.requireReplaceable(Path.of(file));
  }

  public String curriculum(String scenario) {
    return Catalog.curriculum(scenario);
  }

  public String policies() {
    return Json.text(PolicyNames.names());
  }

  private static Request parse(String request) {
    return Json.MAPPER.convertValue(Json.parse(request, "the request"), Request.class);
  }

  private static synchronized <T> T at(String home, Supplier<T> opener) {
    System.setProperty("clustergym.home", home);
    return opener.get();
  }

  private static Scenario load(Request request) {
    Path directory = Path.of(request.directory());
    String name =
        ScenarioFile.isFile(request.scenario())
            ? directory.resolve(request.scenario()).toString()
            : request.scenario();
    Map<String, Object> settings =
        new LinkedHashMap<>(ScenarioFile.anchored(request.settings(), directory));
    if (request.features()) {
      Object inFile = ScenarioFile.resolve(name).settings().get(FEATURES);
      String others = Objects.toString(settings.getOrDefault(FEATURES, inFile), "");
      settings.put(FEATURES, others.isBlank() ? "agent" : others + ", agent");
    }
    return at(request.home(), () -> Scenario.load(name, settings));
  }
}
