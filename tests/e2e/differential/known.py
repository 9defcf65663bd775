"""The differences that docs/hive-differences.md lists. Each test takes a Difference and says whether it explains it."""

import re

from differential.sides import ROOT, first_difference

KNOWN = []  # (the words that open its row in the docs, its test)


def known(title):
    return lambda test: KNOWN.append((title, test))


def answered(difference, hive, skep):
    """Whether the errors were these; None stands for success."""
    return difference.where == "error" and (difference.hive.error, difference.skep.error) == (hive, skep)


def called(difference, *prefixes):
    return difference.method.startswith(prefixes)


def tables_of(difference):
    """The table that the first two arguments name, if it exists."""
    key = tuple(str(name).lower() for name in difference.arguments[:2])
    return [difference.world.tables[key]] if key in difference.world.tables else []


def folded(value):
    """With database and table names in lower case."""
    if isinstance(value, dict):
        return {key: item.lower() if key in ("dbName", "tableName") else folded(item) for key, item in value.items()}
    return [folded(item) for item in value] if isinstance(value, list) else value


def hive_said(difference, *texts):
    return difference.hive.error and any(text in str(difference.hive.value) for text in texts)


@known("An internal error")
def internal_error(d):
    return d.skep.error and (d.hive.error == "TApplication" or hive_said(d, "NullPointerException"))


@known("A call on something missing succeeds")
def missing_succeeds(d):
    is_missing = d.skep.error and any(words in d.skep.value for words in ("not found", "no database named"))
    calls = ("alter_database", "get_partitions_with_auth", "grant_privileges", "grant_revoke_privileges")
    return not d.hive.error and is_missing and called(d, *calls)


@known("Partition statistics of a missing table")
def statistics_of_missing_table(d):
    calls = ("delete_partition_column", "update_partition_column", "set_aggr_stats_for")
    return called(d, *calls) and answered(d, "InvalidObject", "NoSuchObject") and hive_said(d, "table not found")


@known("A call with two faults")
def two_faults(d):
    if d.where != "error" or not (d.hive.error and d.skep.error):
        return False
    if called(d, "add_partitions"):
        return {d.hive.error, d.skep.error} == {"AlreadyExists", "Meta"}
    if called(d, "alter_partitions"):
        return hive_said(d, "NoSuchObject") and "values were given" in d.skep.value
    return "expected_parameter_key" in str(d.arguments[-1]) and "InvalidOperation" in (d.hive.error, d.skep.error)


@known("Names in replies")
def names_in_replies(d):
    return d.where.startswith("answer") and folded(d.hive.value) == folded(d.skep.value)


@known("Values from `get_partition_values`")
def escaped_values(d):
    return called(d, "get_partition_values") and d.where.startswith("answer") and "%" in str(d.hive.value)


@known("A date key in a filter with LIKE")
def date_with_like(d):
    return not d.skep.error and hive_said(d, "Filtering is supported only on partition keys of type string")


@known("Empty folders above a dropped partition")
def empty_parents(d):
    return called(d, "drop_partition") and d.where.startswith("files: only Hive has []") and "/'" in d.where


@known("Altering a view's partition")
def view_partition(d):
    is_view = any(table.tableType == "VIRTUAL_VIEW" for table in tables_of(d))
    ignored_or_failed = is_view and (".sd." in d.where or hive_said(d, 'INSERT INTO "COLUMNS_V2"'))
    calls = ("rename_partition", "alter_partition", "alter_table_with_cascade")
    return called(d, *calls) and (ignored_or_failed or hive_said(d, "Path from a null string"))


@known("Altering or dropping what has statistics or constraints")
def rolled_back(d):
    return called(d, "drop_", "alter_table") and not d.skep.error and hive_said(d, "Transaction rolled back")


@known("A repeated partition that exists, with `ifNotExists`")
def repeated_partition(d):
    return called(d, "add_partitions_req") and answered(d, None, "Meta") and "Duplicate partitions" in d.skep.value


@known("Changing the keys of a view that has partitions")
def view_keys(d):
    return answered(d, None, "InvalidOperation") and "while there are partitions" in d.skep.value


@known("Cascade together with a rename")
def cascade_with_rename(d):
    if d.method != "alter_table_with_cascade" or ".partitions[].sd.cols" not in d.where:
        return False
    database, name, table, _ = d.arguments
    return (database.lower(), name.lower()) != (table.dbName.lower(), table.tableName.lower())


@known("`DO_NOT_UPDATE_STATS` in the context of a create or add")
def opting_out(d):
    opted_out = "DO_NOT_UPDATE_STATS" in str(d.arguments[-1])
    where = first_difference(folded(d.hive.value), folded(d.skep.value)) if d.where.startswith("answer") else d.where
    return called(d, "create_table", "add_partition", "append_partition") and opted_out and ".numFiles" in str(where)


