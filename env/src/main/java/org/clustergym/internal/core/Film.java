package org.clustergym.internal.core;

import java.util.List;

/**
 * An episode for the leaderboard's viewer: pictures of machines at evenly spaced moments, or bars.
 *
 * @param seconds the time that it covers; 0 if the episode has no clock
 * @param waiting the queue's length in each frame
 * @param used by frame and resource, the percent of the whole cluster that is allocated
 * @param machines how many the cluster has
 * @param rows the machines that the pictures show
 * @param percent in Base64, a byte by frame, resource and row: the percent allocated, or 127 for no
 *     capacity
 * @param bars for a Gantt chart: from and to in thousandths of the time, the first lane, the number
 *     of lanes, and the job
 */
public record Film(
    int episode,
    double seconds,
    List<Integer> waiting,
    List<Integer> used,
    int machines,
    List<Integer> rows,
    String percent,
    List<List<Integer>> bars) {
  public Film of(int newEpisode) {
    return new Film(newEpisode, seconds, waiting, used, machines, rows, percent, bars);
  }
}
