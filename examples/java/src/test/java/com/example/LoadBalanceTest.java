package com.example;

import java.util.Map;
import org.clustergym.env.Contract;
import org.clustergym.env.Scenario;
import org.junit.jupiter.api.Test;

class LoadBalanceTest {
  @Test
  void itKeepsTheContract() {
    Contract.check(Scenario.load("LoadBalance-v0", Map.of("workload.jobs", 50)));
  }
}
