package com.example;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.clustergym.env.Baselines;
import org.clustergym.env.Heuristic;
import org.clustergym.scenario.Column;
import org.clustergym.scenario.ColumnTable;
import org.clustergym.scenario.Columns;
import org.clustergym.scenario.Dynamics;
import org.clustergym.scenario.EpisodeSource;
import org.clustergym.scenario.Ledger;
import org.clustergym.scenario.ScenarioProvider;
import org.clustergym.scenario.Settings;

/** Synthetic jobs of heavy-tailed size, each sent to one of some servers of unequal speed. */
public final class LoadBalance implements ScenarioProvider, Baselines {
  @Override
  public List<String> ids() {
    return List.of("LoadBalance-v0");
  }

  @Override
  public String defaults(String id) {
    return """
        {"description": "Send synthetic jobs of heavy-tailed size to servers of unequal speed",
         "cluster": {"servers": 8}, "workload": {"jobs": 500, "load": 0.7}}""";
  }

  @Override
  public List<Heuristic> heuristics() {
    return List.of(Heuristic.formula("shortest-queue", "the server with the fewest jobs", "jobs"));
  }

  @Override
  public EpisodeSource load(Settings settings) {
    return (split, columns, ledger) -> new Farm(settings, columns, ledger);
  }

  private static final class Server {
    final double speed;
    final Deque<Integer> jobs = new ArrayDeque<>();
    long endsAtMicros;

    Server(double speed) {
      this.speed = speed;
    }
  }

  private static final class Farm implements Dynamics {
    private final Ledger ledger;
    private final List<Server> servers;
    private final double meanGapMicros;
    private final Column jobsShown;
    private final Column speedShown;
    private final Column workShown;
    private final long[] arrivalMicros;
    private final double[] workSeconds;
    private int next;

    Farm(Settings settings, Columns columns, Ledger ledger) {
      this.ledger = ledger;
      int count = settings.integer("cluster.servers", 1, 10_000);
      servers = IntStream.range(0, count).mapToObj(i -> new Server(1 << i % 4)).toList();
      double capacity = servers.stream().mapToDouble(server -> server.speed).sum();
      // A job's mean work is 3 s.
      meanGapMicros = 3e6 / capacity / settings.number("workload.load", 0.01, 10);
      arrivalMicros = new long[settings.integer("workload.jobs", 1, 1_000_000)];
      workSeconds = new double[arrivalMicros.length];
      ledger.cluster(count, capacity);
      ColumnTable rows = columns.table("servers", count, ColumnTable.Use.CHOICES);
      jobsShown = rows.column("jobs", "", "The jobs that wait or run on the server.");
      speedShown = rows.column("speed", "", "The seconds of work that it does in a second.");
      ColumnTable job = columns.row("job", ColumnTable.Use.REQUIRED);
      workShown = job.column("work_s", "s", "How long the job on offer takes at speed 1.");
    }

    @Override
    public void reset(long seed) {
      SplittableRandom random = new SplittableRandom(seed);
      for (int job = 0; job < workSeconds.length; job++) {
        long gap = (long) (meanGapMicros * random.nextExponential());
        arrivalMicros[job] = job == 0 ? 0 : arrivalMicros[job - 1] + gap;
        workSeconds[job] = Math.pow(1 - random.nextDouble(), -1 / 1.5); // Pareto.
      }
      servers.forEach(server -> server.jobs.clear());
      ledger.expect(workSeconds.length);
      next = ledger.arrived(workSeconds[0], 0);
    }

    @Override
    public void act(int row) {
      servers.get(row).jobs.add(next);
      if (servers.get(row).jobs.size() == 1) {
        start(row, arrivalMicros[next]);
      }
      next++;
      runUntil(done() ? Long.MAX_VALUE : arrivalMicros[next]);
      if (!done()) {
        ledger.advanceTo(arrivalMicros[next]);
        ledger.arrived(workSeconds[next], 0);
      }
    }

    private void start(int row, long nowMicros) {
      Server server = servers.get(row);
      int job = server.jobs.element();
      server.endsAtMicros = nowMicros + (long) (1e6 * workSeconds[job] / server.speed);
      ledger.started(job, 0);
      ledger.occupied(row, job);
    }

    private void runUntil(long micros) {
      for (int row; (row = firstToEnd()) >= 0 && servers.get(row).endsAtMicros <= micros; ) {
        Server server = servers.get(row);
        ledger.advanceTo(server.endsAtMicros);
        ledger.freed(row);
        ledger.ended(server.jobs.remove());
        if (!server.jobs.isEmpty()) {
          start(row, server.endsAtMicros);
        }
      }
    }

    private int firstToEnd() {
      return IntStream.range(0, servers.size())
          .filter(row -> !servers.get(row).jobs.isEmpty())
          .reduce((a, b) -> servers.get(b).endsAtMicros < servers.get(a).endsAtMicros ? b : a)
          .orElse(-1);
    }

    @Override
    public boolean done() {
      return next == workSeconds.length;
    }

    @Override
    public void observe() {
      for (int row = 0; row < servers.size(); row++) {
        jobsShown.set(row, servers.get(row).jobs.size());
        speedShown.set(row, servers.get(row).speed);
      }
      workShown.set(0, done() ? 0 : workSeconds[next]);
    }
  }
}
