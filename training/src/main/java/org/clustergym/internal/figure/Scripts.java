package org.clustergym.internal.figure;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import org.clustergym.internal.io.Disk;
import org.clustergym.internal.io.Json;
import org.mozilla.javascript.Context;
import org.mozilla.javascript.Scriptable;

/**
 * Runs the scripts with which the leaderboard's page draws plots and saves tables. The command's
 * files then come from the same code as those that the page saves.
 */
public final class Scripts {
  /** These use nothing of a browser. */
  private static final List<String> SHARED = List.of("svg.js", "plots.js", "exports.js");

  private Scripts() {}

  /** Calls a function of those scripts. It takes one JSON value, and returns an object. */
  public static ObjectNode call(String function, Object argument) {
    try (Context context = Context.enter()) {
      context.setInterpretedMode(true); // Compiling would take longer than the one call.
      Scriptable scope = context.initSafeStandardObjects();
      for (String name : SHARED) {
        context.evaluateString(scope, Disk.resource("report/" + name), name, 1, null);
      }
      scope.put("argument", scope, Json.line(argument));
      String call = "JSON.stringify(" + function + "(JSON.parse(argument)))";
      return Json.parse(
          context.evaluateString(scope, call, function, 1, null).toString(), function);
    }
  }
}
