package org.clustergym.internal.scenario.llm;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.clustergym.InputException;
import org.clustergym.internal.io.CsvColumns;
import org.clustergym.internal.io.CsvFile;
import org.clustergym.internal.io.CsvRow;
import org.clustergym.internal.trace.llm.RequestLog;
import org.clustergym.scenario.ScenarioProvider;
import org.clustergym.scenario.Settings;

/**
 * Fits a {@link Profile} to measured steps, by least squares of the relative errors. The steps that
 * only decode weigh as much together as the others, since a grid of measurements has few of them
 * and a real run has little else.
 */
final class ProfileFit {
  private static final CsvColumns COLUMNS =
      CsvColumns.named("prefill_tokens", "prefill_context", "decodes", "decode_context", "step_ms");
  private static final int TERMS = 6;
  private static final int SWEEPS = 20_000;
  private static final int MAX_BATCH = 131_072;

  /** Where the dense layers may turn from their floor to their slope, in tokens. */
  private static final List<Integer> KNEES =
      List.of(1, 2, 4, 8, 16, 32, 48, 64, 96, 128, 192, 256, 384, 512, 1024);

  private record Step(long tokens, long pairs, long context, int longest, double picos) {
    static Step of(CsvRow row) {
      long prefill = row.integer(0, MAX_BATCH);
      long cached = row.integer(1, RequestLog.MAX_TOKENS);
      long decodes = row.integer(2, MAX_BATCH);
      double each = (double) row.millionths(3, RequestLog.MAX_TOKENS) / 1e6;
      double picos = 1e3 * (double) row.millionths(4, 1_000_000);
      if (prefill + decodes == 0 || picos == 0) {
        throw row.error("the step has no tokens, or takes no time. " + CsvRow.CORRECT_IT);
      }
      return new Step(
          prefill + decodes,
          Profile.pairs(cached, prefill),
          Math.round(each * (double) decodes),
          (int) Math.max(prefill == 0 ? 0 : cached + prefill, decodes == 0 ? 0 : Math.round(each)),
          picos);
    }

    /** What multiplies each of a profile's times, in their order. */
    double[] terms(int knee) {
      int above = tokens > knee ? 1 : 0;
      return new double[] {
        1 - above,
        above,
        (double) (above * tokens),
        (double) pairs,
        (double) (pairs > 0 ? 0 : context),
        (double) (pairs > 0 ? context : 0)
      };
    }

    double error(Profile profile) {
      return Math.abs((double) profile.stepPicos(tokens, pairs, context) / picos - 1);
    }
  }

  private ProfileFit() {}

  static ScenarioProvider.Calibrated run(Path file, Settings settings, Path out) {
    Profile.FORMAT.requireReplaceable(out);
    if (settings.text("replica.kv_blocks").equals("0")) {
      throw new InputException(
          "a profile needs the size of the KV cache. Add --set replica.kv_blocks=N, which is its tokens over 16");
    }
    List<Step> steps = new ArrayList<>();
    CsvFile.read(file, COLUMNS, row -> steps.add(Step.of(row)), reason -> {});
    List<Step> prefills = steps.stream().filter(step -> step.pairs > 0).toList();
    List<Step> decodes = steps.stream().filter(step -> step.pairs == 0).toList();
    if (prefills.stream().map(Step::pairs).distinct().count() < 4
        || decodes.stream().map(Step::context).distinct().count() < 4) {
      throw new InputException(
          file
              + ":1: a fit needs four different steps that prefill, and four that only decode. Measure more");
    }
    Profile limits = settings.value("replica.profile", Profile::named).limitedBy(settings);
    List<List<Step>> kinds = List.of(prefills, decodes);
    Profile best =
        KNEES.stream()
            .map(knee -> profile(steps, solve(kinds, knee), limits))
            .min(
                Comparator.comparingDouble(
                    profile -> loss(prefills, profile) + loss(decodes, profile)))
            .orElseThrow();
    Profile.FORMAT.write(out, best);
    double[] errors = steps.stream().mapToDouble(step -> step.error(best)).sorted().toArray();
    double median = errors[errors.length / 2];
    double p95 = errors[errors.length * 95 / 100];
    return new ScenarioProvider.Calibrated(
        new TreeMap<>(Map.of("steps", errors.length, "median_error", median, "p95_error", p95)),
        "Fitted %,d steps, with a median error of %.1f%% and a 95th percentile of %.1f%%. Contexts over %,d tokens are extrapolated. Use it in LlmRoute-v0 with: --set replica.profile=%s"
            .formatted(errors.length, 100 * median, 100 * p95, best.measuredContextTokens(), out));
  }

  private static double loss(List<Step> steps, Profile profile) {
    return steps.stream().mapToDouble(step -> Math.pow(step.error(profile), 2)).sum()
        / steps.size();
  }

  private static Profile profile(List<Step> steps, double[] times, Profile limits) {
    boolean mixed = steps.stream().anyMatch(step -> step.pairs > 0 && step.context > 0);
    return new Profile(
        limits.kvBlocks(),
        limits.tokenBudget(),
        limits.maxRunning(),
        Math.max(Profile.PICOS_PER_MICRO, Math.round(times[0])),
        Math.round(times[1]),
        Math.round(times[2]),
        Math.round(times[3]),
        Math.round(times[4]),
        Math.round(times[mixed ? 5 : 4]),
        steps.stream().mapToInt(Step::longest).max().orElseThrow());
  }

  /** Least squares with no time below 0, by coordinate descent on the normal equations. */
  private static double[] solve(List<List<Step>> kinds, int knee) {
    double[][] gram = new double[TERMS][TERMS];
    double[] target = new double[TERMS];
    for (List<Step> kind : kinds) {
      for (Step step : kind) {
        double[] terms = step.terms(knee);
        for (int i = 0; i < TERMS; i++) {
          double weighted = terms[i] / step.picos / kind.size();
          target[i] += weighted;
          for (int j = 0; j < TERMS; j++) {
            gram[i][j] += weighted * terms[j] / step.picos;
          }
        }
      }
    }
    double[] times = new double[TERMS];
    for (int sweep = 0; sweep < SWEEPS * TERMS; sweep++) {
      int i = sweep % TERMS;
      double residual = target[i];
      for (int j = 0; j < TERMS; j++) {
        residual -= gram[i][j] * times[j];
      }
      times[i] = gram[i][i] == 0 ? 0 : Math.max(0, times[i] + residual / gram[i][i]);
    }
    return times;
  }
}
