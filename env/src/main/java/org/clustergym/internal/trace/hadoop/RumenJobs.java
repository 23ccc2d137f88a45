package org.clustergym.internal.trace.hadoop;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.clustergym.internal.io.Encoding;
import org.clustergym.internal.io.JsonObject;
import org.clustergym.internal.io.Quantities;
import org.clustergym.trace.TraceSink;

/**
 * Rumen's traces of MapReduce job histories. A task is its last attempt that succeeded, or else
 * ran.
 */
final class RumenJobs extends YarnJobs {
  RumenJobs(TraceSink sink) {
    super(sink);
  }

  @Override
  boolean begins(JsonObject first) {
    return first.has("jobID") || first.has("mapTasks");
  }

  @Override
  double containers(JsonObject job) {
    return 1 + job.objects("mapTasks").size() + job.objects("reduceTasks").size();
  }

  @Override
  void read(JsonObject job) {
    claimId(job, "jobID");
    double submitMillis = job.number("submitTime", -1, MAX_MILLIS);
    if (submitMillis < 0) {
      sink.skipped("job_with_no_submit_time");
      return;
    }
    JsonObject settings = job.object("jobProperties");
    Groups groups = new Groups();
    for (String type : List.of("map", "reduce")) {
      String limit = "mapreduce.job.running." + type + ".limit";
      double most = settings.number(limit, -1, Integer.MAX_VALUE, 0);
      if (most > 0 && most < job.objects(type + "Tasks").size()) {
        unmodelled.add(limit, job);
      }
      Map<String, String> request =
          request(
              settings,
              "mapreduce." + type + ".resource.",
              "mapreduce." + type + ".memory.mb",
              "mapreduce." + type + ".cpu.vcores");
      for (JsonObject task : job.objects(type + "Tasks")) {

        container(task, type.equals("map"))
            .ifPresent(container -> groups.add(YarnJob.stageOf(type), request, container, 1));
      }
    }
    jobs.add(
        new YarnJob(
            job.text("user", "default"),
            job.text("queue", "default"),
            settings.text("mapreduce.job.node-label-expression", ""),
            micros(submitMillis),
            groups.after(
                request(
                    settings,
                    "yarn.app.mapreduce.am.resource.",
                    "yarn.app.mapreduce.am.resource.mb",
                    "yarn.app.mapreduce.am.resource.cpu-vcores"))));
  }

  /**
   * Hadoop writes -1 for a size that it works out later. A key of {@code prefix} and a resource's
   * name wins.
   */
  private static Map<String, String> request(
      JsonObject settings, String prefix, String memoryKey, String vcoresKey) {
    Map<String, String> request = new TreeMap<>();
    Map.of(ResourceType.MEMORY, memoryKey, ResourceType.VCORES, vcoresKey)
        .forEach(
            (resource, key) -> {
              if (settings.number(key, -1, 1e9, -1) >= 0) {
                request.put(resource, settings.text(key, ""));
              }
            });
    for (String key : settings.keys()) {
      if (key.startsWith(prefix)
          && !key.equals(memoryKey)
          && !key.equals(vcoresKey)
          && settings.has(key)) {
        settings.parse(key, Quantities::amount);
        request.put(ResourceType.canonical(key.substring(prefix.length())), settings.text(key, ""));
      }
    }
    return request;
  }

  private Optional<YarnJob.Container> container(JsonObject task, boolean readsInput) {
    Optional<JsonObject> chosen =
        task.objects("attempts").stream()
            .filter(
                attempt ->
                    millis(attempt, "startTime") > 0
                        && millis(attempt, "finishTime") >= millis(attempt, "startTime"))
            .reduce((earlier, later) -> succeeded(earlier) && !succeeded(later) ? earlier : later);
    if (chosen.isEmpty()) {
      sink.skipped("task_with_no_whole_attempt");
    }
    return chosen.map(
        attempt ->
            new YarnJob.Container(
                micros(millis(attempt, "finishTime") - millis(attempt, "startTime")),
                readsInput ? hosts(task, attempt) : List.of()));
  }

  /** Where the input is, if recorded, and else where the task ran. */
  private static List<String> hosts(JsonObject task, JsonObject attempt) {
    List<String> preferred =
        task.objects("preferredLocations").stream()
            .map(
                place ->
                    place
                        .field("layers")
                        .valueStream()
                        .map(layer -> "/" + Encoding.requireDecoded(layer.asText(), place::error))
                        .collect(Collectors.joining()))
            .filter(path -> !path.isEmpty())
            .toList();
    return preferred.isEmpty() && attempt.has("hostName")
        ? List.of(attempt.text("hostName", ""))
        : preferred;
  }

  private static double millis(JsonObject attempt, String key) {
    return attempt.number(key, -1, MAX_MILLIS, -1);
  }

  private static boolean succeeded(JsonObject attempt) {
    return attempt.text("result", "").equalsIgnoreCase("success");
  }
}
