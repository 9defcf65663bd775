-- A stamp names the transaction that last changed a list, so a server may keep a list for as long as its stamp stays.
-- Triggers set them, so that no writer can forget to, not even an older skep that is still running.

-- The time keeps it from coming round again in a restored cluster.
CREATE FUNCTION transaction_stamp() RETURNS text LANGUAGE sql STABLE
    RETURN pg_current_xact_id()::text || '@' || date_part('epoch', now())::text;

ALTER TABLE tables ADD partitions_stamp text COLLATE "C" NOT NULL DEFAULT '';

-- The writer holds the table's row already.
CREATE FUNCTION stamp_partitions() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    mine text := skep.transaction_stamp();
BEGIN
    UPDATE skep.tables SET partitions_stamp = mine
    WHERE id = ANY (ARRAY(SELECT DISTINCT table_id FROM changed)) AND partitions_stamp <> mine;
    RETURN NULL;
END
$$;
CREATE TRIGGER stamp_added AFTER INSERT ON partitions REFERENCING NEW TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION stamp_partitions();
CREATE TRIGGER stamp_altered AFTER UPDATE ON partitions REFERENCING NEW TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION stamp_partitions();
CREATE TRIGGER stamp_dropped AFTER DELETE ON partitions REFERENCING OLD TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION stamp_partitions();

-- The stamp of a database's table names is all of its rows here. A writer takes any that is free or adds one, so
-- writers never wait for each other. A foreign key would lock the database after the table, against the lock order.
CREATE TABLE table_name_stamps (
    catalog text COLLATE "C" NOT NULL,
    database text COLLATE "C" NOT NULL,
    slot uuid NOT NULL DEFAULT gen_random_uuid(),
    stamp text COLLATE "C" NOT NULL,
    PRIMARY KEY (catalog, database, slot)
);
INSERT INTO table_name_stamps (catalog, database, stamp) SELECT catalog, name, transaction_stamp() FROM databases;

CREATE FUNCTION stamp_table_names() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    mine text := skep.transaction_stamp();
    changed skep.tables := CASE TG_ARGV[0] WHEN 'old' THEN OLD ELSE NEW END;
    free skep.table_name_stamps;
BEGIN
    SELECT * INTO free FROM skep.table_name_stamps WHERE catalog = changed.catalog AND database = changed.database
    LIMIT 1 FOR UPDATE SKIP LOCKED;
    IF NOT FOUND THEN
        INSERT INTO skep.table_name_stamps (catalog, database, stamp) VALUES (changed.catalog, changed.database, mine);
    ELSIF free.stamp <> mine THEN -- or a drop of many tables would make a version of this row for each
        UPDATE skep.table_name_stamps SET stamp = mine
        WHERE catalog = free.catalog AND database = free.database AND slot = free.slot;
    END IF;
    RETURN NULL;
END
$$;
CREATE TRIGGER stamp_created AFTER INSERT ON tables FOR EACH ROW EXECUTE FUNCTION stamp_table_names('new');
CREATE TRIGGER stamp_dropped AFTER DELETE ON tables FOR EACH ROW EXECUTE FUNCTION stamp_table_names('old');
CREATE TRIGGER stamp_renamed AFTER UPDATE OF database, name ON tables
    FOR EACH ROW WHEN ((OLD.database, OLD.name) <> (NEW.database, NEW.name)) EXECUTE FUNCTION stamp_table_names('new');
CREATE TRIGGER stamp_left AFTER UPDATE OF database ON tables
    FOR EACH ROW WHEN (OLD.database <> NEW.database) EXECUTE FUNCTION stamp_table_names('old');
