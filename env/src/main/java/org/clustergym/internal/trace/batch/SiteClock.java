package org.clustergym.internal.trace.batch;

import static org.clustergym.internal.trace.Table.MICROS_PER_SECOND;

import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import org.clustergym.internal.io.Times;
import org.jspecify.annotations.Nullable;

/** Puts the dates of a site's files on its log's clock. Slurm prints them with no zone. */
final class SiteClock {
  private static final long MINUTE_MICROS = 60 * MICROS_PER_SECOND;

  /** No zone is further from UTC. */
  private static final long WIDEST_OFFSET_MICROS = 14 * 60 * MINUTE_MICROS;

  /** No zone but UTC is nearer to it. */
  private static final long LEAST_OFFSET_MICROS = 55 * MINUTE_MICROS;

  /** The field that dates what scontrol shows. */
  private static final String EXPORTED = "Configuration";

  private final @Nullable ZoneId zone;
  private final JobSurvey log;

  /** How long after the log's last moment that date is, if both are read as UTC. */
  private final @Nullable Long exportLagMicros;

  private boolean guessed;

  SiteClock(@Nullable ZoneId zone, JobSurvey log, SiteFiles files) {
    this.zone = zone;
    this.log = log;
    exportLagMicros =
        files
            .dated(EXPORTED)
            .map(line -> roughly(line, line.text(EXPORTED)) - log.endMicros)
            .orElse(null);
  }

  /** A moment that is only wrong by whole hours if its zone is not known. */
  long roughly(SlurmRecord record, String text) {
    Times.Moment moment = record.parse(text, Times::moment);
    if (moment.form() != Times.Form.LOCAL_DATE || zone == null) {
      return moment.micros();
    }
    return LocalDateTime.ofEpochSecond(moment.micros() / MICROS_PER_SECOND, 0, ZoneOffset.UTC)
            .atZone(zone)
            .toEpochSecond()
        * MICROS_PER_SECOND;
  }

  /**
   * A moment whose zone matters if it is near the log. With none given, the export's own date must
   * not speak against UTC.
   */
  long exactly(SlurmRecord record, String text) {
    long micros = roughly(record, text);
    boolean local = Times.moment(text).form() == Times.Form.LOCAL_DATE;
    if (zone != null
        || local == log.hasLocalDates
        || micros < log.startMicros - WIDEST_OFFSET_MICROS
        || micros > log.endMicros + WIDEST_OFFSET_MICROS) {
      return micros;
    }
    long lag = local && exportLagMicros != null ? exportLagMicros : Long.MAX_VALUE;
    boolean looksLikeOffset =
        lag <= WIDEST_OFFSET_MICROS
            && lag >= -WIDEST_OFFSET_MICROS
            && (lag < -MINUTE_MICROS
                || (lag >= LEAST_OFFSET_MICROS && lag % (30 * MINUTE_MICROS) < 5 * MINUTE_MICROS));
    if (looksLikeOffset) {
      throw record.error(
          "%s has no time zone, and the date in config.txt does not fit UTC. Add the cluster's --time-zone, or export with SLURM_TIME_FORMAT=%%s"
              .formatted(text));
    }
    guessed |= lag < -MINUTE_MICROS || lag >= LEAST_OFFSET_MICROS;
    return micros;
  }

  /** Whether a date was taken as UTC with nothing to show that it is. */
  boolean hasGuessed() {
    return guessed;
  }
}
