package org.clustergym;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.ModifiersTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import javax.lang.model.element.Modifier;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Test;

/** The public API is what lies outside {@code internal}, less what is marked {@link Internal}. */
class JavadocTest {
  private static final Path ROOT = Path.of(System.getProperty("clustergym.root"));
  private static final List<String> MODULES =
      List.of("env", "agents", "bridge", "training", "kubernetes");
  private static final Set<String> EXEMPT = Set.of("Internal", "Override");

  private final Map<String, Boolean> documented = new TreeMap<>();

  @Test
  void everyPublicTypeConstructorAndMethodHasJavadoc() throws IOException {
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    try (StandardJavaFileManager files = compiler.getStandardFileManager(null, null, UTF_8)) {
      JavacTask task =
          (JavacTask)
              compiler.getTask(
                  null, files, null, null, null, files.getJavaFileObjectsFromPaths(sources()));
      for (CompilationUnitTree file : task.parse()) {
        for (Tree type : file.getTypeDecls()) {
          visit(
              Trees.instance(task),
              new TreePath(new TreePath(file), type),
              file.getPackageName().toString());
        }
      }
    }
    assertThat(documented).containsKey("org.clustergym.network.Scorer.action[int choice]");
    assertThat(
            documented.entrySet().stream().filter(each -> !each.getValue()).map(Map.Entry::getKey))
        .isEmpty();
  }

  private static List<Path> sources() throws IOException {
    List<Path> sources = new ArrayList<>();
    for (String module : MODULES) {
      Path top = ROOT.resolve(module).resolve("src/main/java/org/clustergym");
      try (Stream<Path> paths = Files.walk(top)) {
        paths
            .filter(
                path ->
                    path.toString().endsWith(".java") && !path.startsWith(top.resolve("internal")))
            .forEach(sources::add);
      }
    }
    return sources;
  }

  private void visit(Trees trees, TreePath path, String owner) {
    boolean has = StringUtils.isNotBlank(trees.getDocComment(path));
    if (path.getLeaf() instanceof MethodTree method && isApi(method.getModifiers(), path)) {
      documented.put(
          owner
              + "."
              + method.getName()
              + method.getParameters().stream().map(Object::toString).toList(),
          has);
    } else if (path.getLeaf() instanceof ClassTree type && isApi(type.getModifiers(), path)) {
      String name = owner + "." + type.getSimpleName();
      documented.put(name, has);
      type.getMembers().forEach(member -> visit(trees, new TreePath(path, member), name));
    }
  }

  private static boolean isApi(ModifiersTree modifiers, TreePath path) {
    boolean isPublic =
        path.getParentPath().getLeaf().getKind() == Tree.Kind.INTERFACE
            ? !modifiers.getFlags().contains(Modifier.PRIVATE)
            : modifiers.getFlags().contains(Modifier.PUBLIC);
    return isPublic
        && modifiers.getAnnotations().stream()
            .noneMatch(each -> EXEMPT.contains(each.getAnnotationType().toString()));
  }
}
