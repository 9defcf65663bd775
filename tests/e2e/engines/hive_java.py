"""Compiles and runs programs against a version of Hive's Java client."""

import subprocess
from pathlib import Path

from support.jvm import NO_LOGGING, QUICK_START, classpath, spark_jars

SOURCES = Path(__file__).parent / "java"


def _run(*argv, **options):
    done = subprocess.run([str(word) for word in argv], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-6000:]
    return done.stdout


class HiveProgram:
    def __init__(self, version, sources, home):
        shared = [jar for jar in spark_jars().iterdir() if not jar.name.startswith(("hive-", "libthrift", "spark-"))]
        self._classpath = ":".join(map(str, [home, classpath(f"hive-{version}"), *shared]))
        self._home = home
        (home / "log4j2-test.properties").write_text(NO_LOGGING)
        quick = [f"-J{option}" for option in QUICK_START]
        _run("javac", *quick, "-proc:none", "-cp", self._classpath, "-d", home, *(SOURCES / name for name in sources))

    def run(self, *arguments, env=None):
        """Hadoop keeps its trash in the home directory and Hive's tests empty it, so they get a home of their own."""
        places = [f"-D{name}={self._home}" for name in ("user.home", "java.io.tmpdir", "test.tmp.dir")]
        opens = "--add-opens=java.base/java.net=ALL-UNNAMED"
        return _run("java", *QUICK_START, opens, *places, "-cp", self._classpath, *arguments, cwd=self._home, env=env)
