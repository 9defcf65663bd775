"""Reads of few partitions are sent for the table as it was last seen, without a snapshot."""

from catalog.objects import partition, rename, table


def names(partitions):
    return [each.values[0] for each in partitions]


def test_a_filter_is_answered_whole_on_either_side_of_few(start_server):
    keys = [f"{number:04}" for number in range(1010)]
    with start_server().client() as client:
        client.create_table(table("default", "t", keys=["k"]))
        client.add_partitions([partition("default", "t", key) for key in reversed(keys)])
        for count in 1, 999, 1000, 1001, 1009:
            for limit in -1, 1000:
                client.add_partition(partition("default", "t", f"z{count}{limit}"))  # so that no list is kept
                assert names(client.get_partitions("default", "t", 2)) == keys[:2]
                found = client.get_partitions_by_filter("default", "t", f'k < "{count:04}"', limit)
                assert names(found) == keys[:count][: limit if limit > 0 else None]


def test_a_table_that_another_server_has_replaced_is_not_read(start_server):
    first = start_server()
    second = start_server(postgres=first.postgres_uri, warehouse=first.warehouse)
    reads = (
        lambda client: [client.get_partition("default", "t", ["a"])],
        lambda client: client.get_partitions_by_names("default", "t", ["k=a"]),
        lambda client: client.get_partitions_by_filter("default", "t", 'k = "a"', -1),
        lambda client: client.get_partitions("default", "t", 5),
    )
    with first.client() as reader, second.client() as writer:
        for turn, read in enumerate(reads * 2):
            writer.create_table(table("default", "t", keys=["k"]))
            added = partition("default", "t", "a")
            added.parameters["turn"] = str(turn)
            writer.add_partition(added)
            assert [each.parameters["turn"] for each in read(reader)] == [str(turn)]
            rename(writer, "default", "t", f"old_{turn}")
