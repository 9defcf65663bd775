SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA skep;
CREATE EXTENSION IF NOT EXISTS pg_trgm WITH SCHEMA skep;
COMMENT ON EXTENSION pg_trgm IS 'text similarity measurement and index searching based on trigrams';
CREATE TYPE skep.partition_entry AS (
	create_time bigint,
	last_access_time bigint,
	descriptor uuid,
	name text COLLATE pg_catalog."C",
	key_values text[],
	location text,
	place text COLLATE pg_catalog."C",
	parameters text[],
	extra json,
	sort_keys bytea[]
);
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE skep.lock_parts (
    lock_id bigint NOT NULL,
    "position" integer NOT NULL,
    path text[] NOT NULL COLLATE pg_catalog."C",
    mode text NOT NULL,
    CONSTRAINT lock_parts_mode_check CHECK ((mode = ANY (ARRAY['SHARED_READ'::text, 'SHARED_WRITE'::text, 'EXCL_WRITE'::text, 'EXCLUSIVE'::text])))
);
CREATE FUNCTION skep.lock_blockers(mine skep.lock_parts) RETURNS SETOF skep.lock_parts
    LANGUAGE sql STABLE
    AS $$
    SELECT other.*
    FROM (
        SELECT * FROM lock_parts WHERE path IN (mine.path[1:1], mine.path[1:2])
        UNION ALL
        SELECT * FROM lock_parts WHERE path >= mine.path AND path < mine.path || NULL::text
        OFFSET 0
    ) other
    WHERE other.lock_id < mine.lock_id
        AND ('EXCLUSIVE' IN (mine.mode, other.mode)
            OR 'EXCL_WRITE' IN (mine.mode, other.mode) AND 'SHARED_READ' NOT IN (mine.mode, other.mode))
        AND NOT (mine.mode = 'SHARED_READ' AND mine.path[2] IS NULL AND other.path[2] IS NOT NULL)
        AND NOT (other.mode = 'SHARED_READ' AND other.path[2] IS NULL AND mine.path[2] IS NOT NULL)
$$;
CREATE FUNCTION skep.note_for_search() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO skep.search_notes (table_id) VALUES (coalesce(NEW.id, OLD.id));
    RETURN NULL;
END
$$;
CREATE FUNCTION skep.now_ms() RETURNS bigint
    LANGUAGE sql STABLE
    RETURN floor((EXTRACT(epoch FROM statement_timestamp()) * (1000)::numeric));
CREATE TABLE skep.crawler_runs (
    id bigint NOT NULL,
    crawler_id bigint NOT NULL,
    kind text NOT NULL,
    trigger text NOT NULL,
    state text DEFAULT 'queued'::text NOT NULL,
    folders text[],
    queued_at bigint DEFAULT skep.now_ms() NOT NULL,
    started_at bigint,
    finished_at bigint,
    server text,
    lease_until bigint DEFAULT 0 NOT NULL,
    attempts bigint DEFAULT 0 NOT NULL,
    deaths bigint DEFAULT 0 NOT NULL,
    writing boolean DEFAULT false NOT NULL,
    read_in_parts bigint DEFAULT 0 NOT NULL,
    progress jsonb,
    error text,
    counts jsonb,
    details jsonb,
    CONSTRAINT crawler_runs_kind_check CHECK ((kind = ANY (ARRAY['full'::text, 'folders'::text, 'part'::text]))),
    CONSTRAINT crawler_runs_state_check CHECK ((state = ANY (ARRAY['queued'::text, 'running'::text, 'stopping'::text, 'succeeded'::text, 'failed'::text, 'stopped'::text])))
);
CREATE FUNCTION skep.run_state(r skep.crawler_runs) RETURNS text
    LANGUAGE sql IMMUTABLE
    RETURN CASE WHEN (((r).state = 'running'::text) AND ((r).server IS NULL)) THEN 'queued'::text ELSE (r).state END;
CREATE FUNCTION skep.run_summary(r skep.crawler_runs, crawler text) RETURNS jsonb
    LANGUAGE sql STABLE
    RETURN jsonb_strip_nulls(jsonb_build_object('id', (r).id, 'crawler', crawler, 'trigger', (r).trigger, 'kind', (r).kind, 'state', skep.run_state(r), 'queued_at', (r).queued_at, 'started_at', (r).started_at, 'finished_at', (r).finished_at, 'attempts', (r).attempts, 'server', (r).server, 'error', (r).error, 'progress', (r).progress, 'counts', (r).counts));
CREATE FUNCTION skep.stamp_partitions() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
DECLARE
    mine text := skep.transaction_stamp();
BEGIN
    UPDATE skep.tables SET partitions_stamp = mine
    WHERE id = ANY (ARRAY(SELECT DISTINCT table_id FROM changed)) AND partitions_stamp <> mine;
    RETURN NULL;
END
$$;
CREATE FUNCTION skep.stamp_table_names() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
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
CREATE FUNCTION skep.transaction_stamp() RETURNS text
    LANGUAGE sql STABLE
    RETURN (((pg_current_xact_id())::text || '@'::text) || (date_part('epoch'::text, now()))::text);
