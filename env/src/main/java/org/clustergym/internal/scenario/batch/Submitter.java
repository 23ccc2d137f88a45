package org.clustergym.internal.scenario.batch;

import org.apache.commons.lang3.StringUtils;

/**
 * All that a site's rules ask of a job besides its size. A name that the log lacks is empty.
 *
 * @param partitions one, or for a pending job perhaps a list
 * @param array the id of its array, if only {@code arrayLimit} of its tasks may run; else blank
 */
record Submitter(
    String user, String account, String qos, String partitions, long array, long arrayLimit) {
  /** The partition whose settings apply. */
  String partition() {
    return StringUtils.substringBefore(partitions, ',');
  }
}
