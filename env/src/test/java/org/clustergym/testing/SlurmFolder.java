package org.clustergym.testing;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.clustergym.env.Env;
import org.clustergym.env.Scenario;
import org.clustergym.internal.scenario.ReplaySource;
import org.clustergym.internal.store.Manifest;
import org.clustergym.internal.trace.ImportOptions;

/** A made-up export of a Slurm site. In its files a ~ ends a line, and @10 is ten seconds in. */
public final class SlurmFolder {
  /** A whole hour, 2023-11-14T22:00:00Z. */
  public static final long EPOCH = 1_699_999_200;

  private static final String STORE = "slurm-folder";

  private final StringBuilder jobs =
      new StringBuilder(
          "JobID|User|Account|QOS|Partition|Reservation|Submit|Eligible|Start|ElapsedRaw|TimelimitRaw|State|Reason|NodeList|AllocTRES|ReqTRES\n");
  private LogFolder folder;
  private int count;
  private boolean imported;

  public SlurmFolder(Path folder) {
    this.folder = new LogFolder(folder);
  }

  public SlurmFolder with(ImportOptions flags) {
    folder = folder.with(flags);
    imported = false;
    return this;
  }

  public SlurmFolder write(String name, String text) {
    folder.write(name, expand(text));
    imported = false;
    return this;
  }

  private static String expand(String text) {
    return Pattern.compile("(?<![a-z])@(\\d+)")
        .matcher(text.replace('~', '\n'))
        .replaceAll(found -> Long.toString(EPOCH + Long.parseLong(found.group(1))));
  }

  /** Adds a job of ann in the partition p. Fields such as "user=bob" replace those defaults. */
  public SlurmFolder job(long submit, long seconds, String tres, String... fields) {
    Map<String, String> job = pairs(fields);
    String eligible = job.getOrDefault("eligible", "@" + submit);
    boolean pending = job.getOrDefault("state", "").equals("PENDING");
    List<String> row =
        List.of(
            job.getOrDefault("id", Integer.toString(++count)),
            job.getOrDefault("user", "ann"),
            job.getOrDefault("account", ""),
            job.getOrDefault("qos", ""),
            job.getOrDefault("partition", "p"),
            job.getOrDefault("reservation", ""),
            "@" + submit,
            eligible,
            pending ? "Unknown" : job.getOrDefault("start", eligible),
            Long.toString(seconds),
            job.getOrDefault("minutes", Long.toString((seconds + 59) / 60)),
            job.getOrDefault("state", "COMPLETED"),
            job.getOrDefault("reason", "None"),
            job.getOrDefault("nodes", ""),
            pending ? "" : tres,
            job.getOrDefault("asked", tres));
    jobs.append(expand(String.join("|", row))).append('\n');
    imported = false;
    return this;
  }

  private static Map<String, String> pairs(String... items) {
    Map<String, String> pairs = new HashMap<>();
    for (String item : items) {
      pairs.put(item.split("=", 2)[0], item.split("=", 2)[1]);
    }
    return pairs;
  }

  public Manifest report() {
    imported = true;
    return folder.write("jobs.txt", jobs.toString()).importAs("sacct", STORE);
  }

  /** Settings are "key=value". */
  public Scenario scenario(String... settings) {
    if (!imported) {
      report();
    }
    Map<String, String> all = pairs(settings);
    all.put("workload.trace", STORE);
    return Scenario.load("Batch-v0", all);
  }

  public ReplaySource source(String... settings) {
    return (ReplaySource) scenario(settings).source();
  }

  /** In order of arrival, under the site's priority unless the settings name another rule. */
  public List<Integer> waits(String... settings) {
    List<String> all = new ArrayList<>(List.of("observation.rule=site"));
    all.addAll(List.of(settings));
    Env env = scenario(all.toArray(String[]::new)).newEnv("all");
    env.reset(0);
    LogFolder.firstFit(env);
    return waits(env);
  }

  public static List<Integer> waits(Env env) {
    List<Integer> waits = new ArrayList<>();
    env.accounts().forEachWork(work -> waits.add((int) Math.round(work.waitSeconds())));
    return waits;
  }
}
