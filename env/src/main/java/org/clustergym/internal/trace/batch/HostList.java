package org.clustergym.internal.trace.batch;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.clustergym.InputException;
import org.clustergym.internal.trace.CustomCluster;

/** Slurm's list of hosts, as in n[01-03,7],big. */
public final class HostList {
  private static final Pattern RANGE = Pattern.compile("(.*?)\\[([\\d,-]+)](.*)");

  private HostList() {}

  public static List<String> expand(String list) {
    List<String> names = new ArrayList<>();
    for (String item : list.split(",(?![^\\[]*])", 0)) {
      Matcher range = RANGE.matcher(item);
      if (!range.matches()) {
        names.add(item);
        continue;
      }
      for (String piece : StringUtils.split(range.group(2), ',')) {
        String first = StringUtils.substringBefore(piece, '-');
        long last = NumberUtils.toLong(piece.substring(piece.indexOf('-') + 1));
        for (long number = NumberUtils.toLong(first); number <= last; number++) {
          names.addAll(
              expand(
                  range.group(1)
                      + StringUtils.leftPad(Long.toString(number), first.length(), '0')
                      + range.group(3)));
          if (names.size() > CustomCluster.MAX_MACHINES) {
            throw new InputException(
                "there are over "
                    + CustomCluster.MAX_MACHINES
                    + " machines. Import a part of them");
          }
        }
      }
    }
    return names;
  }
}
