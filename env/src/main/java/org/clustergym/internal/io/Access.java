package org.clustergym.internal.io;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.EnumSet;
import java.util.Set;

/** The most that a file or folder may allow. Its owner can always read and write it. */
public record Access(Set<PosixFilePermission> ofFiles, Set<PosixFilePermission> ofFolders) {
  /** Leaves it to the user's umask. */
  public static final Access USUAL =
      new Access(
          EnumSet.allOf(PosixFilePermission.class), EnumSet.allOf(PosixFilePermission.class));

  /** That of a file, and of the folder that holds it. */
  public static Access like(Path file) {
    try {
      return new Access(
          Files.getPosixFilePermissions(file),
          Files.getPosixFilePermissions(file.toAbsolutePath().getParent()));
    } catch (IOException e) {
      throw Disk.failure("read", file, e);
    }
  }

  /** Gives a path the mode of {@code model}, less what this does not allow. */
  void limit(Path path, Path model) throws IOException {
    Set<PosixFilePermission> allowed = Files.isDirectory(path) ? ofFolders : ofFiles;
    Set<PosixFilePermission> mode = Files.getPosixFilePermissions(model);
    mode.removeIf(each -> !each.name().startsWith("OWNER") && !allowed.contains(each));
    // Some file systems refuse any change of mode.
    if (!mode.equals(Files.getPosixFilePermissions(path))) {
      Files.setPosixFilePermissions(path, mode);
    }
  }
}
