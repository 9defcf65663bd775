"""One server answers every generation of Hive's own Java client."""

import pytest

from engines.hive_java import HiveProgram

DIALECTS = {
    "2.3": ["hive2/Dialect.java", "BeforeHive4.java"],
    "3.1": ["hive3/Dialect.java", "BeforeHive4.java", "SinceHive3.java"],
    "4.0": ["hive4/Dialect.java", "SinceHive3.java"],
    "4.1": ["hive4/Dialect.java", "SinceHive3.java"],
}


@pytest.mark.parametrize("version", DIALECTS)
def test_life_cycle(version, server, db_name, tmp_path):
    program = HiveProgram(version, ["LifeCycle.java", *DIALECTS[version]], tmp_path)
    assert "life cycle complete" in program.run("LifeCycle", server.thrift_uri, db_name)
