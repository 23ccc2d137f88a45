package org.clustergym.internal.trace.batch;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.clustergym.internal.trace.CustomCluster;
import org.clustergym.internal.trace.Table;
import org.clustergym.internal.trace.batch.SlurmSite.Outage;

/** When nodes took no jobs, from their events, their present states and the reservations. */
final class OutageFiles {
  /** A node that is only powered down comes up for a job. */
  private static final Pattern CLOSED =
      Pattern.compile("(?<!POWER_|POWERED_|POWERING_)DOWN|DRAIN|DRNG|FAIL|FUTU?R|INVAL");

  private static final Pattern MOVING =
      Pattern.compile("HOURLY|DAILY|WEEKDAY|WEEKEND|WEEKLY|TIME_FLOAT");

  final List<Outage> outages = new ArrayList<>();
  final List<String> gaps = new ArrayList<>();

  private final Map<String, Integer> positions = new HashMap<>();
  private final CustomCluster cluster;
  private final SiteClock clock;
  private final JobSurvey log;

  OutageFiles(List<String> nodes, CustomCluster cluster, SiteClock clock, JobSurvey log) {
    nodes.forEach(name -> positions.put(name, positions.size()));
    this.cluster = cluster;
    this.clock = clock;
    this.log = log;
  }

  static boolean isClosed(String state) {
    return CLOSED.matcher(state.toUpperCase(Locale.ROOT)).find();
  }

  void read(SiteFiles files, List<SlurmNode> listed) {
    for (SlurmRecord event : files.rows("event", "NodeName")) {
      if (isClosed(event.text("State"))) {
        add("", nodes(event, "NodeName"), event);
      }
    }
    readStates(listed);
    files
        .file("reservation")
        .ifPresent(
            file -> {
              List<SlurmRecord> shown = SlurmRecord.blocks(file, "ReservationName");
              // With none to show, scontrol prints a sentence.
              boolean table = shown.isEmpty() && !Sacct.headOf(file).contains("No reservations");
              (table ? files.rows("reservation", "Name") : shown).forEach(this::reserve);
            });
    if (clock.hasGuessed()) {
      gaps.add(
          "The dates of outages have no time zone, and were taken as UTC. Importing with --time-zone would settle it.");
    }
  }

  /** A node that is closed now has been so since its reason was set. */
  private void readStates(List<SlurmNode> listed) {
    Set<Integer> stillClosed = new TreeSet<>();
    outages.stream()
        .filter(outage -> outage.toMicros() == Table.NEVER)
        .forEach(outage -> stillClosed.addAll(outage.nodes()));
    List<String> undated = new ArrayList<>();
    for (SlurmNode node : listed) {
      Integer position = positions.get(node.name);
      if (isClosed(node.state) && position != null && !stillClosed.contains(position)) {
        long from = log.endMicros;
        if (!node.since.isEmpty()) {
          from = clock.exactly(node.place, node.since);
        } else if (StringUtils.containsAnyIgnoreCase(node.state, "FUTURE", "FUTR")) {
          from = 0;
        } else {
          undated.add(node.name);
        }
        outages.add(new Outage("", List.of(position), from, Table.NEVER));
      }
    }
    if (!undated.isEmpty()) {
      gaps.add(
          "The export does not say since when these nodes have been down or drained: %s. event.txt would settle it."
              .formatted(SiteGaps.few(undated)));
    }
  }

  private void reserve(SlurmRecord reservation) {
    String name = reservation.text("ReservationName", "Name");
    boolean shown = reservation.has("ReservationName");
    if (!reservation.has("Nodes") && !reservation.has("NodeName")) {
      gaps.add(
          "The nodes of the reservation %s are not listed. Nodenames in sacctmgr's format for reservation.txt would settle it."
              .formatted(name));
      return;
    }
    List<Integer> nodes = nodes(reservation, "Nodes", "NodeName");
    if (isPartial(reservation, nodes)) {
      gaps.add("The reservation %s takes parts of nodes, which is not modelled.".formatted(name));
      return;
    }
    add(name, nodes, reservation);
    if (shown && MOVING.matcher(reservation.text("Flags")).find()) {
      gaps.add(
          "The reservation %s moves or repeats, and scontrol shows it once. A reservation.txt from sacctmgr would settle it."
              .formatted(name));
    }
    boolean forNobody =
        reservation.text("Flags").contains("MAINT")
            || (reservation.text("Users").equals("root") && reservation.text("Accounts").isEmpty());
    if (!log.showsReservations && !forNobody && !nodes.isEmpty()) {
      gaps.add(
          "The log does not show which jobs ran in the reservation %s. Reservation in sacct's --format would settle it."
              .formatted(name));
    }
  }

  private boolean isPartial(SlurmRecord reservation, List<Integer> nodes) {
    int cpu = cluster.resources().indexOf(BatchJob.CPU);
    BigDecimal reserved =
        reservation.parse(reservation.text("TRES"), SlurmValues::tres).get(BatchJob.CPU);
    return cpu >= 0
        && reserved != null
        && cluster.amount(cpu, reserved)
            < nodes.stream().mapToLong(node -> cluster.machines().get(node).get(cpu)).sum();
  }

  /** Nodes that have left the cluster since are passed over. */
  private List<Integer> nodes(SlurmRecord record, String... fields) {
    String list = record.text(fields);
    return list.equalsIgnoreCase("ALL")
        ? IntStream.range(0, positions.size()).boxed().toList()
        : record.parse(list, HostList::expand).stream()
            .map(positions::get)
            .filter(Objects::nonNull)
            .toList();
  }

  private void add(String reservation, List<Integer> nodes, SlurmRecord record) {
    if (nodes.isEmpty()) {
      return;
    }
    long from = clock.exactly(record, record.text("StartTime", "TimeStart", "Start"));
    String end = record.text("EndTime", "TimeEnd", "End");
    long to = StringUtils.equalsAny(end, "", "Unknown") ? Table.NEVER : clock.exactly(record, end);
    if (to > from && to > log.startMicros) {
      outages.add(new Outage(reservation, nodes, from, to));
    }
  }
}
