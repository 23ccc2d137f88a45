package org.clustergym.internal.trace.batch;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.clustergym.InputException;
import org.clustergym.internal.trace.Table;

/**
 * The jobs that a pending row stands for. Its id may be a range of tasks, as in 8_[5-19:2,30%3].
 *
 * @param limit how many of them may run at once, or blank
 */
record PendingTasks(List<String> ids, long limit) {
  private static final Pattern RANGE =
      Pattern.compile("(\\d{1,9})(?:-(\\d{1,9})(?::([1-9]\\d{0,8}))?)?");

  /** Slurm's own greatest MaxArraySize. */
  private static final int MAX_TASKS = 4_000_001;

  static PendingTasks of(String id) {
    String list = StringUtils.removeEnd(StringUtils.substringAfter(id, "_["), "]");
    if (list.isEmpty()) {
      return new PendingTasks(List.of(id), Table.BLANK);
    }
    String array = StringUtils.substringBefore(id, '[');
    List<String> ids = new ArrayList<>();
    for (String item : StringUtils.split(StringUtils.substringBefore(list, '%'), ',')) {
      // sacct cuts a long list short with dots. The tasks before them are kept.
      Matcher range = RANGE.matcher(item);
      if (range.matches()) {
        long first = Long.parseLong(range.group(1));
        long last = NumberUtils.toLong(range.group(2), first);
        if (last - first + ids.size() > MAX_TASKS) {
          throw new InputException("an array has at most " + MAX_TASKS + " tasks");
        }
        for (long task = first; task <= last; task += NumberUtils.toLong(range.group(3), 1)) {
          ids.add(array + task);
        }
      }
    }
    long limit = NumberUtils.toLong(StringUtils.substringAfter(list, '%'));
    return new PendingTasks(ids, limit > 0 ? limit : Table.BLANK);
  }
}
