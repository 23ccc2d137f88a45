# Starts Java for the launcher and for the Python package: sh java.sh JAR [ARGUMENT...]
# In place of a jar, a class path that ends in /* runs the clustergym command from there.
set -euf
jar=$1
shift
java=${JAVA_HOME:+$JAVA_HOME/bin/}java
caches=${XDG_CACHE_HOME:-${HOME:-/dev/null}/.cache}/clustergym/startup
users="${JAVA_OPTS:-} ${JAVA_TOOL_OPTIONS:-} ${JDK_JAVA_OPTIONS:-} ${_JAVA_OPTIONS:-}"
lines='
'

# Saves the classes that a small evaluation loads, in the form that Java maps straight into memory.
make_archive() (
  unset JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS CLUSTERGYM_CLASSPATH
  trap 'rm -rf "$cache"; exit 1' HUP INT TERM
  "$java" -XX:TieredStopAtLevel=1 -XX:DumpLoadedClassList="$cache/classes.txt" \
    -jar "${jar%/lib/clustergym-bridge.jar}${bridge:+/clustergym.jar}" \
    evaluate BorgSynth-v0 --policy pretrained --against best-fit --episodes 1 &&
    "$java" -Xshare:dump -XX:SharedClassListFile="$cache/classes.txt" \
      -XX:SharedArchiveFile="$cache/unfinished" -cp "$jar" &&
    mv "$cache/unfinished" "$archive"
  rm -f "$cache/classes.txt" "$cache/unfinished"
  cd "$caches" && ls -t | tail -n +9 | xargs rm -rf
)

# An archive fits one JDK and one build. Whoever makes its folder fills it, and nobody waits.
find_archive() {
  key=$({ "$java" -Xinternalversion && LC_ALL=C TZ=UTC ls -lLi "$jar"; } 2>/dev/null | cksum)
  cache=$caches/${key%% *}
  archive=$cache/classes.jsa
  if [ ! -d "$cache" ] && (umask 077 && mkdir -p "$caches" && mkdir "$cache") 2>/dev/null; then
    make_archive </dev/null >/dev/null 2>&1
  fi
  [ -r "$archive" ]
}

bridge=
case $jar in */clustergym-bridge.jar) bridge=yes ;; esac
huge=
if grep -qs '\[madvise]' /sys/kernel/mm/transparent_hugepage/enabled; then
  huge=-XX:+UseTransparentHugePages
fi

# From Java 24, libraries that use sun.misc.Unsafe cause a warning. Older ones ignore the property.
flags=-Dsun.misc.unsafe.memory.access=allow
# Steps make no garbage, and are quicker without the default collector's barriers.
collector=-XX:+UseParallelGC
case ${bridge:+:bridge}${1:-} in
  :bridge)
    # The serial collector leaves the cores to Python.
    collector=-XX:+UseSerialGC
    flags="$flags $huge -XX:+ExitOnOutOfMemoryError -XX:-UsePerfData"
    ;;
  # These keep little, and another collector would still take gigabytes for them.
  import | whatif) collector="-XX:+UseSerialGC -Xms128m -Xmn64m" ;;
  # These run for days, and the default collector has the shortest pauses.
  serve | record) collector= ;;
  bench | demo | distil | leaderboard | train | tune) flags="$flags $huge" ;;
  # These are often over within a second, of which compiling start-up code would take half.
  *) flags="$flags -XX:CompileThresholdScaling=5" ;;
esac
# Where episodes do make garbage, the young generation would otherwise grow to hundreds of MB.
case $bridge${1:-} in
  evaluate) collector="$collector -XX:MaxNewSize=96m" ;;
  demo | distil | train) collector="$collector -XX:MaxNewSize=256m" ;;
esac
# Java refuses two collectors, and a heap smaller than its start. A file of flags may set either.
case $users in
  *Use*GC* | *@* | *File=* | *Flags=*) collector= ;;
  *-Xm* | *Heap* | *RAM*) collector=${collector%% *} ;;
esac

case $jar in
  *.jar)
    set -- -jar "$jar" "$@"
    case $users in
      *-Xshare* | *SharedArchive* | *:AOT*) ;;
      # Flags such as -Xmx40g do not fit the archive. Java then starts without it.
      *) if find_archive; then set -- -XX:SharedArchiveFile="$archive" '-Xlog:cds*=off' "$@"; fi ;;
    esac
    ;;
  *)
    set -- --add-exports=java.base/jdk.internal.module=ALL-UNNAMED \
      -cp "$jar" org.clustergym.internal.cli.Main "$@"
    ;;
esac

# DJL would take these as a request for another PyTorch than the one in the jars, or to go online.
unset DJL_DEFAULT_ENGINE DJL_OFFLINE OPT_OUT_TRACKING \
  $(env | sed -n 's/^\(PYTORCH_[A-Za-z0-9_]*\)=.*/\1/p')
# The user's flags come last, so they win. xargs splits them as a shell would, and runs none.
own=$(printf '%s\n' $flags $collector; printf %s "${JAVA_OPTS:-}" | xargs printf '%s\n')
IFS=$lines
exec "$java" $own "$@"
