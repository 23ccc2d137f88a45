package org.clustergym.internal.io;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.function.Consumer;
import org.clustergym.InputException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ResultFolderTest {
  @TempDir Path folder;

  private static Consumer<Path> files(String text, String... names) {
    return fresh ->
        List.of(names).forEach(name -> Disk.replace(fresh.resolve(name), text.getBytes(UTF_8)));
  }

  @Test
  void newResultsTakeThePlaceOfAllTheOldAndLeaveOtherFiles() {
    files("old", "a", "stale", "notes").accept(folder);
    ResultFolder.replace(
        folder, Access.USUAL, List.of(folder.resolve("stale")), files("new", "a", "b/c"));
    assertThat(folder.toFile().list()).containsOnly("a", "b", "notes");
    assertThat(List.of(folder.resolve("a"), folder.resolve("b/c")))
        .allSatisfy(file -> assertThat(file).hasContent("new"));
  }

  @Test
  void aFailureWhileWritingOrMovingLeavesTheOldResults() {
    files("old", "a", "z", "taken/inside").accept(folder);
    Consumer<Path> fullDisk =
        fresh -> {
          throw new InputException("no space left");
        };
    for (Consumer<Path> writer :
        List.of(files("new", "a").andThen(fullDisk), files("new", "a", "taken", "z"))) {
      assertThatThrownBy(() -> ResultFolder.replace(folder, Access.USUAL, List.of(), writer))
          .isInstanceOf(InputException.class);
      assertThat(folder.toFile().list()).containsOnly("a", "z", "taken");
      assertThat(List.of(folder.resolve("a"), folder.resolve("z")))
          .allSatisfy(file -> assertThat(file).hasContent("old"));
    }
  }

  @Test
  void aNewFolderAndItsFilesAllowNoMoreThanTheirSource() throws IOException {
    Access access =
        new Access(
            PosixFilePermissions.fromString("rw-------"),
            PosixFilePermissions.fromString("rwx------"));
    ResultFolder.replace(folder.resolve("out"), access, List.of(), files("private", "jobs.csv"));
    assertThat(Files.getPosixFilePermissions(folder.resolve("out"))).isEqualTo(access.ofFolders());
    assertThat(Files.getPosixFilePermissions(folder.resolve("out/jobs.csv")))
        .isEqualTo(access.ofFiles());
  }
}
