# Starts Java for the launcher and for the Python package: sh java.sh JAR [ARGUMENT...]
# In place of a jar, a class path that ends in /* runs the clustergym command from there.
set -euf
jar=$1
shift
java=${JAVA_HOME:+$JAVA_HOME/bin/}java
caches=${XDG_CACHE_HOME:-${HOME:-}/.cache}/clustergym/startup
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
    mv "$cache/unfinished" "$cache/classes.jsa"
  cd "$caches" && ls -t | tail -n +9 | xargs rm -rf
)

bridge=
case $jar in */clustergym-bridge.jar) bridge=yes ;; esac

# From Java 24, libraries that use sun.misc.Unsafe cause a warning. Older ones ignore the property.
flags="-Dsun.misc.unsafe.memory.access=allow"
# The optimising compiler waits for ten times as many calls, and so leaves start-up code alone.
flags="$flags -XX:Tier4InvocationThreshold=50000 -XX:Tier4CompileThreshold=150000"
if [ -n "$bridge" ]; then
  # The serial collector leaves the cores to Python; steps make no garbage.
  collector=-XX:+UseSerialGC
  flags="$flags -XX:+ExitOnOutOfMemoryError -XX:-UsePerfData"
  [ "$(uname)" != Linux ] || flags="$flags -XX:+UseTransparentHugePages"
else
  case ${1:-} in
    # These keep little, and the default collector would still take gigabytes for them.
    import | whatif) collector="-XX:+UseSerialGC -Xms128m -Xmn64m" ;;
    *) collector= ;;
  esac
fi
# Java refuses two collectors, and a heap smaller than its start. A file of flags may set either.
case "${JAVA_OPTS:-} ${JAVA_TOOL_OPTIONS:-} ${JDK_JAVA_OPTIONS:-} ${_JAVA_OPTIONS:-}" in
  *Use*GC* | *@* | *File=* | *Flags=*) collector= ;;
  *-Xm* | *Heap* | *RAM*) collector=${collector%% *} ;;
esac

case $jar in
  *.jar)
    set -- -jar "$jar" "$@"
    # An archive fits one JDK and one build. Whoever makes its folder fills it, and nobody waits.
    key=$({ "$java" -Xinternalversion && ls -lLi "$jar"; } 2>/dev/null | cksum)
    cache=$caches/${key%% *}
    if [ ! -d "$cache" ] && (umask 077 && mkdir -p "$caches" && mkdir "$cache") 2>/dev/null; then
      make_archive </dev/null >/dev/null 2>&1 || true
    fi
    if [ -r "$cache/classes.jsa" ]; then
      # Flags such as -Xmx40g do not fit the archive. Java then starts without it.
      set -- -XX:SharedArchiveFile="$cache/classes.jsa" '-Xlog:cds*=off' "$@"
    fi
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
