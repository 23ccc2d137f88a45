package org.clustergym.internal.util;

/**
 * Adds the JDK's Vector API to the running JVM. The flag {@code --add-modules} would do so too, but
 * it prints a warning, and slows the start of every command.
 */
public final class VectorModule {
  private static final String NAME = "jdk.incubator.vector";

  private VectorModule() {}

  /**
   * Whether the Vector API can be used from now on. That needs {@code --add-modules}, or the export
   * of {@code java.base/jdk.internal.module}, which our jars' manifests have. The property {@code
   * clustergym.vectors=false} turns it off.
   */
  public static boolean load() {
    if ("false".equals(System.getProperty("clustergym.vectors"))) {
      return false;
    }
    if (ModuleLayer.boot().findModule(NAME).isPresent()) {
      return true;
    }
    try {
      // The JDK loads its own optional modules, such as java.instrument, with this method.
      Class.forName("jdk.internal.module.Modules")
          .getMethod("loadModule", String.class)
          .invoke(null, NAME);
      return true;
    } catch (ReflectiveOperationException e) {
      return false;
    }
  }
}
