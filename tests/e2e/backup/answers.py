"""Asks a catalog for all that it holds, through all three APIs. The result maps each question to its answer as JSON."""

import json
from urllib.parse import quote

from hive_metastore import ttypes as hive

from backup.filling import ARN
from hms_api.test_hms_roles import GROUP, ROLE, USER
from support.glue import glue_client
from support.rest import METHODS, send

# These describe the server, or its clients of the moment.
NOT_THE_CATALOG = {
    "backup",
    "openapi.json",
    "session",
    "overview",
    "engines",
    "crawl-roots",
    "schedule",
    "locks",
    "transfer",
}
PRINCIPALS = (("ann", USER), ("auditors", ROLE), ("analysts", ROLE), ("admin", ROLE), ("staff", GROUP))


def _plain(value):
    if isinstance(value, bytes):
        return value.hex()
    if hasattr(value, "isoformat"):
        return value.timestamp()
    return {name: field for name, field in vars(value).items() if field is not None}


def _as_json(value):
    return json.loads(json.dumps(value, default=_plain))


def _ask_thrift(client, answers):
    def ask(method, *arguments):
        answer = getattr(client, method)(*arguments)
        answers[f"thrift {method} {json.dumps(arguments, default=_plain)}"] = _as_json(answer)
        return answer

    def ask_table(catalog, database, name):
        scoped = f"@{catalog}#{database}"
        table = ask("get_table_req", hive.GetTableRequest(database, name, catName=catalog)).table
        columns = [column.name for column in table.sd.cols]
        ask("get_schema", scoped, name)
        ask("get_all_table_constraints", hive.AllTableConstraintsRequest(database, name, catalog))
        ask("get_table_statistics_req", hive.TableStatsRequest(database, name, columns, catalog))
        ask("list_privileges", None, None, hive.HiveObjectRef(hive.HiveObjectType.TABLE, database, name))
        if table.partitionKeys:
            names = ask("get_partition_names", scoped, name, -1)
            ask("get_partitions", scoped, name, -1)
            ask("get_partitions_statistics_req", hive.PartitionsStatsRequest(database, name, columns, names, catalog))
            ask("get_aggr_stats_for", hive.PartitionsStatsRequest(database, name, columns, names, catalog))

    for catalog in ask("get_catalogs").names:
        ask("get_catalog", hive.GetCatalogRequest(catalog))
        for database in ask("get_databases", f"@{catalog}#"):
            scoped = f"@{catalog}#{database}"
            ask("get_database", scoped)
            ask("get_table_meta", scoped, "*", [])
            for name in ask("get_functions", scoped, "*"):
                ask("get_function", scoped, name)
            for name in ask("get_all_tables", scoped):
                ask_table(catalog, database, name)
    # Filters go by sort keys, which no other read shows.
    assert len(ask("get_partitions_by_filter", "sales", "t", "p > 1", -1)) == 3
    assert len(ask("get_partitions_ps", "sales", "days", ["", "a/b=c"], -1)) == 1
    ask("get_foreign_keys", hive.ForeignKeysRequest("sales", "parent"))
    for role in ask("get_role_names"):
        ask("get_principals_in_role", hive.GetPrincipalsInRoleRequest(role))
    for name, kind in PRINCIPALS:
        ask("get_role_grants_for_principal", hive.GetRoleGrantsForPrincipalRequest(name, kind))
        ask("list_privileges", name, kind, hive.HiveObjectRef())
    ask("get_current_notificationEventId")
    ask("get_next_notification", hive.NotificationEventRequest(0, 1000))


def _ask_glue(glue, answers):
    def ask(operation, **arguments):
        answer = getattr(glue, operation)(**arguments)
        del answer["ResponseMetadata"]
        answers[f"glue {operation} {json.dumps(arguments)}"] = _as_json(answer)
        return answer

    for database in (each["Name"] for each in ask("get_databases")["DatabaseList"]):
        ask("get_tags", ResourceArn=f"{ARN}database/{database}")
        ask("get_user_defined_functions", DatabaseName=database, Pattern=".*")
        for table in ask("get_tables", DatabaseName=database)["TableList"]:
            name = {"DatabaseName": database, "TableName": table["Name"]}
            columns = [column["Name"] for column in table["StorageDescriptor"]["Columns"]]
            ask("get_table_versions", **name)
            ask("get_partition_indexes", **name)
            ask("get_column_statistics_for_table", **name, ColumnNames=columns)
            ask("get_partitions", **name)
    ask("get_partitions", DatabaseName="sales", TableName="days", Expression="day > '2024-01-05'")
    ask("search_tables", SearchText="click")
    ask("get_classifiers")
    ask("get_crawler_metrics")
    for crawler in ask("get_crawlers")["Crawlers"]:
        ask("list_crawls", CrawlerName=crawler["Name"])
        ask("get_tags", ResourceArn=f"{ARN}crawler/{crawler['Name']}")


def _ask_rest(url, answers):
    """Every GET of the OpenAPI document. A parameter takes each value that the list before it shows."""
    queries = {"search": "?q=click", "ddl": "?dialect=spark", "events": "?limit=1000"}
    keys = {"version": "version", "run": "id"}

    def ask(path):
        question = f"rest {path}"
        if question not in answers:
            reply = send(url, "GET", path + queries.get(path.rpartition("/")[2], ""))
            assert reply.status < 500, reply.text
            answers[question] = reply.json if reply.status == 200 else reply.status
        return answers[question]

    def expand(template):
        before, brace, rest = template.partition("/{")
        if not brace:
            ask(template)
            return
        parameter, _, after = rest.partition("}")
        listed = ask(before)
        for item in listed["items"] if isinstance(listed, dict) else ():
            expand(f"{before}/{quote(str(item[keys.get(parameter, 'name')]), safe='')}{after}")

    for template, item in send(url, "GET", "/api/v1/openapi.json").json["paths"].items():
        if METHODS[0] in item and template.split("/")[3] not in NOT_THE_CATALOG:
            expand(template)


def ask_everything(server):
    answers = {}
    with server.client() as client:
        _ask_thrift(client, answers)
    _ask_glue(glue_client(server.http_url), answers)
    _ask_rest(server.http_url, answers)
    return answers


def differences(recorded, given, *, exact=True, path=""):
    """The places where `given` departs from `recorded`. Unless `exact`, its objects may have further members."""
    if isinstance(recorded, dict) and isinstance(given, dict):
        for name in recorded.keys() | (given.keys() if exact else set()):
            yield from differences(recorded.get(name), given.get(name), exact=exact, path=f"{path}/{name}")
    elif isinstance(recorded, list) and isinstance(given, list) and len(recorded) == len(given):
        for index, pair in enumerate(zip(recorded, given, strict=True)):
            yield from differences(*pair, exact=exact, path=f"{path}/{index}")
    elif recorded != given and all(str(each).startswith('{"') for each in (recorded, given)):
        # An event's message is JSON within JSON, whose maps have no order.
        yield from differences(json.loads(recorded), json.loads(given), exact=exact, path=path)
    elif recorded != given:
        yield f"{path}: {recorded!r:.300} became {given!r:.300}"
