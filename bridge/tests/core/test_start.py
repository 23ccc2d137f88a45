"""The script that starts Java, and its archive of classes."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

from clustergym import _jars


def start(cache, options=""):
    """What `--version` prints, with any warning, and whether our classes came from an archive."""
    environment = os.environ | {
        "XDG_CACHE_HOME": str(cache),
        "JAVA_OPTS": f"-Xlog:class+load:stdout:none {options}",
    }
    done = subprocess.run(
        _jars.start("clustergym.jar", "--version"),
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=True,
    )
    lines = done.stdout.splitlines()
    archived = any(line.endswith(".cli.Main source: shared objects file") for line in lines)
    return [line for line in lines if " source: " not in line], archived


def test_commands_at_one_time_make_one_archive_and_run_without_one_that_does_not_fit(tmp_path):
    cache = tmp_path / "a cache"
    with ThreadPoolExecutor(2) as pool:
        (printed, _), (other, _) = pool.map(start, [cache, cache])
    assert printed == other
    assert printed[0].startswith("ClusterGym")
    (archive,) = cache.glob("clustergym/startup/*/*")
    assert start(cache, "-XX:+UseG1GC '-Dquoted=a b'") == (printed, True)
    assert start(cache, "-XX:-UseCompressedOops") == (printed, False)
    archive.chmod(0o600)
    os.truncate(archive, 100_000)
    assert start(cache) == (printed, False)


def test_a_cache_that_cannot_be_written_is_done_without(tmp_path):
    (tmp_path / "file").touch()
    (printed,), archived = start(tmp_path / "file")
    assert printed.startswith("ClusterGym")
    assert not archived