@known("File counts of a renamed partition")
def renamed_counts(d):
    return called(d, "rename_partition") and (".numFiles: Hive 0" in d.where or ".totalSize: Hive 0" in d.where)


@known("Dropping a database with its data")
def database_directory(d):
    """Hive deletes more inside the database's directory, and leaves managed partitions that are elsewhere."""
    if not called(d, "drop_database") or not d.where.startswith("files"):
        return False
    managed = [key for key, table in d.world.tables.items() if table.tableType == "MANAGED_TABLE"]
    places = [p.sd.location.partition(ROOT + "/")[2] + "/" for key in managed for p in d.world.partitions[key]]
    left_by_hive = re.findall(r"'([^']+)'", d.where.partition("only skep")[0])
    return all(path.endswith("/") or path.startswith(tuple(places)) for path in left_by_hive)


@known("Exchanging partitions of an external table")
def external_exchange(d):
    return answered(d, None, "Meta") and "both tables must be managed" in d.skep.value


@known("Files outside the roots, or shared with another table")
def shared_files(d):
    if d.skep.error:
        return not d.hive.error and "another table, partition or database is at" in d.skep.value
    return called(d, "drop_") and d.where.startswith("files: only Hive has []")


@known("Partial specs")
def inexact_spec(d):
    if not called(d, "get_partitions_ps", "get_partition_names_ps") or not d.where.startswith("answer"):
        return False
    return d.arguments[3] < 0 and all(item in d.hive.value for item in d.skep.value)


@known("A partial spec with `max_parts`")
def unsorted_limit(d):
    partial = called(d, "get_partitions_ps", "get_partition_names_ps")
    return partial and d.where.startswith("answer") and len(d.skep.value) <= min(len(d.hive.value), d.arguments[3])


@known("Granting a role or privilege twice")
def granted_twice(d):
    return called(d, "grant_") and answered(d, "TApplication", None)


@known("Revoking a role that was not granted")
def not_granted(d):
    return (
        called(d, "grant_revoke_role", "revoke_role")
        and answered(d, None, "Meta")
        and "was not granted" in d.skep.value
    )


@known("`COLUMN_STATS_ACCURATE`")
def accuracy_mark(d):
    unmarked = ".COLUMN_STATS_ACCURATE" in d.where and d.where.endswith("skep None")
    return unmarked and called(d, "alter_table", "delete_table_column", "delete_partition_column")


@known("Exchanging a partition that has its own location")
def exchange_elsewhere(d):
    return called(d, "exchange_partition") and not d.skep.error and hive_said(d, "FileNotFoundException")


@known("A foreign key to a table without a primary key")
def hidden_foreign_key(d):
    return called(d, "get_foreign_keys") and d.where.startswith("answer.foreignKeys: Hive []")


@known("Stored column statistics")
def lost_statistics(d):
    if called(d, "delete_partition_column_statistics"):
        return answered(d, "NoSuchObject", None) and hive_said(d, "Column stats doesn't exist")
    if called(d, "get_partitions_statistics_req", "get_table_statistics_req", "get_aggr_stats_for"):
        return bool(re.match(r"answer[^:]*: Hive (None|\[\]),", d.where))
    return called(d, "get_partition_column", "get_table_column") and not d.skep.error and hive_said(d, "unknown result")


@known("Aggregates over partitions that lack statistics")
def extrapolated(d):
    aggregated = called(d, "get_aggr_stats_for") and d.where.startswith("answer")
    return aggregated and d.skep.value["partsFound"] < len(d.arguments[0].partNames)


@known("`alter_partition` without a location")
def lost_location(d):
    return called(d, "alter_partition") and ".sd.location: Hive None" in d.where


@known("Column statistics of a view")
def view_statistics(d):
    is_view = any(table.tableType == "VIRTUAL_VIEW" for table in tables_of(d))
    return called(d, "alter_table") and is_view and ".COLUMN_STATS_ACCURATE: Hive None" in d.where


@known("The reply to `exchange_partition`")
def empty_reply(d):
    return d.method == "exchange_partition" and d.where.startswith("answer") and "values" not in d.hive.value


@known("The spelling of a location in `alter_partitions`")
def location_as_given(d):
    found = re.search(r"\.sd\.location: Hive (?:file:(?://)?)?(.*?)/?, skep file:(.*)", d.where)
    return called(d, "alter_partitions") and found and found[1] == found[2]


@known("A partial spec with more values than keys")
def too_many_empty_values(d):
    partial = called(d, "get_partitions_ps", "get_partition_names_ps")
    return partial and answered(d, None, "Meta") and "values were given" in d.skep.value and not any(d.arguments[2])


@known("A constraint named as another table's is")
def constraint_name_taken(d):
    return called(d, "add_primary_key", "add_foreign_key") and not d.skep.error and hive_said(d, "be made persistent")
