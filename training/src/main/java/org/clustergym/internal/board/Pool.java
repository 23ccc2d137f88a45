package org.clustergym.internal.board;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import org.clustergym.env.Measure;
import org.clustergym.internal.evaluation.Estimate;

/**
 * A suite's tables taken together: each entry's ratio to one baseline, on each log and over all.
 *
 * @param measures those that every table has
 * @param baseline the heuristic with the best pooled ratio, or the best entry where there is none
 * @param absent the entries that some table lacks
 */
public record Pool(
    List<Log> logs,
    List<Measure> measures,
    String rankedBy,
    List<String> limits,
    String baseline,
    List<Row> rows,
    List<Board.Absence> absent) {

  /**
   * The tables that play the same data.
   *
   * @param name the store, or for synthetic data the scenario
   * @param tables their positions in the board, from 0
   * @param disjoint whether no two of them share a job, as in rolling splits
   */
  public record Log(String name, List<Integer> tables, int episodes, boolean disjoint) {}

  /**
   * An entry's line.
   *
   * @param unseenLogs whether each table was played by runs that never saw its log
   * @param ratios by measure, for each in which no mean is 0 or less
   */
  public record Row(
      int rank,
      boolean tied,
      String name,
      Board.Kind kind,
      int trainingSeeds,
      boolean unseenLogs,
      Map<String, Ratio> ratios,
      List<String> breaks) {
    /** Every row has that of the ranked measure. */
    Ratio ratio(String measure) {
      return requireNonNull(ratios.get(measure));
    }
  }

  /**
   * An entry's mean over the baseline's.
   *
   * @param pooled the geometric mean of the logs' ratios, with its interval for these logs
   * @param overLogs the same, with an interval that takes the logs for a sample of others
   */
  public record Ratio(Estimate pooled, Estimate overLogs, Map<String, Estimate> logs) {}

  Measure measure(String name) {
    return measures.stream().filter(each -> each.name().equals(name)).findFirst().orElseThrow();
  }
}
