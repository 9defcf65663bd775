"""The package on a clean Debian, under a real systemd: the steps of docs/install.md, in order."""

import re
import shutil
import subprocess

import pytest

from install.roots import clean_root
from support.environment import peer
from support.jvm import QUICK_START, spark_jars
from support.process import wait_until

pytestmark = [pytest.mark.long, pytest.mark.timeout(3600)]


@pytest.fixture(scope="module")
def shell(package):
    with clean_root() as root:
        shutil.copy(package, root / "/root/skep.deb")
        # Once booted, it has no network.
        root.run("apt-get update; apt-get install -y systemd; apt-get install -y --download-only /root/skep.deb")
        spark = (f"--bind-ro={peer('trino')}:/opt/conda", f"--bind-ro={spark_jars().parent}:/opt/spark")
        with root.booted(*spark) as booted:
            yield booted


def test_lintian_has_no_complaint(package):
    subprocess.run(["lintian", "--fail-on", "error,warning", package], check=True)


def test_the_server_answers_as_soon_as_apt_returns(shell):
    output = shell("apt-get install -y ./skep.deb; skep databases; systemctl is-enabled skep")
    assert re.search(r"^default .*/var/lib/skep/warehouse", output, re.MULTILINE)


def test_the_server_is_confined(shell):
    process = "/proc/$(systemctl show --value -p MainPID skep)"
    assert shell(f"stat -c %U {process}") == "skep\n"
    assert {"NoNewPrivs:\t1", "Seccomp:\t2"} <= set(shell(f"cat {process}/status").splitlines())
    assert "Read-only file system" in shell(f"touch {process}/root/etc/x", status=1)


def test_any_user_crawls_their_own_files(shell):
    shell("useradd --create-home ann; chmod 700 /home/ann")
    shell("cp -r /usr/share/doc/skep/examples/lake .; skep crawl lake --database lake", user="ann")
    assert "year=2025/month=01" in shell("skep partitions lake.orders", user="ann")


def test_spark_writes_and_drops_a_table_once_its_user_is_in_the_group(shell):
    def spark(statements):
        script = f"""
            export JAVA_HOME=/opt/conda/lib/jvm SPARK_HOME=/opt/spark SPARK_LOCAL_IP=127.0.0.1
            export SPARK_LOCAL_HOSTNAME=localhost JAVA_TOOL_OPTIONS='{" ".join(QUICK_START)}'
            skep engines spark >spark.conf
            echo spark.hadoop.fs.permissions.umask-mode=007 >>spark.conf
            /opt/spark/bin/spark-sql --properties-file spark.conf -c spark.ui.enabled=false -S -e "{statements}"
        """
        return shell(script, user="ann")

    shell("ls /var/lib/skep/warehouse", user="ann", status=2)
    shell("adduser ann skep")
    output = spark(
        "CREATE DATABASE mine; CREATE TABLE mine.gone USING parquet PARTITIONED BY (year) AS SELECT * FROM lake.orders;"
        "CREATE TABLE mine.made STORED AS orc PARTITIONED BY (year) AS SELECT order_id, year FROM mine.gone;"
        "ALTER TABLE mine.made RENAME TO mine.kept; DROP TABLE mine.gone; SELECT 'rows', count(*) FROM mine.kept"
    )
    assert "rows\t12" in output
    assert shell("ls /var/lib/skep/warehouse/mine.db") == "kept\n"


def test_tokens_need_root_and_say_so(shell):
    assert "sudo -u skep" in shell("skep tokens create ann", user="ann", status=1)
    shell("token=$(skep tokens create ann); SKEP_TOKEN=$token skep databases")
    assert "set SKEP_TOKEN" in shell("skep databases", status=1)
    shell("systemctl restart skep")  # Thrift would otherwise take a second to close
    crawl = "skep crawl /usr/share/doc/skep/examples/lake --database sample"
    assert "token" in shell(f"{crawl} || true", user="ann")
    shell(crawl, user="skep")
    shell(f"SKEP_TOKEN=$(skep tokens create crawler --admin) {crawl}")
    shell("systemctl stop skep; skep tokens reset; systemctl start skep; skep databases")


def test_it_comes_back_after_a_crash_and_an_upgrade(shell):
    shell("systemctl kill --signal=KILL skep")
    wait_until(lambda: "orders" in shell("skep tables lake || true"), "the restart")
    before = shell("echo 'log-level = warning' >>/etc/skep/skep.conf; systemctl show -p MainPID skep")
    assert "orders" in shell("dpkg --install skep.deb; skep tables lake")
    assert shell("systemctl show -p MainPID skep") != before
    assert "log-level = warning" in shell("cat /etc/skep/skep.conf")


def test_purging_keeps_the_data_and_says_where(shell):
    assert "kept in /var/lib/skep" in shell("apt-get purge -y skep")
    shell("test ! -e /etc/skep; test -d /var/lib/skep/warehouse/lake.db")
    shell("systemctl is-active skep", status=3)
    assert "orders" in shell("dpkg --install skep.deb; skep tables lake")
