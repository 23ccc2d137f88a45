package org.clustergym.internal.kube;

import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** The pods' labels that some rule tests for. Others can be private, and are never kept. */
public final class LabelsInUse {
  /** Stands for a value that no rule names. No real label can have it. */
  public static final String OTHER_VALUE = "*";

  private final Set<Map.Entry<String, String>> named = new HashSet<>();
  private final Set<String> testedForPresence = new HashSet<>();

  /** Notes what a pod's rules test for, and says whether any of it is new. */
  public boolean add(PeerRules pod) {
    int before = named.size() + testedForPresence.size();
    pod.selectors()
        .flatMap(selector -> selector.requirements().stream())
        .forEach(
            test -> {
              test.values().forEach(value -> named.add(Map.entry(test.key(), value)));
              if (test.values().isEmpty()) {
                testedForPresence.add(test.key());
              }
            });
    return named.size() + testedForPresence.size() > before;
  }

  /** The least that every rule reads as it does these labels. */
  public SortedMap<String, String> keep(Map<String, String> labels) {
    SortedMap<String, String> kept = new TreeMap<>();
    for (Map.Entry<String, String> label : labels.entrySet()) {
      if (named.contains(label)) {
        kept.put(label.getKey(), label.getValue());
      } else if (testedForPresence.contains(label.getKey())) {
        kept.put(label.getKey(), OTHER_VALUE);
      }
    }
    return kept;
  }
}
