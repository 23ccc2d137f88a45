package org.clustergym.internal.scenario.llm;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import org.clustergym.env.Measure;
import org.clustergym.scenario.Ledger;
import org.clustergym.scenario.Settings;

/**
 * Tells the ledger what becomes of requests, and measures them. One that lasts counts until now.
 */
final class Latencies {
  static final Measure MEAN_LATENCY = Measure.seconds("mean_latency_s");

  private final Ledger ledger;
  private final double ttftLimitSeconds;
  private final double tpotLimitSeconds;
  private final List<Job> jobs = new ArrayList<>();

  private long nowMicros;
  private int unfinished;
  private long promptTokens;
  private long hitTokens;
  private int preemptions;
  private int extrapolated;

  Latencies(Settings settings, Ledger ledger) {
    this.ledger = ledger;
    ttftLimitSeconds = settings.number("slo.ttft_s", 0, 1e9);
    tpotLimitSeconds = settings.number("slo.tpot_s", 0, 1e9);
    ledger.measure(Measure.seconds("p99_latency_s"), () -> p99(each(this::latency)));
    declare("ttft_s", () -> each(this::ttft));
    declare("tpot_s", () -> each(Latencies::tpot));
    ledger.measure(
        Measure.share("hit_rate", Measure.Better.HIGHER),
        () -> (double) hitTokens / (double) Math.max(1, promptTokens));
    ledger.measure(
        Measure.share("slo_attainment", Measure.Better.HIGHER),
        () ->
            mean(
                each(job -> ttft(job) > ttftLimitSeconds || tpot(job) > tpotLimitSeconds ? 0 : 1)));
    ledger.measure(Measure.count("preemptions"), () -> preemptions);
    ledger.measure(new Measure("hit_tokens", "", Measure.Better.HIGHER), () -> (double) hitTokens);
    ledger.measure(
        Measure.share("extrapolated", Measure.Better.NEITHER),
        () -> (double) extrapolated / Math.max(1, jobs.size()));
  }

  private void declare(String name, Supplier<double[]> values) {
    ledger.measure(Measure.seconds("mean_" + name), () -> mean(values.get()));
    ledger.measure(Measure.seconds("p99_" + name), () -> p99(values.get()));
  }

  void reset(int requests) {
    ledger.expect(requests);
    jobs.clear();
    nowMicros = 0;
    unfinished = 0;
    promptTokens = 0;
    hitTokens = 0;
    preemptions = 0;
    extrapolated = 0;
  }

  /** Moves to a time that every replica has been run until. */
  void advanceTo(long micros) {
    ledger.addToScore(1e-6 * unfinished * (double) (micros - nowMicros));
    ledger.advanceTo(micros);
    nowMicros = micros;
  }

  Job arrived(Request request) {
    Job job = new Job(request, ledger.arrived(request.promptTokens(), 0), nowMicros);
    jobs.add(job);
    unfinished++;
    return job;
  }

  void routed(Job job, Profile profile) {
    int context = job.request.promptTokens() + job.request.outputTokens();
    extrapolated += context > profile.measuredContextTokens() ? 1 : 0;
  }

  void admitted(Job job, long micros) {
    if (!job.admitted) {
      job.admitted = true;
      promptTokens += job.request.promptTokens();
      hitTokens += job.done;
    }
    ledger.advanceTo(micros);
    ledger.started(job.number, 0);
  }

  void preempted(Job job, long micros) {
    preemptions++;
    ledger.advanceTo(micros);
    ledger.thrownOut(job.number);
  }

  void ended(Job job, long micros) {
    job.lastTokenMicros = micros;
    unfinished--;
    ledger.addToScore(1e-6 * (double) (micros - nowMicros));
    ledger.advanceTo(micros);
    ledger.ended(job.number);
  }

  /** Moves to the last token of all, once every request has ended. */
  void finish() {
    advanceTo(jobs.stream().mapToLong(job -> job.lastTokenMicros).max().orElse(0));
  }

  private double latency(Job job) {
    return sinceArrival(job, job.lastTokenMicros);
  }

  private double ttft(Job job) {
    return sinceArrival(job, job.firstTokenMicros);
  }

  private double sinceArrival(Job job, long micros) {
    return (double) ((micros == Job.NOT_YET ? nowMicros : micros) - job.arrivalMicros) / 1e6;
  }

  /** NaN for a request of one token, or one that has not ended. */
  private static double tpot(Job job) {
    return job.lastTokenMicros == Job.NOT_YET || job.made == 1
        ? Double.NaN
        : (double) (job.lastTokenMicros - job.firstTokenMicros) / 1e6 / (job.made - 1);
  }

  private double[] each(ToDoubleFunction<Job> value) {
    double[] values = new double[jobs.size()];
    int count = 0;
    for (Job job : jobs) {
      values[count] = value.applyAsDouble(job);
      count += Double.isNaN(values[count]) ? 0 : 1;
    }
    return Arrays.copyOf(values, count);
  }

  private static double mean(double[] values) {
    return Arrays.stream(values).average().orElse(0);
  }

  /** The least value that 99% do not exceed. */
  private static double p99(double[] values) {
    if (values.length == 0) {
      return 0;
    }
    Arrays.sort(values);
    return values[(int) ((99L * values.length + 99) / 100) - 1];
  }
}