CREATE TABLE skep.access_keys (
    name text NOT NULL COLLATE pg_catalog."C",
    access_key text NOT NULL COLLATE pg_catalog."C",
    secret text NOT NULL,
    admin boolean NOT NULL,
    create_time bigint NOT NULL
);
CREATE TABLE skep.catalog_state (
    single boolean DEFAULT true NOT NULL,
    last_event_id bigint DEFAULT 0 NOT NULL,
    descriptors_collected_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT catalog_state_single_check CHECK (single)
);
CREATE TABLE skep.catalogs (
    name text NOT NULL COLLATE pg_catalog."C",
    description text,
    location text NOT NULL,
    create_time bigint NOT NULL,
    parameters jsonb
);
CREATE TABLE skep.classifiers (
    name text NOT NULL COLLATE pg_catalog."C",
    definition jsonb NOT NULL,
    version bigint DEFAULT 1 NOT NULL,
    created_at bigint DEFAULT skep.now_ms() NOT NULL,
    updated_at bigint DEFAULT skep.now_ms() NOT NULL
);
CREATE TABLE skep.column_statistics (
    table_id bigint NOT NULL,
    analyzed_time bigint NOT NULL,
    null_count bigint NOT NULL,
    distinct_count bigint NOT NULL,
    true_count bigint NOT NULL,
    false_count bigint NOT NULL,
    max_length bigint NOT NULL,
    average_length double precision NOT NULL,
    partition text NOT NULL COLLATE pg_catalog."C",
    column_name text NOT NULL COLLATE pg_catalog."C",
    engine text NOT NULL COLLATE pg_catalog."C",
    column_type text NOT NULL,
    kind text NOT NULL,
    low numeric,
    high numeric,
    bit_vectors bytea,
    histogram bytea
);
CREATE TABLE skep.constraints (
    table_id bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    "position" integer NOT NULL,
    kind text NOT NULL,
    column_name text,
    expression text,
    enabled boolean NOT NULL,
    validated boolean NOT NULL,
    relied_on boolean NOT NULL,
    parent_id bigint,
    parent_column text,
    parent_key text,
    update_rule integer NOT NULL,
    delete_rule integer NOT NULL,
    CONSTRAINT constraints_kind_check CHECK ((kind = ANY (ARRAY['primary_key'::text, 'unique'::text, 'foreign_key'::text, 'not_null'::text, 'default'::text, 'check'::text])))
);
CREATE TABLE skep.crawl_alerts (
    crawler_id bigint NOT NULL,
    digest bytea NOT NULL
);
CREATE TABLE skep.crawl_memory (
    crawler_id bigint NOT NULL,
    key text NOT NULL COLLATE pg_catalog."C",
    value bytea NOT NULL
);
CREATE TABLE skep.crawl_overlaps (
    run_id bigint NOT NULL,
    folder text NOT NULL
);
CREATE TABLE skep.crawl_servers (
    name text NOT NULL COLLATE pg_catalog."C",
    lease_until bigint NOT NULL
);
CREATE TABLE skep.crawler_generation (
    single boolean DEFAULT true NOT NULL,
    generation bigint DEFAULT 0 NOT NULL,
    CONSTRAINT crawler_generation_single_check CHECK (single)
);
ALTER TABLE skep.crawler_runs ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME skep.crawler_runs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE skep.crawlers (
    id bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    definition jsonb NOT NULL,
    version bigint DEFAULT 1 NOT NULL,
    created_at bigint DEFAULT skep.now_ms() NOT NULL,
    updated_at bigint DEFAULT skep.now_ms() NOT NULL,
    next_run_at bigint,
    last_success_at bigint,
    totals jsonb DEFAULT '{}'::jsonb NOT NULL
);
ALTER TABLE skep.crawlers ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME skep.crawlers_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE skep.credentials_required (
    single boolean DEFAULT true NOT NULL,
    CONSTRAINT credentials_required_single_check CHECK (single)
);
CREATE TABLE skep.databases (
    catalog text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    version bigint DEFAULT 0 NOT NULL,
    definition jsonb NOT NULL,
    place text COLLATE pg_catalog."C",
    own_directory text COLLATE pg_catalog."C"
);
CREATE TABLE skep.descriptors (
    hash uuid NOT NULL,
    definition jsonb NOT NULL,
    used_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE skep.events (
    arrival bigint NOT NULL,
    id bigint,
    "time" bigint NOT NULL,
    table_id bigint,
    table_version bigint,
    type text NOT NULL,
    catalog text NOT NULL,
    database text,
    table_name text,
    author text,
    via text NOT NULL,
    detail jsonb,
    partitions skep.partition_entry[]
);
ALTER TABLE ONLY skep.events ALTER COLUMN partitions SET COMPRESSION lz4;
ALTER TABLE skep.events ALTER COLUMN arrival ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME skep.events_arrival_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE skep.file_intents (
    id bigint NOT NULL,
    made_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    action text NOT NULL,
    places text[] NOT NULL,
    keep text[],
    table_id bigint,
    remove_if_empty text,
    CONSTRAINT file_intents_action_check CHECK ((action = ANY (ARRAY['delete'::text, 'move'::text])))
);
ALTER TABLE skep.file_intents ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME skep.file_intents_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE skep.functions (
    catalog text NOT NULL COLLATE pg_catalog."C",
    database text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    definition jsonb NOT NULL
);
CREATE TABLE skep.grants (
    id bigint NOT NULL,
    level text NOT NULL,
    catalog text COLLATE pg_catalog."C",
    database text COLLATE pg_catalog."C",
    table_id bigint,
    column_name text,
    grantee_type text NOT NULL,
    grantee text NOT NULL COLLATE pg_catalog."C",
    privilege text NOT NULL,
    grantor_type text,
    grantor text,
    grant_option boolean NOT NULL,
    authorizer text,
    create_time bigint DEFAULT floor(EXTRACT(epoch FROM now())) NOT NULL,
    CONSTRAINT grants_level_check CHECK ((level = ANY (ARRAY['global'::text, 'database'::text, 'table'::text, 'column'::text])))
);
ALTER TABLE skep.grants ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME skep.grants_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE skep.locks (
    id bigint NOT NULL,
    requested_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    acquired_at timestamp with time zone,
    heartbeat_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    heartbeats bigint DEFAULT 0 NOT NULL,
    user_name text,
    host text,
    agent text
);
ALTER TABLE skep.locks ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME skep.locks_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE skep.migrations (
    version integer NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE VIEW skep.open_runs AS
 SELECT crawler_runs.id,
    crawler_runs.crawler_id,
    crawler_runs.kind,
    crawler_runs.trigger,
    crawler_runs.state,
    crawler_runs.folders,
    crawler_runs.queued_at,
    crawler_runs.started_at,
    crawler_runs.finished_at,
    crawler_runs.server,
    crawler_runs.lease_until,
    crawler_runs.attempts,
    crawler_runs.deaths,
    crawler_runs.writing,
    crawler_runs.read_in_parts,
    crawler_runs.progress,
    crawler_runs.error,
    crawler_runs.counts,
    crawler_runs.details
   FROM skep.crawler_runs
  WHERE (crawler_runs.finished_at IS NULL);
CREATE TABLE skep.partitions (
    table_id bigint NOT NULL,
    create_time bigint NOT NULL,
    last_access_time bigint NOT NULL,
    descriptor uuid NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    key_values text[] NOT NULL,
    location text,
    place text COLLATE pg_catalog."C",
    parameters text[] NOT NULL,
    extra json,
    sort_keys bytea[] NOT NULL
);
CREATE TABLE skep.role_members (
    member_type text NOT NULL,
    member text NOT NULL COLLATE pg_catalog."C",
    role text NOT NULL COLLATE pg_catalog."C",
    grantor_type text,
    grantor text,
    grant_option boolean NOT NULL,
    grant_time bigint DEFAULT floor(EXTRACT(epoch FROM now())) NOT NULL
);
CREATE TABLE skep.roles (
    name text NOT NULL COLLATE pg_catalog."C",
    owner text,
    create_time bigint DEFAULT floor(EXTRACT(epoch FROM now())) NOT NULL
);
CREATE TABLE skep.search_entries (
    table_id bigint NOT NULL,
    catalog text NOT NULL COLLATE pg_catalog."C",
    database text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    words text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE skep.search_notes (
    id bigint NOT NULL,
    table_id bigint NOT NULL
);
ALTER TABLE skep.search_notes ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME skep.search_notes_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE skep.table_name_stamps (
    catalog text NOT NULL COLLATE pg_catalog."C",
    database text NOT NULL COLLATE pg_catalog."C",
    slot uuid DEFAULT gen_random_uuid() NOT NULL,
    stamp text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE skep.table_versions (
    table_id bigint NOT NULL,
    version bigint NOT NULL,
    update_time bigint NOT NULL,
    descriptor uuid NOT NULL,
    listed boolean DEFAULT true NOT NULL,
    author text,
    via text NOT NULL,
    definition jsonb NOT NULL
);
CREATE TABLE skep.tables (
    id bigint NOT NULL,
    version bigint NOT NULL,
    catalog text NOT NULL COLLATE pg_catalog."C",
    database text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    type text,
    comment text,
    place text COLLATE pg_catalog."C",
    partitions_stamp text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C"
)
WITH (fillfactor='80');
ALTER TABLE skep.tables ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME skep.tables_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE skep.tokens (
    name text NOT NULL COLLATE pg_catalog."C",
    hash text NOT NULL COLLATE pg_catalog."C",
    admin boolean NOT NULL,
    create_time bigint NOT NULL
);
CREATE TABLE skep.transfer_marks (
    scope text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    fingerprint text NOT NULL
);
COPY skep.access_keys (name, access_key, secret, admin, create_time) FROM stdin;
\.
COPY skep.catalog_state (single, last_event_id, descriptors_collected_at) FROM stdin;
t	35	2027-01-02 15:51:06.377633+00
\.
COPY skep.catalogs (name, description, location, create_time, parameters) FROM stdin;
hive	Default catalog for Hive	hdfs://namenode/warehouse	1798905066	\N
archive	tab\t line\n return\r\n \\. \\N "quoted" 'single' {a,b} größe 🐝 \n#end\t0\n	hdfs://namenode/archive	1798905066	\N
\.
COPY skep.classifiers (name, definition, version, created_at, updated_at) FROM stdin;
pipes	{"kind": "csv", "name": "pipes", "extra": {"glue": {"CsvClassifier": {}}}, "delimiter": "|"}	1	1798905067538	1798905067538
\.
COPY skep.column_statistics (table_id, analyzed_time, null_count, distinct_count, true_count, false_count, max_length, average_length, partition, column_name, engine, column_type, kind, low, high, bit_vectors, histogram) FROM stdin;
2	1798905066	0	1	0	0	0	0	p=1	a	hive	long	long	1	5	\N	\N
3	1798905066	3	0	1	2	0	0		c0	hive	boolean	boolean	\N	\N	\\x0076	\N
3	1798905066	1	2	0	0	0	0		c1	hive	long	long	-9223372036854775808	9223372036854775807	\\x484c4c00ff	\N
3	1798905066	1	2	0	0	0	0		c2	hive	double	double	0.30000000000000004	Infinity	\N	\N
3	1798905066	1	2	0	0	9	0.3333333333333333		c3	hive	string	string	\N	\N	\\x	\N
3	1798905066	1	0	0	0	9	4.5		c4	hive	binary	binary	\N	\N	\\x76	\N
3	1798905066	1	2	0	0	0	0		c5	hive	decimal	decimal	-0.99999999999999999999999999999999999999	128.00	\N	\N
3	1798905066	1	2	0	0	0	0		c6	hive	date	date	-5	\N	\N	\N
3	1798905066	1	2	0	0	0	0		c7	hive	timestamp	timestamp	\N	8589934592	\N	\N
3	1798905066	-1	-1	0	0	0	0		c8	hive	double	double	0.00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000494065645841247	179769313486231570000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	\N	\N
3	1798905066	0	1	0	0	0	0		c9	hive	long	long	\N	\N	\N	\N
\.
COPY skep.constraints (table_id, name, "position", kind, column_name, expression, enabled, validated, relied_on, parent_id, parent_column, parent_key, update_rule, delete_rule) FROM stdin;
1	pk	1	primary_key	a	\N	t	f	t	\N	\N	\N	0	0
2	pk	1	primary_key	b	\N	t	f	t	\N	\N	\N	0	0
2	pk	2	primary_key	a	\N	t	f	t	\N	\N	\N	0	0
2	uk	1	unique	p	\N	t	f	t	\N	\N	\N	0	0
2	fk	1	foreign_key	a	\N	t	f	t	1	a	pk	2	3
2	nn	0	not_null	a	\N	t	f	t	\N	\N	\N	0	0
2	dc	0	default	b	'x'	t	f	t	\N	\N	\N	0	0
2	ck	0	check	\N	a > 0	t	f	t	\N	\N	\N	0	0
\.
COPY skep.crawl_alerts (crawler_id, digest) FROM stdin;
2	\\x33e1b35b35cb2facd702db1e035363f380d96a79c4dd4a76e92c058b243729f3
\.
COPY skep.crawl_memory (crawler_id, key, value) FROM stdin;
2	0e1161b021535c3548a86b9df9c356f3	\\xdd9281c24357611b6dfbb86fdc06baac0a00000000000000
2	143b5d501be34a0dba8f4299b0277460	\\x5b22637376222c7b22737472756374223a5b5b2270726f647563745f6964222c22626967696e74222c66616c73655d2c5b226e616d65222c22737472696e67222c66616c73655d2c5b227072696365222c22646f75626c65222c66616c73655d2c5b22696e5f73746f636b222c22626f6f6c65616e222c66616c73655d5d7d2c66616c73652c6e756c6c2c7b2264656c696d69746572223a222c222c22686561646572223a747275652c226c696e65735f61626f7665223a312c227374617274735f61626f7665223a2270227d2c5b5d2c305d
2	2dbd954e5ef3937ea7a8206aca610836	\\xa34108f876a2bdce6dfbb86fdc06baac0a00000000000000
2	3225deea5d9eb5445b483ebfe80962b7	\\x5b22637376222c7b22737472756374223a5b5b226f726465725f6964222c22626967696e74222c66616c73655d2c5b2270726f647563745f6964222c22626967696e74222c66616c73655d2c5b227175616e74697479222c22626967696e74222c66616c73655d2c5b226f7264657265645f6174222c2274696d657374616d70222c66616c73655d5d7d2c66616c73652c6e756c6c2c7b2264656c696d69746572223a222c222c22686561646572223a747275652c226c696e65735f61626f7665223a312c227374617274735f61626f7665223a226f227d2c5b5d2c305d
2	3e611255386b944956dba4bb8590fd83	\\xf8e7a61b87a2da2c6dfbb86fdc06baac0a00000000000000
2	b4284f03baa455c311785cd5c0dfe61f	\\x2129b9bc15e883e53df4ab56a56973f90800000000000000
2	f3c4574e0db4e20d25d3c2dac0fdc3d4	\\x5b226a736f6e222c7b22737472756374223a5b5b226174222c2274696d657374616d70222c66616c73655d2c5b2270616765222c22737472696e67222c66616c73655d2c5b2276697369746f72222c7b22737472756374223a5b5b226964222c22626967696e74222c66616c73655d2c5b22636f756e747279222c22737472696e67222c66616c73655d5d7d2c66616c73655d2c5b2274616773222c7b226172726179223a22737472696e67227d2c66616c73655d5d7d2c66616c73652c6e756c6c2c7b227365766572616c223a747275657d2c5b5d2c305d
2	fedb735fb286ef37ba9c28a6a9a417c3	\\x42cbd3f6ba05604bbb6b88dc3f8361090a00000000000000
2	974f9d8e9cde16672c6edb7e21fa641d	\\xa98a506b144c0cbb3df4ab56a56973f90800000000000000b5d7584d2246b5cecba03aacb308ccf10400000000000000
2	c9452f688e5b3d3211ccfb6b62ec979d	\\x5b226a736f6e222c7b22737472756374223a5b5b226164646564222c22626967696e74222c66616c73655d5d7d2c66616c73652c6e756c6c2c7b7d2c5b5d2c305d
\.
COPY skep.crawl_overlaps (run_id, folder) FROM stdin;
\.
COPY skep.crawl_servers (name, lease_until) FROM stdin;
host:5980	1798905116856
\.
COPY skep.crawler_generation (single, generation) FROM stdin;
t	3
\.
COPY skep.crawler_runs (id, crawler_id, kind, trigger, state, folders, queued_at, started_at, finished_at, server, lease_until, attempts, deaths, writing, read_in_parts, progress, error, counts, details) FROM stdin;
1	2	full	manual	succeeded	\N	1798905067589	1798905067596	1798905067648	host:5980	1798905097596	1	0	t	0	\N	\N	{"bytes": 1304, "files": 6, "folders": 13, "warnings": 0, "files_read": 6, "tables_created": 3, "tables_deleted": 0, "tables_updated": 0, "partitions_added": 5, "tables_held_back": 0, "tables_deprecated": 0, "partitions_deleted": 0, "partitions_updated": 0, "partitions_held_back": 0, "partitions_deprecated": 0}	{"tables": [{"name": "clicks", "rows": 6, "bytes": 738, "files": 2, "action": "created", "format": "json", "columns": [{"name": "at", "type": "timestamp"}, {"name": "page", "type": "string"}, {"name": "visitor", "type": "struct<id:bigint,country:string>"}, {"name": "tags", "type": "array<string>"}], "database": "lake", "location": "file:/tmp/skep-test-i7kfwwk6/lake/clicks", "partitions": {"added": 2, "found": 2, "deleted": 0, "updated": 0, "held_back": 0, "deprecated": 0}, "rows_exact": true, "readable_by": ["spark", "trino"], "partition_keys": [{"name": "year", "type": "int"}, {"name": "month", "type": "int"}, {"name": "day", "type": "int"}]}, {"name": "orders", "rows": 12, "bytes": 435, "files": 3, "action": "created", "format": "csv", "columns": [{"name": "order_id", "type": "bigint"}, {"name": "product_id", "type": "bigint"}, {"name": "quantity", "type": "bigint"}, {"name": "ordered_at", "type": "timestamp"}], "database": "lake", "location": "file:/tmp/skep-test-i7kfwwk6/lake/orders", "partitions": {"added": 3, "found": 3, "deleted": 0, "updated": 0, "held_back": 0, "deprecated": 0}, "rows_exact": true, "readable_by": ["spark", "trino"], "partition_keys": [{"name": "year", "type": "int"}, {"name": "month", "type": "int"}]}, {"name": "products", "rows": 4, "bytes": 131, "files": 1, "action": "created", "format": "csv", "columns": [{"name": "product_id", "type": "bigint"}, {"name": "name", "type": "string"}, {"name": "price", "type": "double"}, {"name": "in_stock", "type": "boolean"}], "database": "lake", "location": "file:/tmp/skep-test-i7kfwwk6/lake/products", "partitions": {"added": 0, "found": 0, "deleted": 0, "updated": 0, "held_back": 0, "deprecated": 0}, "rows_exact": true, "readable_by": ["spark", "trino"], "partition_keys": []}], "changes": [{"kind": "table_created", "table": "clicks", "applied": true, "message": "new table at file:/tmp/skep-test-i7kfwwk6/lake/clicks"}, {"kind": "table_created", "table": "orders", "applied": true, "message": "new table at file:/tmp/skep-test-i7kfwwk6/lake/orders"}, {"kind": "table_created", "table": "products", "applied": true, "message": "new table at file:/tmp/skep-test-i7kfwwk6/lake/products"}], "warnings": []}
2	2	full	manual	succeeded	\N	1798905067687	1798905067695	1798905067730	host:5980	1798905097695	1	0	t	0	\N	\N	{"bytes": 1317, "files": 7, "folders": 13, "warnings": 0, "files_read": 1, "tables_created": 0, "tables_deleted": 0, "tables_updated": 0, "partitions_added": 0, "tables_held_back": 0, "tables_deprecated": 0, "partitions_deleted": 0, "partitions_updated": 0, "partitions_held_back": 0, "partitions_deprecated": 0}	{"tables": [{"name": "clicks", "rows": 7, "bytes": 751, "files": 3, "action": "unchanged", "format": "json", "columns": [{"name": "at", "type": "timestamp"}, {"name": "page", "type": "string"}, {"name": "visitor", "type": "struct<id:bigint,country:string>"}, {"name": "tags", "type": "array<string>"}], "database": "lake", "location": "file:/tmp/skep-test-i7kfwwk6/lake/clicks", "partitions": {"added": 0, "found": 2, "deleted": 0, "updated": 0, "held_back": 0, "deprecated": 0}, "rows_exact": true, "readable_by": ["spark", "trino"], "partition_keys": [{"name": "year", "type": "int"}, {"name": "month", "type": "int"}, {"name": "day", "type": "int"}]}, {"name": "orders", "rows": 12, "bytes": 435, "files": 3, "action": "unchanged", "format": "csv", "columns": [{"name": "order_id", "type": "bigint"}, {"name": "product_id", "type": "bigint"}, {"name": "quantity", "type": "bigint"}, {"name": "ordered_at", "type": "timestamp"}], "database": "lake", "location": "file:/tmp/skep-test-i7kfwwk6/lake/orders", "partitions": {"added": 0, "found": 3, "deleted": 0, "updated": 0, "held_back": 0, "deprecated": 0}, "rows_exact": true, "readable_by": ["spark", "trino"], "partition_keys": [{"name": "year", "type": "int"}, {"name": "month", "type": "int"}]}, {"name": "products", "rows": 4, "bytes": 131, "files": 1, "action": "unchanged", "format": "csv", "columns": [{"name": "product_id", "type": "bigint"}, {"name": "name", "type": "string"}, {"name": "price", "type": "double"}, {"name": "in_stock", "type": "boolean"}], "database": "lake", "location": "file:/tmp/skep-test-i7kfwwk6/lake/products", "partitions": {"added": 0, "found": 0, "deleted": 0, "updated": 0, "held_back": 0, "deprecated": 0}, "rows_exact": true, "readable_by": ["spark", "trino"], "partition_keys": []}], "changes": [{"kind": "column_added", "table": "clicks", "applied": false, "message": "new column added bigint"}], "warnings": []}
\.
COPY skep.crawlers (id, name, definition, version, created_at, updated_at, next_run_at, last_success_at, totals) FROM stdin;
1	nightly	{"name": "nightly", "extra": {"glue": {"meant": {"tables": [], "combine": false, "exclude": [], "targets": ["s3://lake/web"], "database": "web", "on_change": "apply", "on_delete": "deprecate", "max_tables": 10000, "classifiers": ["pipes"]}, "written": {"Role": "crawling", "Targets": {"S3Targets": [{"Path": "s3://lake/web"}]}, "Classifiers": ["pipes"], "DatabaseName": "web", "RecrawlPolicy": {"RecrawlBehavior": "CRAWL_EVERYTHING"}, "SchemaChangePolicy": {"DeleteBehavior": "DEPRECATE_IN_DATABASE", "UpdateBehavior": "UPDATE_IN_DATABASE"}}}, "glue_tags": {"cost": "low"}}, "events": {"watch": false}, "paused": false, "tables": [], "combine": false, "exclude": [], "include": [], "targets": ["s3://lake/web"], "database": "web", "read_all": false, "on_change": "apply", "on_delete": "deprecate", "sample_mb": 1024, "max_tables": 10000, "classifiers": ["pipes"], "allow_misreads": false, "partition_names": []}	1	1798905067556	1798905067556	\N	\N	{}
2	lake	{"name": "lake", "events": {"watch": false}, "paused": true, "tables": [], "combine": false, "exclude": [], "include": [], "targets": ["file:/tmp/skep-test-i7kfwwk6/lake"], "database": "lake", "read_all": false, "schedule": "@daily", "on_change": "log", "on_delete": "log", "sample_mb": 1024, "max_tables": 10000, "classifiers": [], "allow_misreads": false, "partition_names": []}	1	1798905067585	1798905067585	\N	1798905067730	{"bytes": 2621, "files": 13, "folders": 26, "warnings": 0, "succeeded": 2, "files_read": 7, "tables_created": 3, "tables_deleted": 0, "tables_updated": 0, "partitions_added": 5, "tables_held_back": 0, "tables_deprecated": 0, "partitions_deleted": 0, "partitions_updated": 0, "partitions_held_back": 0, "partitions_deprecated": 0}
\.
COPY skep.credentials_required (single) FROM stdin;
\.
COPY skep.databases (catalog, name, version, definition, place, own_directory) FROM stdin;
hive	default	0	{"name": "default", "owner": "public", "catalog": "hive", "location": "hdfs://namenode/warehouse", "owner_type": "ROLE", "create_time": 1798905066, "description": "Default Hive database"}	hdfs://namenode/warehouse	\N
hive	sales	0	{"name": "sales", "owner": "ann", "catalog": "hive", "location": "hdfs://namenode/warehouse/sales.db", "parameters": {"k": "tab\\t line\\n return\\r\\n \\\\. \\\\N \\"quoted\\" 'single' {a,b} größe 🐝 \\n#end\\t0\\n"}, "create_time": 1798905066, "description": "tab\\t line\\n return\\r\\n \\\\. \\\\N \\"quoted\\" 'single' {a,b} größe 🐝 \\n#end\\t0\\n"}	hdfs://namenode/warehouse/sales.db	\N
archive	default	0	{"name": "default", "catalog": "archive", "location": "hdfs://namenode/archive", "create_time": 1798905066, "description": "Default database for catalog archive"}	hdfs://namenode/archive	\N
archive	old	0	{"name": "old", "catalog": "archive", "location": "hdfs://namenode/archive/old.db", "create_time": 1798905066}	hdfs://namenode/archive/old.db	\N
hive	web	1	{"name": "web", "extra": {"glue_tags": {"team": "data"}}, "catalog": "hive", "location": "hdfs://namenode/warehouse/web.db", "create_time": 1798905067}	hdfs://namenode/warehouse/web.db	\N
hive	lake	0	{"name": "lake", "catalog": "hive", "location": "hdfs://namenode/warehouse/lake.db", "create_time": 1798905067}	hdfs://namenode/warehouse/lake.db	\N
\.
COPY skep.descriptors (hash, definition, used_at) FROM stdin;
5dafe0b9-723c-1d50-629c-84c8f382ac07	{"columns": [{"name": "a", "type": "int"}, {"name": "b", "type": "string"}], "input_format": "org.apache.hadoop.mapred.TextInputFormat", "output_format": "org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat", "serde_library": "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe"}	2027-01-02 15:51:06.624551+00
335e9473-d43f-4fb1-904d-f6b34b9cf9d1	{"columns": [{"name": "a", "type": "bigint"}], "input_format": "org.apache.hadoop.mapred.TextInputFormat", "output_format": "org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat", "serde_library": "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe"}	2027-01-02 15:51:06.670082+00
cdd2ef0b-dbe0-f75e-1516-65a9b88ea2ea	{"columns": [{"name": "c0", "type": "string"}, {"name": "c1", "type": "string"}, {"name": "c2", "type": "string"}, {"name": "c3", "type": "string"}, {"name": "c4", "type": "string"}, {"name": "c5", "type": "string"}, {"name": "c6", "type": "string"}, {"name": "c7", "type": "string"}, {"name": "c8", "type": "string"}, {"name": "c9", "type": "string"}], "input_format": "org.apache.hadoop.mapred.TextInputFormat", "output_format": "org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat", "serde_library": "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe"}	2027-01-02 15:51:06.730677+00
b3782f6e-03b3-ae49-c3a4-69d5d905ec49	{"skew": {"values": [["1"], ["2"]], "columns": ["id"], "locations": []}, "extra": {"glue": {"AdditionalLocations": ["s3://lake/more"]}}, "columns": [{"name": "id", "type": "bigint", "comment": "größe \\"x\\" \\\\ 🐝", "parameters": {"iceberg.field.id": "1"}}, {"name": "tags", "type": "map<string,array<struct<a:int>>>"}], "compressed": true, "parameters": {"k": "v"}, "serde_name": "mine", "bucket_count": 4, "input_format": "in.Format", "sort_columns": [{"name": "id", "order": 0}], "output_format": "out.Format", "serde_library": "a.Serde", "bucket_columns": ["id"], "serde_parameters": {"field.delim": "\\u0001"}, "stored_as_subdirectories": true}	2027-01-02 15:51:07.033148+00
a4d84f2f-b2a9-74af-2366-5774ba7aff38	{"extra": {"glue": {"filled": {"InputFormat": "in.Format", "OutputFormat": "out.Format", "SerializationLibrary": "a.Serde"}}}, "columns": [{"name": "id", "type": "bigint", "comment": "größe \\"x\\" \\\\ 🐝", "parameters": {"iceberg.field.id": "1"}}, {"name": "tags", "type": "map<string,array<struct<a:int>>>"}], "input_format": "in.Format", "output_format": "out.Format", "serde_library": "a.Serde", "serde_parameters": {"field.delim": "\\u0001"}}	2027-01-02 15:51:07.511625+00
3763754f-313c-c030-a530-a685d92d4389	{"columns": [{"name": "at", "type": "timestamp"}, {"name": "page", "type": "string"}, {"name": "visitor", "type": "struct<id:bigint,country:string>"}, {"name": "tags", "type": "array<string>"}], "bucket_count": -1, "input_format": "org.apache.hadoop.mapred.TextInputFormat", "output_format": "org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat", "serde_library": "org.openx.data.jsonserde.JsonSerDe", "serde_parameters": {"mode": "FAILFAST", "path": "file:/tmp/skep-test-i7kfwwk6/lake/clicks", "timestamp.formats": "yyyy-MM-dd['T'][ ]HH:mm:ss[.SSSSSSSSS][.SSSSSSSS][.SSSSSSS][.SSSSSS][.SSSSS][.SSSS][.SSS][.SS][.S][XXX][X]"}}	2027-01-02 15:51:07.638258+00
09691714-f76f-2f67-9df1-e9c0e13b8084	{"columns": [{"name": "order_id", "type": "bigint"}, {"name": "product_id", "type": "bigint"}, {"name": "quantity", "type": "bigint"}, {"name": "ordered_at", "type": "timestamp"}], "bucket_count": -1, "input_format": "org.apache.hadoop.mapred.TextInputFormat", "output_format": "org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat", "serde_library": "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe", "serde_parameters": {"sep": ",", "path": "file:/tmp/skep-test-i7kfwwk6/lake/orders", "header": "true", "field.delim": ",", "timestamp.formats": "yyyy-MM-dd'T'HH:mm:ss,yyyy-MM-dd'T'HH:mm:ssZZ,yyyy-MM-dd'T'HH:mm:ss.SSSSSSSSS,yyyy-MM-dd'T'HH:mm:ss.SSSSSSSSSZZ,yyyy-MM-dd HH:mm:ss,yyyy-MM-dd HH:mm:ssZZ,yyyy-MM-dd HH:mm:ss.SSSSSSSSS,yyyy-MM-dd HH:mm:ss.SSSSSSSSSZZ", "serialization.null.format": ""}}	2027-01-02 15:51:07.645139+00
20f53d5b-b793-e3e3-d4a3-c32b5cd84782	{"columns": [{"name": "product_id", "type": "bigint"}, {"name": "name", "type": "string"}, {"name": "price", "type": "double"}, {"name": "in_stock", "type": "boolean"}], "bucket_count": -1, "input_format": "org.apache.hadoop.mapred.TextInputFormat", "output_format": "org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat", "serde_library": "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe", "serde_parameters": {"sep": ",", "path": "file:/tmp/skep-test-i7kfwwk6/lake/products", "header": "true", "field.delim": ",", "timestamp.formats": "yyyy-MM-dd'T'HH:mm:ss,yyyy-MM-dd'T'HH:mm:ssZZ,yyyy-MM-dd'T'HH:mm:ss.SSSSSSSSS,yyyy-MM-dd'T'HH:mm:ss.SSSSSSSSSZZ,yyyy-MM-dd HH:mm:ss,yyyy-MM-dd HH:mm:ssZZ,yyyy-MM-dd HH:mm:ss.SSSSSSSSS,yyyy-MM-dd HH:mm:ss.SSSSSSSSSZZ", "serialization.null.format": ""}}	2027-01-02 15:51:07.646893+00
\.
COPY skep.events (arrival, id, "time", table_id, table_version, type, catalog, database, table_name, author, via, detail, partitions) FROM stdin;
2	2	1798905066	1	0	CREATE_TABLE	hive	sales	parent	\N	thrift	\N	\N
1	1	1798905066	\N	\N	CREATE_DATABASE	hive	sales	\N	\N	thrift	{"database": {"name": "sales", "owner": "ann", "catalog": "hive", "location": "hdfs://namenode/warehouse/sales.db", "parameters": {"k": "tab\\t line\\n return\\r\\n \\\\. \\\\N \\"quoted\\" 'single' {a,b} größe 🐝 \\n#end\\t0\\n"}, "create_time": 1798905066, "description": "tab\\t line\\n return\\r\\n \\\\. \\\\N \\"quoted\\" 'single' {a,b} größe 🐝 \\n#end\\t0\\n"}}	\N
3	3	1798905066	2	0	CREATE_TABLE	hive	sales	t	\N	thrift	\N	\N
4	4	1798905066	2	0	ADD_PARTITION	hive	sales	t	\N	thrift	\N	{"(1798905066,0,5dafe0b9-723c-1d50-629c-84c8f382ac07,p=1,{1},,,\\"{transient_lastDdlTime,1798905066}\\",,\\"{\\"\\"\\\\\\\\\\\\\\\\x0000000000000002010375313100\\"\\"}\\")","(1798905066,0,5dafe0b9-723c-1d50-629c-84c8f382ac07,p=2,{2},,,\\"{transient_lastDdlTime,1798905066}\\",,\\"{\\"\\"\\\\\\\\\\\\\\\\x0000000000000002010375313200\\"\\"}\\")","(1798905066,0,5dafe0b9-723c-1d50-629c-84c8f382ac07,p=10,{10},,,\\"{transient_lastDdlTime,1798905066}\\",,\\"{\\"\\"\\\\\\\\\\\\\\\\x0000000000000002010375323100\\"\\"}\\")","(1798905066,0,5dafe0b9-723c-1d50-629c-84c8f382ac07,p=-3,{-3},,,\\"{transient_lastDdlTime,1798905066}\\",,\\"{\\"\\"\\\\\\\\\\\\\\\\x000000000000000201018aceccff\\"\\"}\\")","(1798905066,0,5dafe0b9-723c-1d50-629c-84c8f382ac07,p=__HIVE_DEFAULT_PARTITION__,{__HIVE_DEFAULT_PARTITION__},,,\\"{transient_lastDdlTime,1798905066}\\",,\\"{\\"\\"\\\\\\\\\\\\\\\\x000000000000000200\\"\\"}\\")"}
5	5	1798905066	2	0	ADD_PARTITION	hive	sales	t	\N	thrift	\N	{"(1798905066,0,335e9473-d43f-4fb1-904d-f6b34b9cf9d1,p=7,{7},hdfs://elsewhere/7,hdfs://elsewhere/7,\\"{e,\\"\\"\\"\\",k,\\"\\"tab\t line\n return\r\n \\\\\\\\\\\\\\\\. \\\\\\\\\\\\\\\\N \\\\\\\\\\"\\"quoted\\\\\\\\\\"\\" 'single' {a,b} größe 🐝 \n#end\t0\n\\"\\",transient_lastDdlTime,1798905066}\\",,\\"{\\"\\"\\\\\\\\\\\\\\\\x0000000000000002010375313700\\"\\"}\\")"}
6	6	1798905066	2	1	ALTER_TABLE	hive	sales	t	\N	thrift	\N	\N
7	7	1798905066	2	2	ALTER_TABLE	hive	sales	t	\N	thrift	\N	\N
8	8	1798905066	2	3	ALTER_TABLE	hive	sales	t	\N	thrift	\N	\N
9	9	1798905066	3	0	CREATE_TABLE	hive	sales	measured	\N	thrift	\N	\N
10	10	1798905066	4	0	CREATE_TABLE	hive	sales	days	\N	thrift	\N	\N
11	11	1798905066	4	0	ADD_PARTITION	hive	sales	days	\N	thrift	\N	{"(1798905066,0,5dafe0b9-723c-1d50-629c-84c8f382ac07,day=2024-01-02/region=a%2Fb%3Dc,\\"{2024-01-02,a/b=c}\\",,,\\"{transient_lastDdlTime,1798905066}\\",,\\"{\\"\\"\\\\\\\\\\\\\\\\x00000000000000040107e801020001612f623d6300\\"\\",\\"\\"\\\\\\\\\\\\\\\\x000000000000000401612f623d6300\\"\\"}\\")","(1798905066,0,5dafe0b9-723c-1d50-629c-84c8f382ac07,\\"day=2024-01-10/region=größe %5C 🐝\\",\\"{2024-01-10,\\"\\"größe \\\\\\\\\\\\\\\\ 🐝\\"\\"}\\",,,\\"{transient_lastDdlTime,1798905066}\\",,\\"{\\"\\"\\\\\\\\\\\\\\\\x00000000000000040107e8010a00016772c3b6c39f65205c20f09f909d00\\"\\",\\"\\"\\\\\\\\\\\\\\\\x0000000000000004016772c3b6c39f65205c20f09f909d00\\"\\"}\\")","(1798905066,0,5dafe0b9-723c-1d50-629c-84c8f382ac07,day=2023-12-31/region=NULL,\\"{2023-12-31,\\"\\"NULL\\"\\"}\\",,,\\"{transient_lastDdlTime,1798905066}\\",,\\"{\\"\\"\\\\\\\\\\\\\\\\x00000000000000040107e70c1f00014e554c4c00\\"\\",\\"\\"\\\\\\\\\\\\\\\\x0000000000000004014e554c4c00\\"\\"}\\")"}
12	12	1798905066	4	0	DROP_PARTITION	hive	sales	days	\N	thrift	\N	{"(1798905066,0,5dafe0b9-723c-1d50-629c-84c8f382ac07,day=2023-12-31/region=NULL,\\"{2023-12-31,\\"\\"NULL\\"\\"}\\",,,\\"{transient_lastDdlTime,1798905066}\\",,\\"{\\"\\"\\\\\\\\\\\\\\\\x00000000000000040107e70c1f00014e554c4c00\\"\\",\\"\\"\\\\\\\\\\\\\\\\x0000000000000004014e554c4c00\\"\\"}\\")"}
13	13	1798905066	3	1	ALTER_TABLE	hive	sales	measured	\N	thrift	\N	\N
14	14	1798905066	5	0	CREATE_TABLE	hive	sales	recent	\N	thrift	\N	\N
15	15	1798905066	6	0	CREATE_TABLE	hive	sales	dropped	\N	thrift	\N	\N
16	16	1798905066	6	0	DROP_TABLE	hive	sales	dropped	\N	thrift	\N	\N
17	17	1798905066	\N	\N	CREATE_FUNCTION	hive	sales	\N	\N	thrift	{"function": {"name": "shout", "owner": "ann", "catalog": "hive", "database": "sales", "resources": [{"uri": "s3://b/f.jar", "type": "JAR"}, {"uri": "file:/f.zip", "type": "FILE"}], "class_name": "com.example.F", "owner_type": "ROLE", "create_time": 7}}	\N
31	31	1798905067	9	0	CREATE_TABLE	hive	lake	clicks	lake	crawler	\N	\N
18	18	1798905066	\N	\N	CREATE_CATALOG	archive	\N	\N	\N	thrift	{"catalog": {"name": "archive", "location": "hdfs://namenode/archive", "parameters": null, "create_time": 1798905066, "description": "tab\\t line\\n return\\r\\n \\\\. \\\\N \\"quoted\\" 'single' {a,b} größe 🐝 \\n#end\\t0\\n"}}	\N
19	19	1798905066	\N	\N	CREATE_DATABASE	archive	default	\N	\N	thrift	{"database": {"name": "default", "catalog": "archive", "location": "hdfs://namenode/archive", "create_time": 1798905066, "description": "Default database for catalog archive"}}	\N
20	20	1798905066	\N	\N	CREATE_DATABASE	archive	old	\N	\N	thrift	{"database": {"name": "old", "catalog": "archive", "location": "hdfs://namenode/archive/old.db", "create_time": 1798905066}}	\N
21	21	1798905066	7	0	CREATE_TABLE	archive	old	kept	\N	thrift	\N	\N
22	22	1798905067	\N	\N	CREATE_DATABASE	hive	web	\N	\N	glue	{"database": {"name": "web", "catalog": "hive", "location": "hdfs://namenode/warehouse/web.db", "create_time": 1798905067}}	\N
23	23	1798905067	8	0	CREATE_TABLE	hive	web	clicks	\N	glue	\N	\N
24	24	1798905067	8	1	ALTER_TABLE	hive	web	clicks	\N	glue	\N	\N
25	25	1798905067	8	2	ALTER_TABLE	hive	web	clicks	\N	glue	\N	\N
26	26	1798905067	8	2	ADD_PARTITION	hive	web	clicks	\N	glue	\N	{"(1798905067,0,a4d84f2f-b2a9-74af-2366-5774ba7aff38,day=a,{a},s3://lake/clicks/a,s3://lake/clicks/a,{},,\\"{\\"\\"\\\\\\\\\\\\\\\\x0000000000000008016100\\"\\"}\\")","(1798905067,0,a4d84f2f-b2a9-74af-2366-5774ba7aff38,day=b,{b},s3://lake/clicks/b,s3://lake/clicks/b,{},,\\"{\\"\\"\\\\\\\\\\\\\\\\x0000000000000008016200\\"\\"}\\")"}
27	27	1798905067	8	2	ADD_PARTITION	hive	web	clicks	\N	glue	\N	{"(1798905067,0,b3782f6e-03b3-ae49-c3a4-69d5d905ec49,day=c,{c},s3://lake/full,s3://lake/full,{},\\"{\\"\\"glue\\"\\":{\\"\\"LastAnalyzedTime\\"\\":1709296200}}\\",\\"{\\"\\"\\\\\\\\\\\\\\\\x0000000000000008016300\\"\\"}\\")"}
28	28	1798905067	8	3	ALTER_TABLE	hive	web	clicks	\N	glue	\N	\N
29	29	1798905067	\N	\N	ALTER_DATABASE	hive	web	\N	\N	glue	{"before": {"name": "web", "catalog": "hive", "location": "hdfs://namenode/warehouse/web.db", "create_time": 1798905067}, "database": {"name": "web", "extra": {"glue_tags": {"team": "data"}}, "catalog": "hive", "location": "hdfs://namenode/warehouse/web.db", "create_time": 1798905067}}	\N
30	30	1798905067	\N	\N	CREATE_DATABASE	hive	lake	\N	lake	crawler	{"database": {"name": "lake", "catalog": "hive", "location": "hdfs://namenode/warehouse/lake.db", "create_time": 1798905067}}	\N
32	32	1798905067	9	0	ADD_PARTITION	hive	lake	clicks	lake	crawler	\N	{"(1798905067,0,3763754f-313c-c030-a530-a685d92d4389,year=2025/month=01/day=14,\\"{2025,01,14}\\",file:/tmp/skep-test-i7kfwwk6/lake/clicks/2025/01/14,file:/tmp/skep-test-i7kfwwk6/lake/clicks/2025/01/14,\\"{recordCount,3,numRows,3,numFiles,1,sizeKey,371,totalSize,371,objectCount,1}\\",,\\"{\\"\\"\\\\\\\\\\\\\\\\x000000000000000901037534323032350001037531310001037532313400\\"\\",\\"\\"\\\\\\\\\\\\\\\\x0000000000000009010375313100\\"\\",\\"\\"\\\\\\\\\\\\\\\\x000000000000000901037532313400\\"\\"}\\")","(1798905067,0,3763754f-313c-c030-a530-a685d92d4389,year=2025/month=01/day=15,\\"{2025,01,15}\\",file:/tmp/skep-test-i7kfwwk6/lake/clicks/2025/01/15,file:/tmp/skep-test-i7kfwwk6/lake/clicks/2025/01/15,\\"{recordCount,3,numRows,3,numFiles,1,sizeKey,367,totalSize,367,objectCount,1}\\",,\\"{\\"\\"\\\\\\\\\\\\\\\\x000000000000000901037534323032350001037531310001037532313500\\"\\",\\"\\"\\\\\\\\\\\\\\\\x0000000000000009010375313100\\"\\",\\"\\"\\\\\\\\\\\\\\\\x000000000000000901037532313500\\"\\"}\\")"}
33	33	1798905067	10	0	CREATE_TABLE	hive	lake	orders	lake	crawler	\N	\N
34	34	1798905067	10	0	ADD_PARTITION	hive	lake	orders	lake	crawler	\N	{"(1798905067,0,09691714-f76f-2f67-9df1-e9c0e13b8084,year=2024/month=11,\\"{2024,11}\\",,,\\"{recordCount,4,numRows,4,numFiles,1,sizeKey,144,totalSize,144,objectCount,1}\\",,\\"{\\"\\"\\\\\\\\\\\\\\\\x000000000000000a01037534323032340001037532313100\\"\\",\\"\\"\\\\\\\\\\\\\\\\x000000000000000a01037532313100\\"\\"}\\")","(1798905067,0,09691714-f76f-2f67-9df1-e9c0e13b8084,year=2024/month=12,\\"{2024,12}\\",,,\\"{recordCount,4,numRows,4,numFiles,1,sizeKey,144,totalSize,144,objectCount,1}\\",,\\"{\\"\\"\\\\\\\\\\\\\\\\x000000000000000a01037534323032340001037532313200\\"\\",\\"\\"\\\\\\\\\\\\\\\\x000000000000000a01037532313200\\"\\"}\\")","(1798905067,0,09691714-f76f-2f67-9df1-e9c0e13b8084,year=2025/month=01,\\"{2025,01}\\",,,\\"{recordCount,4,numRows,4,numFiles,1,sizeKey,147,totalSize,147,objectCount,1}\\",,\\"{\\"\\"\\\\\\\\\\\\\\\\x000000000000000a010375343230323500010375313100\\"\\",\\"\\"\\\\\\\\\\\\\\\\x000000000000000a010375313100\\"\\"}\\")"}
35	35	1798905067	11	0	CREATE_TABLE	hive	lake	products	lake	crawler	\N	\N
\.
COPY skep.file_intents (id, made_at, action, places, keep, table_id, remove_if_empty) FROM stdin;
\.
COPY skep.functions (catalog, database, name, definition) FROM stdin;
hive	sales	shout	{"name": "shout", "owner": "ann", "catalog": "hive", "database": "sales", "resources": [{"uri": "s3://b/f.jar", "type": "JAR"}, {"uri": "file:/f.zip", "type": "FILE"}], "class_name": "com.example.F", "owner_type": "ROLE", "create_time": 7}
\.
COPY skep.grants (id, level, catalog, database, table_id, column_name, grantee_type, grantee, privilege, grantor_type, grantor, grant_option, authorizer, create_time) FROM stdin;
1	global	\N	\N	\N	\N	ROLE	admin	All	ROLE	admin	t	\N	1798905066
2	global	\N	\N	\N	\N	GROUP	staff	SELECT	USER	boss	f	\N	1798905066
3	database	hive	sales	\N	\N	USER	ann	CREATE	USER	boss	f	\N	1798905066
4	table	\N	\N	2	\N	ROLE	analysts	SELECT	USER	boss	t	\N	1798905066
5	column	\N	\N	2	a	USER	ann	UPDATE	USER	boss	f	\N	1798905066
\.
COPY skep.lock_parts (lock_id, "position", path, mode) FROM stdin;
\.
COPY skep.locks (id, requested_at, acquired_at, heartbeat_at, expires_at, heartbeats, user_name, host, agent) FROM stdin;
\.
COPY skep.migrations (version, applied_at) FROM stdin;
1	2027-01-02 15:51:06.377633+00
2	2027-01-02 15:51:06.377633+00
3	2027-01-02 15:51:06.377633+00
4	2027-01-02 15:51:06.377633+00
5	2027-01-02 15:51:06.377633+00
6	2027-01-02 15:51:06.377633+00
7	2027-01-02 15:51:06.377633+00
8	2027-01-02 15:51:06.377633+00
10	2027-01-02 15:51:06.377633+00
11	2027-01-02 15:51:06.377633+00
20	2027-01-02 15:51:06.377633+00
30	2027-01-02 15:51:06.377633+00
31	2027-01-02 15:51:06.377633+00
32	2027-01-02 15:51:06.377633+00
\.
COPY skep.partitions (table_id, create_time, last_access_time, descriptor, name, key_values, location, place, parameters, extra, sort_keys) FROM stdin;
2	1798905066	0	5dafe0b9-723c-1d50-629c-84c8f382ac07	p=2	{2}	\N	\N	{transient_lastDdlTime,1798905066}	\N	{"\\\\x0000000000000002010375313200"}
2	1798905066	0	5dafe0b9-723c-1d50-629c-84c8f382ac07	p=10	{10}	\N	\N	{transient_lastDdlTime,1798905066}	\N	{"\\\\x0000000000000002010375323100"}
2	1798905066	0	5dafe0b9-723c-1d50-629c-84c8f382ac07	p=-3	{-3}	\N	\N	{transient_lastDdlTime,1798905066}	\N	{"\\\\x000000000000000201018aceccff"}
2	1798905066	0	5dafe0b9-723c-1d50-629c-84c8f382ac07	p=__HIVE_DEFAULT_PARTITION__	{__HIVE_DEFAULT_PARTITION__}	\N	\N	{transient_lastDdlTime,1798905066}	\N	{"\\\\x000000000000000200"}
2	1798905066	0	335e9473-d43f-4fb1-904d-f6b34b9cf9d1	p=7	{7}	hdfs://elsewhere/7	hdfs://elsewhere/7	{e,"",k,"tab\t line\n return\r\n \\\\. \\\\N \\"quoted\\" 'single' {a,b} größe 🐝 \n#end\t0\n",transient_lastDdlTime,1798905066}	\N	{"\\\\x0000000000000002010375313700"}
2	1798905066	0	5dafe0b9-723c-1d50-629c-84c8f382ac07	p=1	{1}	\N	\N	{transient_lastDdlTime,1798905066,COLUMN_STATS_ACCURATE,"{\\"COLUMN_STATS\\":{\\"a\\":\\"true\\"}}"}	\N	{"\\\\x0000000000000002010375313100"}
4	1798905066	0	5dafe0b9-723c-1d50-629c-84c8f382ac07	day=2024-01-02/region=a%2Fb%3Dc	{2024-01-02,a/b=c}	\N	\N	{transient_lastDdlTime,1798905066}	\N	{"\\\\x00000000000000040107e801020001612f623d6300","\\\\x000000000000000401612f623d6300"}
4	1798905066	0	5dafe0b9-723c-1d50-629c-84c8f382ac07	day=2024-01-10/region=größe %5C 🐝	{2024-01-10,"größe \\\\ 🐝"}	\N	\N	{transient_lastDdlTime,1798905066}	\N	{"\\\\x00000000000000040107e8010a00016772c3b6c39f65205c20f09f909d00","\\\\x0000000000000004016772c3b6c39f65205c20f09f909d00"}
8	1798905067	0	a4d84f2f-b2a9-74af-2366-5774ba7aff38	day=a	{a}	s3://lake/clicks/a	s3://lake/clicks/a	{}	\N	{"\\\\x0000000000000008016100"}
8	1798905067	0	a4d84f2f-b2a9-74af-2366-5774ba7aff38	day=b	{b}	s3://lake/clicks/b	s3://lake/clicks/b	{}	\N	{"\\\\x0000000000000008016200"}
8	1798905067	0	b3782f6e-03b3-ae49-c3a4-69d5d905ec49	day=c	{c}	s3://lake/full	s3://lake/full	{}	{"glue":{"LastAnalyzedTime":1709296200}}	{"\\\\x0000000000000008016300"}
9	1798905067	0	3763754f-313c-c030-a530-a685d92d4389	year=2025/month=01/day=14	{2025,01,14}	file:/tmp/skep-test-i7kfwwk6/lake/clicks/2025/01/14	file:/tmp/skep-test-i7kfwwk6/lake/clicks/2025/01/14	{recordCount,3,numRows,3,numFiles,1,sizeKey,371,totalSize,371,objectCount,1}	\N	{"\\\\x000000000000000901037534323032350001037531310001037532313400","\\\\x0000000000000009010375313100","\\\\x000000000000000901037532313400"}
9	1798905067	0	3763754f-313c-c030-a530-a685d92d4389	year=2025/month=01/day=15	{2025,01,15}	file:/tmp/skep-test-i7kfwwk6/lake/clicks/2025/01/15	file:/tmp/skep-test-i7kfwwk6/lake/clicks/2025/01/15	{recordCount,3,numRows,3,numFiles,1,sizeKey,367,totalSize,367,objectCount,1}	\N	{"\\\\x000000000000000901037534323032350001037531310001037532313500","\\\\x0000000000000009010375313100","\\\\x000000000000000901037532313500"}
10	1798905067	0	09691714-f76f-2f67-9df1-e9c0e13b8084	year=2024/month=11	{2024,11}	\N	\N	{recordCount,4,numRows,4,numFiles,1,sizeKey,144,totalSize,144,objectCount,1}	\N	{"\\\\x000000000000000a01037534323032340001037532313100","\\\\x000000000000000a01037532313100"}
10	1798905067	0	09691714-f76f-2f67-9df1-e9c0e13b8084	year=2024/month=12	{2024,12}	\N	\N	{recordCount,4,numRows,4,numFiles,1,sizeKey,144,totalSize,144,objectCount,1}	\N	{"\\\\x000000000000000a01037534323032340001037532313200","\\\\x000000000000000a01037532313200"}
10	1798905067	0	09691714-f76f-2f67-9df1-e9c0e13b8084	year=2025/month=01	{2025,01}	\N	\N	{recordCount,4,numRows,4,numFiles,1,sizeKey,147,totalSize,147,objectCount,1}	\N	{"\\\\x000000000000000a010375343230323500010375313100","\\\\x000000000000000a010375313100"}
\.
COPY skep.role_members (member_type, member, role, grantor_type, grantor, grant_option, grant_time) FROM stdin;
USER	ann	analysts	USER	boss	t	1798905066
ROLE	auditors	analysts	USER	boss	f	1798905066
USER	ann	admin	USER	boss	f	1798905066
\.
COPY skep.roles (name, owner, create_time) FROM stdin;
admin	admin	1798905066
public	public	1798905066
analysts	ann	1798905066
auditors	ann	1798905066
\.
COPY skep.search_entries (table_id, catalog, database, name, words) FROM stdin;
3	hive	sales	measured	sales.measured\nc0\nc1\nc2\nc3\nc4\nc5\nc6\nc7\nc8\nc9
11	hive	lake	products	lake.products\nproduct_id\nname\nprice\nin_stock
8	hive	web	clicks	web.clicks\ntwo\nid\ngröße "x" \\ 🐝\ntags\na\nday
10	hive	lake	orders	lake.orders\norder_id\nproduct_id\nquantity\nordered_at\nyear\nmonth
9	hive	lake	clicks	lake.clicks\nat\npage\nvisitor\nid\ncountry\ntags\nyear\nmonth\nday
7	archive	old	kept	old.kept\na\nb
1	hive	sales	parent	sales.parent\na\nb
5	hive	sales	recent	sales.recent\na\nb
4	hive	sales	days	sales.days\na\nb\nday\nregion
2	hive	sales	t	sales.t\ntab\t line\n return\r\n \\. \\n "quoted" 'single' {a,b} größe 🐝 \n#end\t0\n\na\nb\np
\.
COPY skep.search_notes (id, table_id) FROM stdin;
\.
COPY skep.table_name_stamps (catalog, database, slot, stamp) FROM stdin;
hive	sales	f5015a7c-e4ec-4cb1-82d7-95f9bb2be139	745@1798905066.751919
archive	old	54ea441b-5f92-41e2-aa35-274609b6df19	749@1798905066.760797
hive	web	6f9d8629-8a4f-4b80-971c-5a5c3ee1ed9e	757@1798905067.033148
hive	lake	25ba64f0-91ab-4a94-b991-4ecdabb7bee4	777@1798905067.646893
\.
COPY skep.table_versions (table_id, version, update_time, descriptor, listed, author, via, definition) FROM stdin;
1	0	1798905066	5dafe0b9-723c-1d50-629c-84c8f382ac07	t	\N	thrift	{"name": "parent", "type": "MANAGED_TABLE", "catalog": "hive", "database": "sales", "location": "hdfs://namenode/warehouse/sales.db/parent", "owner_type": "USER", "parameters": {"transient_lastDdlTime": "1798905066"}, "create_time": 1798905066}
2	0	1798905066	5dafe0b9-723c-1d50-629c-84c8f382ac07	t	\N	thrift	{"name": "t", "type": "MANAGED_TABLE", "catalog": "hive", "database": "sales", "location": "hdfs://namenode/warehouse/sales.db/t", "owner_type": "USER", "parameters": {"transient_lastDdlTime": "1798905066"}, "create_time": 1798905066, "partition_keys": [{"name": "p", "type": "int"}]}
2	1	1798905066	5dafe0b9-723c-1d50-629c-84c8f382ac07	t	\N	thrift	{"name": "t", "type": "MANAGED_TABLE", "catalog": "hive", "database": "sales", "location": "hdfs://namenode/warehouse/sales.db/t", "owner_type": "USER", "parameters": {"comment": "first", "transient_lastDdlTime": "1798905066"}, "create_time": 1798905066, "partition_keys": [{"name": "p", "type": "int"}]}
2	2	1798905066	5dafe0b9-723c-1d50-629c-84c8f382ac07	t	\N	thrift	{"name": "t", "type": "MANAGED_TABLE", "catalog": "hive", "database": "sales", "location": "hdfs://namenode/warehouse/sales.db/t", "owner_type": "USER", "parameters": {"comment": "second", "transient_lastDdlTime": "1798905066"}, "create_time": 1798905066, "partition_keys": [{"name": "p", "type": "int"}]}
2	3	1798905066	5dafe0b9-723c-1d50-629c-84c8f382ac07	t	\N	thrift	{"name": "t", "type": "MANAGED_TABLE", "catalog": "hive", "database": "sales", "location": "hdfs://namenode/warehouse/sales.db/t", "owner_type": "USER", "parameters": {"comment": "tab\\t line\\n return\\r\\n \\\\. \\\\N \\"quoted\\" 'single' {a,b} größe 🐝 \\n#end\\t0\\n", "transient_lastDdlTime": "1798905066"}, "create_time": 1798905066, "partition_keys": [{"name": "p", "type": "int"}]}
3	0	1798905066	cdd2ef0b-dbe0-f75e-1516-65a9b88ea2ea	t	\N	thrift	{"name": "measured", "type": "EXTERNAL_TABLE", "catalog": "hive", "database": "sales", "location": "hdfs://lake/measured", "owner_type": "USER", "parameters": {"EXTERNAL": "TRUE", "transient_lastDdlTime": "1798905066"}, "create_time": 1798905066}
4	0	1798905066	5dafe0b9-723c-1d50-629c-84c8f382ac07	t	\N	thrift	{"name": "days", "type": "EXTERNAL_TABLE", "catalog": "hive", "database": "sales", "location": "hdfs://lake/days", "owner_type": "USER", "parameters": {"EXTERNAL": "TRUE", "transient_lastDdlTime": "1798905066"}, "create_time": 1798905066, "partition_keys": [{"name": "day", "type": "date"}, {"name": "region", "type": "string"}]}
3	1	1798905066	cdd2ef0b-dbe0-f75e-1516-65a9b88ea2ea	t	\N	thrift	{"name": "measured", "type": "EXTERNAL_TABLE", "catalog": "hive", "database": "sales", "location": "hdfs://lake/measured", "owner_type": "USER", "parameters": {"EXTERNAL": "TRUE", "COLUMN_STATS_ACCURATE": "{\\"COLUMN_STATS\\":{\\"c0\\":\\"true\\",\\"c1\\":\\"true\\",\\"c2\\":\\"true\\",\\"c3\\":\\"true\\",\\"c4\\":\\"true\\",\\"c5\\":\\"true\\",\\"c6\\":\\"true\\",\\"c7\\":\\"true\\",\\"c8\\":\\"true\\",\\"c9\\":\\"true\\"}}", "transient_lastDdlTime": "1798905066"}, "create_time": 1798905066}
5	0	1798905066	5dafe0b9-723c-1d50-629c-84c8f382ac07	t	\N	thrift	{"name": "recent", "type": "VIRTUAL_VIEW", "catalog": "hive", "database": "sales", "owner_type": "USER", "parameters": {"transient_lastDdlTime": "1798905066"}, "create_time": 1798905066, "view_expanded_text": "SELECT 1", "view_original_text": "SELECT\\n\\t1"}
6	0	1798905066	5dafe0b9-723c-1d50-629c-84c8f382ac07	t	\N	thrift	{"name": "dropped", "type": "EXTERNAL_TABLE", "catalog": "hive", "database": "sales", "location": "hdfs://lake/dropped", "owner_type": "USER", "parameters": {"EXTERNAL": "TRUE", "transient_lastDdlTime": "1798905066"}, "create_time": 1798905066}
7	0	1798905066	5dafe0b9-723c-1d50-629c-84c8f382ac07	t	\N	thrift	{"name": "kept", "type": "MANAGED_TABLE", "catalog": "archive", "database": "old", "location": "hdfs://namenode/archive/old.db/kept", "owner_type": "USER", "parameters": {"transient_lastDdlTime": "1798905066"}, "create_time": 1798905066}
8	0	1798905067	b3782f6e-03b3-ae49-c3a4-69d5d905ec49	t	\N	glue	{"name": "clicks", "catalog": "hive", "database": "web", "location": "s3://lake/full", "create_time": 1798905067, "partition_keys": [{"name": "day", "type": "string"}], "last_access_time": 1709296200}
8	2	1798905067	b3782f6e-03b3-ae49-c3a4-69d5d905ec49	t	\N	glue	{"name": "clicks", "extra": {"glue": {"comment_as": "description"}}, "catalog": "hive", "database": "web", "location": "s3://lake/full", "parameters": {"comment": "two"}, "create_time": 1798905067, "partition_keys": [{"name": "day", "type": "string"}], "last_access_time": 1709296200}
8	1	1798905067	b3782f6e-03b3-ae49-c3a4-69d5d905ec49	f	\N	glue	{"name": "clicks", "extra": {"glue": {"comment_as": "description"}}, "catalog": "hive", "database": "web", "location": "s3://lake/full", "parameters": {"comment": "one"}, "create_time": 1798905067, "partition_keys": [{"name": "day", "type": "string"}], "last_access_time": 1709296200}
8	3	1798905067	b3782f6e-03b3-ae49-c3a4-69d5d905ec49	t	\N	glue	{"name": "clicks", "extra": {"glue": {"comment_as": "description"}, "glue_indexes": {"by_day": ["day"]}}, "catalog": "hive", "database": "web", "location": "s3://lake/full", "parameters": {"comment": "two"}, "create_time": 1798905067, "partition_keys": [{"name": "day", "type": "string"}], "last_access_time": 1709296200}
9	0	1798905067	3763754f-313c-c030-a530-a685d92d4389	t	lake	crawler	{"name": "clicks", "type": "EXTERNAL_TABLE", "catalog": "hive", "database": "lake", "location": "file:/tmp/skep-test-i7kfwwk6/lake/clicks", "parameters": {"numRows": "6", "sizeKey": "738", "EXTERNAL": "TRUE", "numFiles": "2", "totalSize": "738", "typeOfData": "file", "objectCount": "2", "recordCount": "6", "classification": "json", "compressionType": "none", "averageRecordSize": "123", "UPDATED_BY_CRAWLER": "lake", "skep.crawler.format": "json", "skep.crawler.levels": "year/month/day", "skep.crawler.parameters": "EXTERNAL,classification,serde:mode,serde:path,serde:timestamp.formats,spark.sql.partitionProvider", "spark.sql.sources.schema": "{\\"fields\\":[{\\"metadata\\":{},\\"name\\":\\"at\\",\\"nullable\\":true,\\"type\\":\\"timestamp\\"},{\\"metadata\\":{},\\"name\\":\\"page\\",\\"nullable\\":true,\\"type\\":\\"string\\"},{\\"metadata\\":{},\\"name\\":\\"visitor\\",\\"nullable\\":true,\\"type\\":{\\"fields\\":[{\\"metadata\\":{},\\"name\\":\\"id\\",\\"nullable\\":true,\\"type\\":\\"long\\"},{\\"metadata\\":{},\\"name\\":\\"country\\",\\"nullable\\":true,\\"type\\":\\"string\\"}],\\"type\\":\\"struct\\"}},{\\"metadata\\":{},\\"name\\":\\"tags\\",\\"nullable\\":true,\\"type\\":{\\"containsNull\\":true,\\"elementType\\":\\"string\\",\\"type\\":\\"array\\"}},{\\"metadata\\":{},\\"name\\":\\"year\\",\\"nullable\\":true,\\"type\\":\\"integer\\"},{\\"metadata\\":{},\\"name\\":\\"month\\",\\"nullable\\":true,\\"type\\":\\"integer\\"},{\\"metadata\\":{},\\"name\\":\\"day\\",\\"nullable\\":true,\\"type\\":\\"integer\\"}],\\"type\\":\\"struct\\"}", "spark.sql.sources.provider": "json", "spark.sql.partitionProvider": "catalog", "spark.sql.sources.schema.partCol.0": "year", "spark.sql.sources.schema.partCol.1": "month", "spark.sql.sources.schema.partCol.2": "day", "spark.sql.sources.schema.numPartCols": "3"}, "create_time": 1798905067, "partition_keys": [{"name": "year", "type": "int"}, {"name": "month", "type": "int"}, {"name": "day", "type": "int"}]}
10	0	1798905067	09691714-f76f-2f67-9df1-e9c0e13b8084	t	lake	crawler	{"name": "orders", "type": "EXTERNAL_TABLE", "catalog": "hive", "database": "lake", "location": "file:/tmp/skep-test-i7kfwwk6/lake/orders", "parameters": {"numRows": "12", "sizeKey": "435", "EXTERNAL": "TRUE", "numFiles": "3", "delimiter": ",", "totalSize": "435", "typeOfData": "file", "objectCount": "3", "recordCount": "12", "classification": "csv", "compressionType": "none", "averageRecordSize": "36", "UPDATED_BY_CRAWLER": "lake", "skep.crawler.format": "csv", "skep.crawler.levels": "year=/month=", "skip.header.line.count": "1", "skep.crawler.parameters": "EXTERNAL,classification,delimiter,serde:field.delim,serde:header,serde:path,serde:sep,serde:serialization.null.format,serde:timestamp.formats,skip.header.line.count,spark.sql.partitionProvider", "spark.sql.sources.schema": "{\\"fields\\":[{\\"metadata\\":{},\\"name\\":\\"order_id\\",\\"nullable\\":true,\\"type\\":\\"long\\"},{\\"metadata\\":{},\\"name\\":\\"product_id\\",\\"nullable\\":true,\\"type\\":\\"long\\"},{\\"metadata\\":{},\\"name\\":\\"quantity\\",\\"nullable\\":true,\\"type\\":\\"long\\"},{\\"metadata\\":{},\\"name\\":\\"ordered_at\\",\\"nullable\\":true,\\"type\\":\\"timestamp\\"},{\\"metadata\\":{},\\"name\\":\\"year\\",\\"nullable\\":true,\\"type\\":\\"integer\\"},{\\"metadata\\":{},\\"name\\":\\"month\\",\\"nullable\\":true,\\"type\\":\\"integer\\"}],\\"type\\":\\"struct\\"}", "spark.sql.sources.provider": "csv", "spark.sql.partitionProvider": "catalog", "spark.sql.sources.schema.partCol.0": "year", "spark.sql.sources.schema.partCol.1": "month", "spark.sql.sources.schema.numPartCols": "2"}, "create_time": 1798905067, "partition_keys": [{"name": "year", "type": "int"}, {"name": "month", "type": "int"}]}
11	0	1798905067	20f53d5b-b793-e3e3-d4a3-c32b5cd84782	t	lake	crawler	{"name": "products", "type": "EXTERNAL_TABLE", "catalog": "hive", "database": "lake", "location": "file:/tmp/skep-test-i7kfwwk6/lake/products", "parameters": {"numRows": "4", "sizeKey": "131", "EXTERNAL": "TRUE", "numFiles": "1", "delimiter": ",", "totalSize": "131", "typeOfData": "file", "objectCount": "1", "recordCount": "4", "classification": "csv", "compressionType": "none", "averageRecordSize": "32", "UPDATED_BY_CRAWLER": "lake", "skep.crawler.format": "csv", "skip.header.line.count": "1", "skep.crawler.parameters": "EXTERNAL,classification,delimiter,serde:field.delim,serde:header,serde:path,serde:sep,serde:serialization.null.format,serde:timestamp.formats,skip.header.line.count", "spark.sql.sources.schema": "{\\"fields\\":[{\\"metadata\\":{},\\"name\\":\\"product_id\\",\\"nullable\\":true,\\"type\\":\\"long\\"},{\\"metadata\\":{},\\"name\\":\\"name\\",\\"nullable\\":true,\\"type\\":\\"string\\"},{\\"metadata\\":{},\\"name\\":\\"price\\",\\"nullable\\":true,\\"type\\":\\"double\\"},{\\"metadata\\":{},\\"name\\":\\"in_stock\\",\\"nullable\\":true,\\"type\\":\\"boolean\\"}],\\"type\\":\\"struct\\"}", "spark.sql.sources.provider": "csv"}, "create_time": 1798905067}
\.
COPY skep.tables (id, version, catalog, database, name, type, comment, place, partitions_stamp) FROM stdin;
1	0	hive	sales	parent	MANAGED_TABLE	\N	hdfs://namenode/warehouse/sales.db/parent	
2	3	hive	sales	t	MANAGED_TABLE	tab\t line\n return\r\n \\. \\N "quoted" 'single' {a,b} größe 🐝 \n#end\t0\n	hdfs://namenode/warehouse/sales.db/t	734@1798905066.67601
4	0	hive	sales	days	EXTERNAL_TABLE	\N	hdfs://lake/days	741@1798905066.741548
3	1	hive	sales	measured	EXTERNAL_TABLE	\N	hdfs://lake/measured	
5	0	hive	sales	recent	VIRTUAL_VIEW	\N	\N	
7	0	archive	old	kept	MANAGED_TABLE	\N	hdfs://namenode/archive/old.db/kept	
8	3	hive	web	clicks	\N	two	s3://lake/full	762@1798905067.520163
9	0	hive	lake	clicks	EXTERNAL_TABLE	\N	file:/tmp/skep-test-i7kfwwk6/lake/clicks	774@1798905067.640702
10	0	hive	lake	orders	EXTERNAL_TABLE	\N	file:/tmp/skep-test-i7kfwwk6/lake/orders	776@1798905067.646091
11	0	hive	lake	products	EXTERNAL_TABLE	\N	file:/tmp/skep-test-i7kfwwk6/lake/products	
\.
COPY skep.tokens (name, hash, admin, create_time) FROM stdin;
\.
COPY skep.transfer_marks (scope, kind, key, fingerprint) FROM stdin;
\.
SELECT pg_catalog.setval('skep.crawler_runs_id_seq', 2, true);
SELECT pg_catalog.setval('skep.crawlers_id_seq', 2, true);
SELECT pg_catalog.setval('skep.events_arrival_seq', 35, true);
SELECT pg_catalog.setval('skep.file_intents_id_seq', 1, false);
SELECT pg_catalog.setval('skep.grants_id_seq', 5, true);
SELECT pg_catalog.setval('skep.locks_id_seq', 1, false);
SELECT pg_catalog.setval('skep.search_notes_id_seq', 19, true);
SELECT pg_catalog.setval('skep.tables_id_seq', 11, true);
ALTER TABLE ONLY skep.access_keys
    ADD CONSTRAINT access_keys_access_key_key UNIQUE (access_key);
ALTER TABLE ONLY skep.access_keys
    ADD CONSTRAINT access_keys_pkey PRIMARY KEY (name);
ALTER TABLE ONLY skep.catalog_state
    ADD CONSTRAINT catalog_state_pkey PRIMARY KEY (single);
ALTER TABLE ONLY skep.catalogs
    ADD CONSTRAINT catalogs_pkey PRIMARY KEY (name);
ALTER TABLE ONLY skep.classifiers
    ADD CONSTRAINT classifiers_pkey PRIMARY KEY (name);
ALTER TABLE ONLY skep.column_statistics
    ADD CONSTRAINT column_statistics_pkey PRIMARY KEY (table_id, partition, column_name, engine);
ALTER TABLE ONLY skep.constraints
    ADD CONSTRAINT constraints_pkey PRIMARY KEY (table_id, name, "position");
ALTER TABLE ONLY skep.crawl_alerts
    ADD CONSTRAINT crawl_alerts_pkey PRIMARY KEY (crawler_id, digest);
ALTER TABLE ONLY skep.crawl_memory
    ADD CONSTRAINT crawl_memory_pkey PRIMARY KEY (crawler_id, key);
ALTER TABLE ONLY skep.crawl_servers
    ADD CONSTRAINT crawl_servers_pkey PRIMARY KEY (name);
ALTER TABLE ONLY skep.crawler_generation
    ADD CONSTRAINT crawler_generation_pkey PRIMARY KEY (single);
ALTER TABLE ONLY skep.crawler_runs
    ADD CONSTRAINT crawler_runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY skep.crawlers
    ADD CONSTRAINT crawlers_name_key UNIQUE (name);
ALTER TABLE ONLY skep.crawlers
    ADD CONSTRAINT crawlers_pkey PRIMARY KEY (id);
ALTER TABLE ONLY skep.credentials_required
    ADD CONSTRAINT credentials_required_pkey PRIMARY KEY (single);
ALTER TABLE ONLY skep.databases
    ADD CONSTRAINT databases_pkey PRIMARY KEY (catalog, name);
ALTER TABLE ONLY skep.descriptors
    ADD CONSTRAINT descriptors_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY skep.file_intents
    ADD CONSTRAINT file_intents_pkey PRIMARY KEY (id);
ALTER TABLE ONLY skep.functions
    ADD CONSTRAINT functions_pkey PRIMARY KEY (catalog, database, name);
ALTER TABLE ONLY skep.lock_parts
    ADD CONSTRAINT lock_parts_pkey PRIMARY KEY (lock_id, "position");
ALTER TABLE ONLY skep.locks
    ADD CONSTRAINT locks_pkey PRIMARY KEY (id);
ALTER TABLE ONLY skep.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY skep.partitions
    ADD CONSTRAINT partitions_pkey PRIMARY KEY (table_id, name);
ALTER TABLE ONLY skep.role_members
    ADD CONSTRAINT role_members_pkey PRIMARY KEY (member_type, member, role);
ALTER TABLE ONLY skep.roles
    ADD CONSTRAINT roles_pkey PRIMARY KEY (name);
ALTER TABLE ONLY skep.search_entries
    ADD CONSTRAINT search_entries_pkey PRIMARY KEY (table_id);
ALTER TABLE ONLY skep.search_notes
    ADD CONSTRAINT search_notes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY skep.table_name_stamps
    ADD CONSTRAINT table_name_stamps_pkey PRIMARY KEY (catalog, database, slot);
ALTER TABLE ONLY skep.table_versions
    ADD CONSTRAINT table_versions_pkey PRIMARY KEY (table_id, version);
ALTER TABLE ONLY skep.tables
    ADD CONSTRAINT tables_catalog_database_name_key UNIQUE (catalog, database, name);
ALTER TABLE ONLY skep.tables
    ADD CONSTRAINT tables_pkey PRIMARY KEY (id);
ALTER TABLE ONLY skep.tokens
    ADD CONSTRAINT tokens_hash_key UNIQUE (hash);
ALTER TABLE ONLY skep.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (name);
ALTER TABLE ONLY skep.transfer_marks
    ADD CONSTRAINT transfer_marks_pkey PRIMARY KEY (scope, kind, key);
CREATE INDEX constraints_by_parent ON skep.constraints USING btree (parent_id) WHERE (parent_id IS NOT NULL);
CREATE INDEX crawl_overlaps_run_id_idx ON skep.crawl_overlaps USING btree (run_id);
CREATE INDEX crawler_runs_crawler_id_id_idx ON skep.crawler_runs USING btree (crawler_id, id);
CREATE UNIQUE INDEX crawler_runs_crawler_id_kind_idx ON skep.crawler_runs USING btree (crawler_id, kind) WHERE ((state = 'queued'::text) AND (kind <> 'part'::text));
CREATE INDEX crawler_runs_id_idx ON skep.crawler_runs USING btree (id) WHERE (finished_at IS NULL);
CREATE INDEX crawlers_next_run_at_idx ON skep.crawlers USING btree (next_run_at);
CREATE INDEX databases_by_own_directory ON skep.databases USING btree (own_directory);
CREATE INDEX databases_by_place ON skep.databases USING btree (place);
CREATE UNIQUE INDEX events_by_id ON skep.events USING btree (id) WHERE (id IS NOT NULL);
CREATE INDEX events_unnumbered ON skep.events USING btree (arrival) WHERE (id IS NULL);
CREATE INDEX grants_by_database ON skep.grants USING btree (catalog, database) WHERE (database IS NOT NULL);
CREATE INDEX grants_by_table ON skep.grants USING btree (table_id) WHERE (table_id IS NOT NULL);
CREATE UNIQUE INDEX grants_once ON skep.grants USING btree (COALESCE(table_id, (0)::bigint), COALESCE(catalog, ''::text), COALESCE(database, ''::text), COALESCE(column_name, ''::text), grantee_type, grantee, upper(privilege), COALESCE(grantor_type, ''::text), COALESCE(grantor, ''::text));
CREATE INDEX lock_parts_by_path ON skep.lock_parts USING btree (path);
CREATE INDEX locks_by_expiry ON skep.locks USING btree (expires_at);
CREATE INDEX partitions_by_key_1 ON skep.partitions USING btree ((sort_keys[1])) WHERE (sort_keys[1] IS NOT NULL);
CREATE INDEX partitions_by_key_2 ON skep.partitions USING btree ((sort_keys[2])) WHERE (sort_keys[2] IS NOT NULL);
CREATE INDEX partitions_by_key_3 ON skep.partitions USING btree ((sort_keys[3])) WHERE (sort_keys[3] IS NOT NULL);
CREATE INDEX partitions_by_key_4 ON skep.partitions USING btree ((sort_keys[4])) WHERE (sort_keys[4] IS NOT NULL);
CREATE INDEX partitions_by_key_5 ON skep.partitions USING btree ((sort_keys[5])) WHERE (sort_keys[5] IS NOT NULL);
CREATE INDEX partitions_by_key_6 ON skep.partitions USING btree ((sort_keys[6])) WHERE (sort_keys[6] IS NOT NULL);
CREATE INDEX partitions_by_key_7 ON skep.partitions USING btree ((sort_keys[7])) WHERE (sort_keys[7] IS NOT NULL);
CREATE INDEX partitions_by_key_8 ON skep.partitions USING btree ((sort_keys[8])) WHERE (sort_keys[8] IS NOT NULL);
CREATE INDEX partitions_by_place ON skep.partitions USING btree (place) WHERE (place IS NOT NULL);
CREATE INDEX role_members_by_role ON skep.role_members USING btree (role);
CREATE INDEX search_entries_by_name ON skep.search_entries USING btree (name);
CREATE INDEX search_entries_by_trigram ON skep.search_entries USING gin (name skep.gin_trgm_ops, words skep.gin_trgm_ops);
CREATE INDEX search_entries_in_order ON skep.search_entries USING btree (catalog, database, name);
CREATE INDEX tables_by_place ON skep.tables USING btree (place);
CREATE TRIGGER note_for_search AFTER INSERT OR DELETE OR UPDATE OF version ON skep.tables FOR EACH ROW EXECUTE FUNCTION skep.note_for_search();
CREATE TRIGGER stamp_added AFTER INSERT ON skep.partitions REFERENCING NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION skep.stamp_partitions();
CREATE TRIGGER stamp_altered AFTER UPDATE ON skep.partitions REFERENCING NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION skep.stamp_partitions();
CREATE TRIGGER stamp_created AFTER INSERT ON skep.tables FOR EACH ROW EXECUTE FUNCTION skep.stamp_table_names('new');
CREATE TRIGGER stamp_dropped AFTER DELETE ON skep.partitions REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION skep.stamp_partitions();
CREATE TRIGGER stamp_dropped AFTER DELETE ON skep.tables FOR EACH ROW EXECUTE FUNCTION skep.stamp_table_names('old');
CREATE TRIGGER stamp_left AFTER UPDATE OF database ON skep.tables FOR EACH ROW WHEN ((old.database <> new.database)) EXECUTE FUNCTION skep.stamp_table_names('old');
CREATE TRIGGER stamp_renamed AFTER UPDATE OF database, name ON skep.tables FOR EACH ROW WHEN (((old.database <> new.database) OR (old.name <> new.name))) EXECUTE FUNCTION skep.stamp_table_names('new');
ALTER TABLE ONLY skep.column_statistics
    ADD CONSTRAINT column_statistics_table_id_fkey FOREIGN KEY (table_id) REFERENCES skep.tables(id) ON DELETE CASCADE;
ALTER TABLE ONLY skep.constraints
    ADD CONSTRAINT constraints_parent_id_fkey FOREIGN KEY (parent_id) REFERENCES skep.tables(id) ON DELETE CASCADE;
ALTER TABLE ONLY skep.constraints
    ADD CONSTRAINT constraints_table_id_fkey FOREIGN KEY (table_id) REFERENCES skep.tables(id) ON DELETE CASCADE;
ALTER TABLE ONLY skep.crawl_alerts
    ADD CONSTRAINT crawl_alerts_crawler_id_fkey FOREIGN KEY (crawler_id) REFERENCES skep.crawlers(id) ON DELETE CASCADE;
ALTER TABLE ONLY skep.crawl_memory
    ADD CONSTRAINT crawl_memory_crawler_id_fkey FOREIGN KEY (crawler_id) REFERENCES skep.crawlers(id) ON DELETE CASCADE;
ALTER TABLE ONLY skep.crawl_overlaps
    ADD CONSTRAINT crawl_overlaps_run_id_fkey FOREIGN KEY (run_id) REFERENCES skep.crawler_runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY skep.crawler_runs
    ADD CONSTRAINT crawler_runs_crawler_id_fkey FOREIGN KEY (crawler_id) REFERENCES skep.crawlers(id) ON DELETE CASCADE;
ALTER TABLE ONLY skep.databases
    ADD CONSTRAINT databases_catalog_fkey FOREIGN KEY (catalog) REFERENCES skep.catalogs(name);
ALTER TABLE ONLY skep.functions
    ADD CONSTRAINT functions_catalog_database_fkey FOREIGN KEY (catalog, database) REFERENCES skep.databases(catalog, name) ON DELETE CASCADE;
ALTER TABLE ONLY skep.grants
    ADD CONSTRAINT grants_catalog_database_fkey FOREIGN KEY (catalog, database) REFERENCES skep.databases(catalog, name) ON DELETE CASCADE;
ALTER TABLE ONLY skep.grants
    ADD CONSTRAINT grants_table_id_fkey FOREIGN KEY (table_id) REFERENCES skep.tables(id) ON DELETE CASCADE;
ALTER TABLE ONLY skep.lock_parts
    ADD CONSTRAINT lock_parts_lock_id_fkey FOREIGN KEY (lock_id) REFERENCES skep.locks(id) ON DELETE CASCADE;
ALTER TABLE ONLY skep.role_members
    ADD CONSTRAINT role_members_role_fkey FOREIGN KEY (role) REFERENCES skep.roles(name) ON DELETE CASCADE;
ALTER TABLE ONLY skep.tables
    ADD CONSTRAINT tables_catalog_database_fkey FOREIGN KEY (catalog, database) REFERENCES skep.databases(catalog, name);
